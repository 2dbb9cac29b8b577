#pragma once

#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/try.h"
#include "iceberg/metadata/table_metadata.h"

// Reading and writing the members of JSON objects. What is malformed throws.
namespace limno::iceberg {

using Json = nlohmann::json;

Json ParseJson(std::string_view text);

Result<TableSchema> ParseSchemaJson(const Json& json);
Json SchemaJson(const TableSchema& schema);

/// A null counts as absent.
inline const Json* Member(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

inline const Json& Required(const Json& object, const char* key) {
  const Json* member = Member(object, key);
  if (member == nullptr) throw std::runtime_error(std::format("\"{}\" is missing", key));
  return *member;
}

template <typename T>
T Get(const Json& object, const char* key) {
  const Json& member = Required(object, key);
  // The library would round a fraction and wrap what is too large.
  if constexpr (std::signed_integral<T>) {
    const bool fits = member.is_number_unsigned()
                          ? std::in_range<T>(member.get<uint64_t>())
                          : member.is_number_integer() && std::in_range<T>(member.get<int64_t>());
    if (!fits) throw std::runtime_error(std::format("\"{}\" is not an integer of {} bits", key, 8 * sizeof(T)));
  }
  return member.get<T>();
}

template <typename T>
std::optional<T> Find(const Json& object, const char* key) {
  return Member(object, key) != nullptr ? std::optional(Get<T>(object, key)) : std::nullopt;
}

/// The elements of an array, which may be absent.
inline std::span<const Json> Elements(const Json& object, const char* key) {
  const Json* member = Member(object, key);
  return member == nullptr ? std::span<const Json>() : member->get_ref<const Json::array_t&>();
}

template <typename T>
void Put(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

template <typename Range, typename Convert>
Json ArrayOf(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace limno::iceberg

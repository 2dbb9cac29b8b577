#pragma once

#include <functional>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

#include <arrow/util/bit_util.h>

#include "model/buffers.h"
#include "model/schema.h"

// Plain structs to and from columns. A record lists its members, in the order of its type's fields, by overloading
// `Members(const Record*)` with a tuple of member pointers. Tuples and pairs are records already.
namespace limno {

template <size_t kPosition>
struct TupleElement {
  auto& operator()(auto& tuple) const { return std::get<kPosition>(tuple); }
};

template <typename T, size_t kSize = std::tuple_size<T>::value>
auto Members(const T*) {
  return []<size_t... kPositions>(std::index_sequence<kPositions...>) {
    return std::tuple<TupleElement<kPositions>...>();
  }(std::make_index_sequence<kSize>());
}

template <typename T>
concept Record = requires(const T* record) { Members(record); };

/// Returns false if a value that must be there is null.
template <typename T>
bool ReadValue(const arrow::ArrayData& column, int64_t row, T& out) {
  if constexpr (requires { out.has_value(); }) {
    return !Validity(column)[row] || ReadValue(column, row, out.emplace());
  } else {
    if (!Validity(column)[row]) return false;
    bool whole = true;
    if constexpr (std::is_same_v<T, bool>) {
      out = arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row);
    } else if constexpr (std::is_scalar_v<T>) {
      out = column.GetValues<T>(1)[row];
    } else if constexpr (std::is_same_v<T, std::string>) {
      out = Strings(column)[row];
    } else if constexpr (Record<T>) {
      auto child = column.child_data.begin();
      const auto read = [&](auto... member) {
        return (ReadValue(**child++, column.offset + row, std::invoke(member, out)) && ...);
      };
      whole = std::apply(read, Members(&out));
    } else {
      const int32_t* offsets = column.GetValues<int32_t>(1) + row;
      out.resize(offsets[1] - offsets[0]);
      for (size_t i = 0; i < out.size(); ++i) whole &= ReadValue(*column.child_data[0], offsets[0] + i, out[i]);
    }
    return whole;
  }
}

/// Null pointers are nulls.
template <typename T>
Column ToColumn(const std::vector<const T*>& values, const DataType& type) {
  const auto project = [&](auto part) {
    std::vector<decltype(part(*values[0]))> parts;
    parts.reserve(values.size());
    for (const T* value : values) parts.push_back(value == nullptr ? nullptr : part(*value));
    return parts;
  };
  if constexpr (requires(T value) { value.has_value(); }) {
    return ToColumn(project([](const T& value) { return value ? &*value : nullptr; }), type);
  } else {
    const auto bitmap = [&](auto test) {
      std::vector<uint8_t> bits((values.size() + 7) / 8);
      for (size_t i = 0; i < values.size(); ++i) bits[i / 8] |= (values[i] != nullptr && test(values[i])) << (i % 8);
      return arrow::Buffer::FromVector(std::move(bits));
    };
    const int64_t nulls = std::ranges::count(values, nullptr);
    const auto validity = nulls == 0 ? nullptr : bitmap([](const T*) { return true; });
    Column column = arrow::ArrayData::Make(ToArrow(type), std::ssize(values), {validity}, nulls);
    if constexpr (std::is_same_v<T, bool>) {
      column->buffers.push_back(bitmap([](const T* value) { return *value; }));
    } else if constexpr (std::is_scalar_v<T>) {
      std::vector<T> numbers;
      numbers.reserve(values.size());
      for (const T* value : values) numbers.push_back(value == nullptr ? T{} : *value);
      column->buffers.push_back(arrow::Buffer::FromVector(std::move(numbers)));
    } else if constexpr (Record<T>) {
      const auto add = [&](auto member) {
        const DataType& child = type.children[column->child_data.size()].type;
        column->child_data.push_back(
            ToColumn(project([&](const T& value) { return &std::invoke(member, value); }), child));
      };
      std::apply([&](auto... member) { (add(member), ...); }, Members(static_cast<const T*>(nullptr)));
    } else {
      std::vector<int32_t> offsets{0};
      for (const T* value : values) offsets.push_back(offsets.back() + (value == nullptr ? 0 : value->size()));
      column->buffers.push_back(arrow::Buffer::FromVector(std::move(offsets)));
      auto present = values | std::views::filter([](const T* value) { return value != nullptr; });
      if constexpr (std::is_same_v<T, std::string>) {
        std::string bytes;
        for (const T* value : present) bytes += *value;
        column->buffers.push_back(arrow::Buffer::FromString(std::move(bytes)));
      } else {
        std::vector<const typename T::value_type*> elements;
        for (const T* value : present) {
          for (const auto& element : *value) elements.push_back(&element);
        }
        const DataType entry{.id = TypeId::kRow, .children = type.children};
        column->child_data.push_back(ToColumn(elements, type.id == TypeId::kArray ? type.children[0].type : entry));
        column->child_data[0]->type = column->type->field(0)->type();
      }
    }
    return column;
  }
}

/// The same for values of a type that is not nested.
Column ToColumn(const std::vector<const Value*>& values, const DataType& type);

template <typename T>
std::vector<const T*> PointersTo(const std::vector<T>& values) {
  std::vector<const T*> pointers;
  pointers.reserve(values.size());
  for (const T& value : values) pointers.push_back(&value);
  return pointers;
}

}  // namespace limno

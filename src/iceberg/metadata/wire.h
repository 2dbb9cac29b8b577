#pragma once

#include <any>
#include <cstring>
#include <map>

#include "base/try.h"
#include "iceberg/metadata/manifest_layout.h"

// Limno's own bytes for splits and commit messages, for which Iceberg has no format.
//
// A struct lists its members by overloading `VisitParts(Like<T> auto&, auto& visit)`, for packing and unpacking alike.
namespace limno::iceberg {

template <typename Given, typename T>
concept Like = std::same_as<std::remove_const_t<Given>, T>;

void VisitParts(Like<ColumnMetrics> auto& metrics, auto& visit) {
  visit(metrics.id);
  VisitMetricsMembers([&](int32_t /*id*/, auto member) { visit(metrics.*member); });
}

void VisitParts(Like<ManifestEntry> auto& entry, auto& visit) {
  VisitEntryMembers([&](int32_t /*id*/, auto member) { visit(entry.*member); });
  VisitFileMembers([&](int32_t /*id*/, auto member) { visit(entry.file.*member); });
  visit(entry.file.partition, entry.file.metrics);
}

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, Int128>;

class Packer {
 public:
  /// `kind` says what the bytes are, such as "split".
  Packer(std::string_view kind, const TableMetadata& table);

  void operator()(const auto&... values) { (Put(values), ...); }
  std::string Finish() &&;

 private:
  void Put(const std::string& text);
  void Put(const Value& value);

  template <typename T>
  void Put(const T& value) {
    if constexpr (Scalar<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      VisitParts(value, *this);
    }
  }

  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }

  template <typename T>
  void Put(const std::vector<T>& values) {
    Put(uint64_t{values.size()});
    for (const T& value : values) Put(value);
  }

  /// What is shared is stored once. It is not null.
  template <typename T>
  void Put(const std::shared_ptr<const T>& shared) {
    const auto [known, is_new] = numbers_.try_emplace(shared.get(), numbers_.size());
    Put(known->second);
    if (is_new) Put(*shared);
  }

  std::string bytes_;
  std::map<const void*, uint64_t> numbers_;
};

/// Throws an `Error` at bytes that a `Packer` did not make, or not of this kind for this table. The table and the bytes
/// outlive it.
class Unpacker {
 public:
  Unpacker(std::string_view kind, const TableMetadata& table, std::string_view bytes);

  void operator()(auto&... values) { (Take(values), ...); }

 private:
  void Expect(bool holds) const;
  std::string_view Next(uint64_t size);
  void Take(bool& flag);
  void Take(std::string& text);
  void Take(Value& value);
  void Take(ManifestEntry& entry);

  template <typename T>
  T Taken() {
    T value{};
    Take(value);
    return value;
  }

  template <typename T>
  void Take(T& value) {
    if constexpr (Scalar<T>) {
      std::memcpy(&value, Next(sizeof value).data(), sizeof value);
    } else {
      Expect(++depth_ < kMaxDepth);
      VisitParts(value, *this);
      --depth_;
    }
  }

  template <typename T>
  void Take(std::optional<T>& value) {
    if (Taken<bool>()) value = Taken<T>();
  }

  template <typename T>
  void Take(std::vector<T>& values) {
    for (auto count = Taken<uint64_t>(); count > 0; --count) Take(values.emplace_back());
  }

  template <typename T>
  void Take(std::shared_ptr<const T>& shared) {
    const auto number = Taken<uint64_t>();
    if (number == shared_.size()) {
      shared_.emplace_back();
      shared = std::make_shared<const T>(Taken<T>());
      shared_[number] = shared;
    }
    const auto* known = number < shared_.size() ? std::any_cast<std::shared_ptr<const T>>(&shared_[number]) : nullptr;
    Expect(known != nullptr);
    shared = *known;
  }

  static constexpr int kMaxDepth = 2000;

  std::string_view kind_;
  const TableMetadata& table_;
  std::string_view rest_;
  std::vector<std::any> shared_;
  int depth_ = 0;
};

}  // namespace limno::iceberg

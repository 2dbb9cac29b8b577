#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/java_bytes.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/manifest_members.h"
#include "table/records.h"

// Records (see table/records.h) as BinaryRows, with rows and arrays nested in them.
//
// An array is its length, null bits and slots, each as wide as its number or else of 8 bytes, then a variable part.
namespace limno::paimon {

using limno::Members;

/// An index file without its partition and bucket.
struct IndexFile : IndexEntry {};

inline auto Members(const IndexFile*) {
  using T = IndexFile;
  return std::tuple(&T::type, &T::name, &T::bytes, &T::rows, &T::deletion_ranges, &T::external_path, &T::global_index);
}

template <Record T>
constexpr size_t kFieldCount = std::tuple_size_v<decltype(Members(static_cast<const T*>(nullptr)))>;

/// How many fields the rows of one version have. Later versions only ever added some.
struct FieldCounts {
  size_t data_file = kFieldCount<DataFile>;
  size_t index_file = kFieldCount<IndexFile>;
  size_t deletion_range = kFieldCount<DeletionRange>;
  size_t global_index = kFieldCount<GlobalIndex>;

  template <typename T>
  size_t Of() const {
    if (std::is_same_v<T, DataFile>) return data_file;
    if (std::is_same_v<T, IndexFile>) return index_file;
    if (std::is_same_v<T, DeletionRange>) return deletion_range;
    return std::is_same_v<T, GlobalIndex> ? global_index : kFieldCount<T>;
  }
};

namespace record_row {

template <typename T>
concept Optional = requires(T value) { value.has_value(); };

template <typename T>
constexpr size_t SlotBytes() {
  if constexpr (Optional<T>) return SlotBytes<typename T::value_type>();
  return std::is_scalar_v<T> ? sizeof(T) : 8;
}

constexpr size_t ArrayHeaderBytes(size_t count) { return 4 + ((count + 31) / 32 * 4); }

template <typename T>
std::string Encode(const T& value);

template <typename T>
void Put(std::string& holder, size_t null_bit, size_t slot, const T& value) {
  if constexpr (Optional<T>) {
    if (value) return Put(holder, null_bit, slot, *value);
    holder[null_bit / 8] |= static_cast<char>(1 << (null_bit % 8));
  } else if constexpr (std::is_scalar_v<T>) {
    std::memcpy(&holder[slot], &value, sizeof value);
  } else {
    const std::string bytes = Encode(value);
    if (std::is_same_v<T, std::string> && bytes.size() <= kInlineBytes) {
      bytes.copy(&holder[slot], bytes.size());
      holder[slot + kInlineBytes] = static_cast<char>(0x80 + bytes.size());
    } else {
      Put(holder, null_bit, slot, (uint64_t{holder.size()} << 32) + bytes.size());
      holder.append(bytes).append(-bytes.size() % 8, '\0');
    }
  }
}

template <typename T>
std::string Encode(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (Record<T>) {
    constexpr size_t kHeader = RowHeaderBytes(kFieldCount<T>);
    std::string row(kHeader + (8 * kFieldCount<T>), '\0');
    size_t i = 0;
    const auto put = [&](auto... member) {
      ((Put(row, 8 + i, kHeader + (8 * i), std::invoke(member, value)), ++i), ...);
    };
    std::apply(put, Members(&value));
    return row;
  } else {
    constexpr size_t kSlot = SlotBytes<typename T::value_type>();
    const size_t header = ArrayHeaderBytes(value.size());
    std::string array((header + (kSlot * value.size()) + 7) / 8 * 8, '\0');
    Put(array, 0, 0, static_cast<int32_t>(value.size()));
    for (size_t i = 0; i < value.size(); ++i) Put(array, 32 + i, header + (kSlot * i), value[i]);
    return array;
  }
}

class Decoder {
 public:
  Decoder(const FieldCounts& counts, size_t bytes) : counts_(counts), unclaimed_(bytes) {}

  /// Returns false if the bytes are damaged. They may go on past the value's end.
  template <typename T>
  bool Decode(std::string_view bytes, T& out) {
    if constexpr (Record<T>) {
      const size_t fields = counts_.Of<T>();
      const size_t header = RowHeaderBytes(fields);
      size_t i = 0;
      const auto get = [&](auto member) {
        const size_t at = i++;
        return at >= fields || Get(bytes, 8 + at, header + (8 * at), std::invoke(member, out));
      };
      return Claim(bytes, header + (8 * fields)) &&
             std::apply([&](auto... all) { return (get(all) && ...); }, Members(&out));
    } else {
      constexpr size_t kSlot = SlotBytes<typename T::value_type>();
      if (bytes.size() < 4) return false;
      const size_t count = Load<uint32_t>(bytes, 0);
      const size_t header = ArrayHeaderBytes(count);
      bool whole = Claim(bytes, header + (kSlot * count));
      for (size_t i = 0; whole && i < count; ++i) whole = Get(bytes, 32 + i, header + (kSlot * i), out.emplace_back());
      return whole;
    }
  }

 private:
  template <typename T>
  static T Load(std::string_view bytes, size_t at) {
    T number;
    std::memcpy(&number, &bytes[at], sizeof number);
    return number;
  }

  // No byte belongs to two values, so that a row cannot decode to much more than its size.
  bool Claim(std::string_view bytes, size_t length) {
    if (length > bytes.size() || length > unclaimed_) return false;
    unclaimed_ -= length;
    return true;
  }

  template <typename T>
  bool Get(std::string_view holder, size_t null_bit, size_t slot, T& out) {
    if (((holder[null_bit / 8] >> (null_bit % 8)) & 1) != 0) return Optional<T>;
    if constexpr (Optional<T>) {
      return Get(holder, null_bit, slot, out.emplace());
    } else if constexpr (std::is_same_v<T, bool>) {
      out = holder[slot] != 0;
    } else if constexpr (std::is_scalar_v<T>) {
      out = Load<T>(holder, slot);
    } else {
      const auto word = Load<uint64_t>(holder, slot);
      const std::string_view rest = holder.substr(std::min<size_t>(word >> 32, holder.size()));
      if constexpr (std::is_same_v<T, std::string>) {
        const bool in_slot = word >> 63 != 0;
        if (!in_slot && !Claim(rest, static_cast<uint32_t>(word))) return false;
        out = in_slot ? holder.substr(slot, (word >> 56) & kInlineBytes) : rest.substr(0, static_cast<uint32_t>(word));
      } else {
        // Like Java's reader of old versions, this does not go by the recorded length.
        return Decode(rest, out);
      }
    }
    return true;
  }

  const FieldCounts& counts_;
  size_t unclaimed_;
};

}  // namespace record_row

/// After its length.
template <Record T>
void PutRecord(std::string& out, const T& record) {
  PutBytes(out, record_row::Encode(record));
}

template <Record T>
T ReadRecord(ByteReader& in, const FieldCounts& counts = {}) {
  T record{};
  const std::string_view row = in.Take(in.Int());
  in.Expect(record_row::Decoder(counts, row.size()).Decode(row, record), "the description of a file");
  return record;
}

/// After their count.
template <Record T>
void PutRecords(std::string& out, const std::vector<T>& records) {
  PutInt(out, std::ssize(records));
  for (const T& record : records) PutRecord(out, record);
}

template <Record T>
std::vector<T> ReadRecords(ByteReader& in, const FieldCounts& counts = {}) {
  std::vector<T> records;
  for (int32_t left = in.Count(); left > 0 && in.ok(); --left) records.push_back(ReadRecord<T>(in, counts));
  return records;
}

}  // namespace limno::paimon

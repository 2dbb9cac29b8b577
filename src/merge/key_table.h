#pragma once

#include <string_view>
#include <vector>

#include "merge/keys.h"

namespace limno {

/// The highest version of each of some normalized keys. Versions are above 0. Any number of threads may look up at
/// once.
class KeyTable {
 public:
  /// What it takes for each key, apart from the bytes of keys that are strings.
  static constexpr int64_t kBytesPerKey = 64;

  /// It never holds more than `capacity` keys.
  explicit KeyTable(int64_t capacity);

  /// `versions` has one for each key, or one for all.
  void Add(const Column& keys, std::span<const int64_t> versions);
  /// The rows whose key is here with a version above theirs, rising. `versions` is as above.
  std::vector<uint32_t> FindNewer(const arrow::ArrayData& keys, std::span<const int64_t> versions) const;

 private:
  struct Slot {
    uint64_t hash = 0;
    int64_t version = 0;
  };

  /// Calls `visit(row, hash, slot number)` with the slot that has each key, or the free one that it would take.
  void Visit(const arrow::ArrayData& keys, auto visit) const;

  std::vector<Slot> slots_;
  /// Beside the slots, for keys that are strings. A word is told by its hash alone.
  std::vector<std::string_view> strings_;
  std::vector<Column> held_;
};

/// One for each normalized key. Different words have different hashes.
std::vector<uint64_t> HashKeys(const arrow::ArrayData& keys);

}  // namespace limno

#pragma once

#include <functional>
#include <vector>

#include "paimon/metadata/snapshot_files.h"
#include "table/write_buffer.h"

// Finds keys in a table whose rows can be in any bucket of any partition.
namespace limno::paimon {

struct KeyPlace {
  const Partition* partition = nullptr;
  int32_t bucket = 0;

  bool operator==(const KeyPlace&) const = default;
};

/// The whole primary key, with its partition columns.
Schema PrimaryKeyOf(const TableSchema& schema);

/// Passes on the primary keys of the live rows in the `wanted` files, one batch at a time, from any thread. Rows that
/// scans do not see yet count too.
Status ReadLiveKeys(SnapshotFiles& files, const std::function<Result<bool>(const DataFile&)>& wanted,
                    const std::function<Status(const Batch& keys, KeyPlace place)>& sink);

/// Sorts rows by primary key, and tells where the table has each key. Within the memory limit: both sides are sorted,
/// and may spill. For one thread at a time.
class KeyJoin final : private RowOutput {
 public:
  struct Joined {
    struct Key {
      /// Its first row.
      uint32_t row;
      /// Its part of `places`, which has at most one unless the table has duplicates.
      uint32_t begin;
      uint32_t end;
    };

    /// Those of a key are in the order in which they were added. Any before the first of `keys` belong to the last key
    /// of the batch before.
    Batch rows;
    std::vector<Key> keys;
    std::vector<KeyPlace> places;
  };
  using Sink = std::function<Status(const Joined&)>;

  /// `fields` include the primary key. `files` outlives it.
  KeyJoin(SnapshotFiles& files, Schema fields);
  KeyJoin(const KeyJoin&) = delete;
  KeyJoin& operator=(const KeyJoin&) = delete;

  Status Add(const Batch& rows);
  Status Join(Sink sink);

 private:
  Result<Column> KeysOf(const Batch& rows, Fields fields) const;
  /// The word of `filter_` and the bits in it that stand for a key's hash.
  std::pair<size_t, uint64_t> FilterBits(uint64_t hash) const;
  Result<bool> MayHoldKeys(const DataFile& file) const;
  Status SortStoredKeys();
  Status NextStored();
  template <typename View>
  Status Match(View keys, Joined& joined);

  Status Write(const RowSource& rows) override;
  Status Finish() override { return {}; }

  SnapshotFiles& files_;
  const Context& context_;
  Schema fields_;
  Schema key_;
  WriteBuffer sorter_;
  /// Keep most of the table's keys out of the sort: a Bloom filter, and the bounds of the first column of files' keys.
  std::vector<uint64_t> filter_;
  StatsCollector bounds_;

  Sink sink_;
  std::vector<KeyPlace> places_;
  /// The table's keys in order, each with its position in `places_`.
  BatchStream stored_;
  Column stored_keys_;
  Column stored_places_;
  int64_t stored_row_ = 0;
  Column previous_keys_;
};

/// A column for the number of a row's place.
const Field& PlaceField();

}  // namespace limno::paimon

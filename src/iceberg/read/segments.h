#pragma once

#include "iceberg/read/live_files.h"
#include "table/key_deletes.h"

namespace limno::iceberg {

/// `_file` and `_pos` and, from version 3, `LineageFields`.
Schema HiddenColumns(const TableMetadata& metadata);
/// `_row_id` and `_last_updated_sequence_number`.
const Schema& LineageFields();
/// Those of a position delete file.
const Schema& PositionDeleteFields();
const Field& PositionField();

/// Turns manifest entries into the segments of one read, in which each delete file is read once.
/// For one thread at a time. All segments are made before any is read.
class SegmentMaker {
 public:
  /// `sharers` is the number of reads and writes that share the context's memory at once.
  static Result<SegmentMaker> For(Store store, int sharers = 1);

  const FileOptions& file_options() const { return store_.settings().data_options; }

  Result<Segment> Make(const ManifestEntry& data, const FileDeletes& deletes = {});
  /// What `Make` sets as the segment's deletes.
  Result<std::vector<std::shared_ptr<const Deletes>>> DeletesOf(const Segment& target, const FileDeletes& deletes);

 private:
  /// The equality delete files of one list that have the same columns.
  struct KeyGroup {
    std::shared_ptr<KeyDeletes> keys;
    int64_t newest_sequence = 0;
  };

  SegmentMaker(Store store, int sharers) : store_(std::move(store)), sharers_(sharers) {}

  Result<Segment> Plain(const ManifestEntry& entry) const;
  Result<std::shared_ptr<const Deletes>> PositionsOf(const ManifestEntry& entry);
  Result<std::vector<KeyGroup>> GroupByKey(const Entries& list) const;
  Result<const std::vector<KeyGroup>*> KeysOf(const std::shared_ptr<const Entries>& list);

  Store store_;
  int sharers_;
  std::shared_ptr<const std::vector<MappedField>> mapping_;
  std::unordered_map<std::string, std::shared_ptr<const Deletes>> listed_;
  /// By the `IdentityOf` a list, as splits from another process each have a copy of it.
  std::map<std::string, std::vector<KeyGroup>> groups_;
  std::map<std::shared_ptr<const Entries>, const std::vector<KeyGroup>*> keys_;
};

}  // namespace limno::iceberg

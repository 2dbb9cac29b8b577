#pragma once

#include "iceberg/read/segments.h"
#include "iceberg/write/snapshot_builder.h"

namespace limno::iceberg {

/// Rows of a data file to mark as deleted.
struct Marks {
  Entry data;
  std::shared_ptr<const DeletionVector> positions;
  /// They include the rows of all equality deletes up to this sequence number.
  int64_t keys_up_to = 0;
};

/// The rows that position delete files or a vector delete from a data file.
Result<DeletionVector> ReadPositions(SegmentMaker& maker, const ManifestEntry& data, const Entries& deletes,
                                     const Context& context);

/// Gives data files one list of all their rows that are deleted by position: a deletion vector from version 3, and
/// before that a position delete file. It serves all attempts of a commit, and writes a list again only if the file's
/// deletes have changed meanwhile.
class Marker {
 public:
  /// `new_files` outlives it.
  explicit Marker(NewFiles& new_files) : new_files_(new_files) {}

  /// Adds the lists to the edit. Each data file is live, or is one that the edit adds.
  Status Mark(SnapshotBuilder& builder, std::span<const Marks> marks, Edit& edit);

 private:
  struct Made {
    int format_version = 0;
    std::string based_on;
    std::shared_ptr<const DeletionVector> positions;
    /// Null if nothing had to be written.
    Entry entry;
    /// The one delete file that there was has all the positions.
    bool keeps = false;
  };

  NewFiles& new_files_;
  std::map<std::string, Made> made_;
};

}  // namespace limno::iceberg

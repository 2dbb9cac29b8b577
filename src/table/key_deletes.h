#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "merge/key_table.h"
#include "table/deletes.h"

namespace limno {

/// Files of keys, each of which deletes the rows that have its keys in files of a lower `Segment::version`. A null
/// equals a null.
///
/// They are read once, at first need, into a hash table. If that would not fit, both they and the keys of all targets
/// are spread over spill files by hash, and joined part by part.
class KeyDeletes final : public Deletes {
 public:
  struct Options {
    /// The top-level fields that are, or hold, the key's.
    Schema fields;
    std::vector<int32_t> key_ids;
    std::vector<Segment> files;
    FileOptions file_options;
    int64_t memory = 0;
  };

  explicit KeyDeletes(Options options);

  /// Every segment that it is for is added before any is read.
  void AddTarget(Segment segment);

  Status AddTo(DeletionVector& positions, const std::shared_ptr<const OpenSegment>& file,
               const Context& context) const override;

 private:
  class Spreader;
  using KeyVisitor = std::function<Status(const Column& keys, int64_t first_position)>;

  Status Load(const Context& context) const;
  Status LoadTable(int64_t rows, const Context& context) const;
  Status JoinInParts(int64_t parts, const Context& context) const;
  Status ReadKeys(const std::shared_ptr<const OpenSegment>& file, RowRange block, const KeyVisitor& visit,
                  const Context& context) const;
  Status ReadAllKeys(const Segment& segment, bool deletes, const KeyVisitor& visit, const Context& context) const;

  Options options_;
  Schema key_;
  std::vector<Segment> targets_;

  mutable std::mutex mutex_;
  mutable std::optional<Status> loaded_;
  mutable std::optional<KeyTable> table_;
  /// Where there is no table: by the name of the target.
  mutable std::map<std::string, DeletionVector> joined_;
};

}  // namespace limno

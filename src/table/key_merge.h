#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "table/segment_reader.h"

namespace limno {

/// The rows of one key range that survive a merge.
struct Survivors {
  /// Rows in one block of one file. Those of a run come in file order.
  struct Piece {
    size_t run;
    std::shared_ptr<const OpenSegment> source;
    int64_t block_end;
    SelectedRows rows;
  };

  /// Some may select no row, and then have an empty range.
  std::vector<Piece> pieces;
  /// If the plan is ordered: a piece and a position among its selected rows, for every survivor in key order.
  /// Empty where that is the order of the pieces.
  std::vector<RowRef> order;
};

/// Finds the surviving rows of a section from the columns of its merge rule alone, a range of keys at a time.
class KeyMerge {
 public:
  /// A range holds about `range_rows` rows or `range_bytes` of all columns, whichever is less.
  /// The plan and the section outlive the merge.
  KeyMerge(const ReadPlan& plan, const Section& section, int64_t range_rows, int64_t range_bytes, Context context);

  /// Empty after the last range.
  Result<std::optional<Survivors>> Next();

 private:
  /// Decoded keys of consecutive rows of one block.
  struct Chunk {
    std::shared_ptr<const OpenSegment> source;
    int64_t block_end;
    SelectedRows rows;
    Versions versions;
    Column kinds;
    int64_t taken = 0;

    int64_t left() const { return versions.key->length - taken; }
  };

  struct Run {
    std::span<const Segment> unopened;
    /// Its part of each key range.
    double share;
    int64_t quota = 1;
    std::unique_ptr<SegmentReader> reader;
    std::deque<RowRange> blocks;
    std::deque<Chunk> chunks;
  };

  struct Stretch {
    size_t run;
    const Chunk* chunk;
    RowRange rows;
  };

  Status Fill(Run& run);
  Status OpenNext(Run& run);
  Status ReadChunk(Run& run);
  std::vector<Stretch> TakeKeyRange();
  Survivors Decide(std::span<const Stretch> stretches);

  const ReadPlan& plan_;
  const MergeRule& rule_;
  int64_t range_rows_;
  int64_t range_bytes_;
  Context context_;
  Schema inputs_;
  Predicate filter_;
  std::vector<Run> runs_;
};

/// The part of `filter` that may be applied before a merge. An older run may hold a version that matches while the
/// newest one does not, so that is only the part on keys.
Predicate KeyFilter(const Predicate& filter, const MergeRule& rule);

}  // namespace limno

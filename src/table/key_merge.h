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

/// All rows of one key range, oldest run first. No batch is empty.
struct KeyRange {
  std::shared_ptr<const Schema> fields;
  std::vector<Batch> batches;
  /// For each batch.
  std::vector<Versions> versions;
  std::vector<uint8_t> settled;
};

/// Goes through a section a range of keys at a time. It finds the surviving rows from the columns of the merge rule
/// alone, or gives all rows for a fold.
class KeyMerge {
 public:
  /// A range holds about `range_rows` rows or `range_bytes` of all columns, whichever is less.
  /// The plan and the section outlive the merge. `carried` are more columns to read, for `NextRange`.
  KeyMerge(const ReadPlan& plan, const Section& section, int64_t range_rows, int64_t range_bytes, Context context,
           Fields carried = {});

  /// Both are empty after the last range.
  Result<std::optional<Survivors>> Next();
  Result<std::optional<KeyRange>> NextRange();

 private:
  /// Decoded keys of consecutive rows of one block.
  struct Chunk {
    std::shared_ptr<const OpenSegment> source;
    int64_t block_end;
    SelectedRows rows;
    Versions versions;
    Batch batch;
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

    bool has_unread() const { return !blocks.empty() || !unopened.empty(); }
  };

  struct Stretch {
    size_t run;
    const Chunk* chunk;
    RowRange rows;
  };

  /// The last key of a range. Without one, the range takes all that is left.
  struct Bound {
    const arrow::ArrayData* keys = nullptr;
    int64_t row = 0;

    bool Admits(const Chunk& chunk, int64_t at) const {
      return keys == nullptr || CompareKeys(*chunk.versions.key, at, *keys, row) <= 0;
    }
  };

  Status Fill(Run& run);
  Status OpenNext(Run& run);
  Status ReadChunk(Run& run);
  Status ReadPast(Run& run, const Bound& bound);
  Bound NextBound() const;
  Result<std::vector<Stretch>> TakeKeyRange();
  Survivors Decide(std::span<const Stretch> stretches);

  const ReadPlan& plan_;
  const MergeRule& rule_;
  int64_t range_rows_;
  int64_t range_bytes_;
  Context context_;
  Schema inputs_;
  std::shared_ptr<const Schema> fields_;
  Predicate filter_;
  std::vector<Run> runs_;
};

/// Keeps the rows whose `kind` is no retraction.
Predicate IsAdd(const Field& kind);

/// The part of `filter` that may be applied before a merge. An older run may hold a version that matches while the
/// newest one does not, so that is only the part on keys.
Predicate KeyFilter(const Predicate& filter, const MergeRule& rule);

}  // namespace limno

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "table/deletion_vector.h"
#include "table/extracts.h"
#include "table/read_plan.h"

namespace limno {

/// The most rows that a batch has.
inline constexpr int64_t kBatchRows = 64 << 10;

/// A segment whose file is open. Thread-safe. The segment outlives it.
struct OpenSegment {
  /// Also finds its deleted rows.
  static Result<std::shared_ptr<const OpenSegment>> Open(const Segment& segment, const FileOptions& options,
                                                         const Context& context);

  /// Those of the fields that are read from the file, as it has them.
  Result<Schema> Locate(Fields fields) const;
  /// The blocks in which `filter` may keep a row. `fields` include those that it tests.
  Result<std::vector<RowRange>> Blocks(const Predicate& filter, Fields fields) const;
  /// How many rows to read at a time for batches of about this size.
  int64_t BatchRows(int64_t bytes) const;

  const Segment& segment;
  std::shared_ptr<FileReader> file;
  std::optional<DeletionVector> deleted;
};

/// Reads a segment from front to back as the fields that the table has now. It decodes the filter's columns first, and
/// the others only for the rows that are kept. For one thread at a time. `fields` and `filter` outlive it.
class SegmentReader {
 public:
  SegmentReader(std::shared_ptr<const OpenSegment> source, Fields fields, const Predicate& filter, Fields filter_fields,
                Context context);

  const std::shared_ptr<const OpenSegment>& source() const { return source_; }

  /// Narrows `rows` to those that are neither deleted nor filtered out, and returns them. If there are none, the batch
  /// is empty and `rows` means nothing.
  Result<Batch> Read(SelectedRows& rows);

 private:
  struct Columns {
    Schema fields;
    std::optional<Schema> stored;
    std::unique_ptr<RowCursor> cursor;
    /// One for each VARIANT column in the file that has extracts among the fields, with their positions.
    std::vector<std::pair<ExtractCursor, std::vector<size_t>>> extracts;
  };

  Status OpenExtracts(Columns& columns) const;
  Result<Column> Generate(const Field& field, const RowSelection& rows) const;
  Result<Batch> ReadColumns(Columns& columns, const RowSelection& rows);

  std::shared_ptr<const OpenSegment> source_;
  Fields fields_;
  const Predicate& filter_;
  Context context_;
  Columns tested_;
  Columns others_;
};

/// Calls `visit` with the rows of one block that are not deleted, a batch at a time.
Status ReadBlock(std::shared_ptr<const OpenSegment> source, RowRange block, Fields fields,
                 const std::function<Status(const SelectedRows&, const Batch&)>& visit, const Context& context);

}  // namespace limno

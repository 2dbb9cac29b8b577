#pragma once

#include <deque>
#include <memory>

#include "model/convert.h"
#include "table/schema_merge.h"
#include "table/spill.h"
#include "table/table_format.h"

namespace limno {

/// The writer behind `WriteOptions::merge_schema`. It holds all rows back, spilling them if need be, and alters the
/// table in `Finish`: once, and only if all of them were good.
class MergingWriter final : public RowWriter {
 public:
  static Result<std::unique_ptr<MergingWriter>> Open(std::shared_ptr<const TableFormat> format, WriteOptions options);
  MergingWriter(std::shared_ptr<const TableFormat> format, WriteOptions options, TableDefinition table);

  /// `ConvertBatch` into a schema that grows to hold the batch.
  Result<Batch> Admit(const arrow::RecordBatch& batch, const RowNamer& name_row);

  const Schema& schema() const override { return merge_.schema(); }
  Status Write(Batch rows, Column kinds) override;
  Result<CommitMessages> Finish() override;

 private:
  /// Rows that came while the schema stayed the same. Their kinds, if they have any, are the last column.
  struct Stretch {
    Schema fields;
    std::vector<Batch> batches;
    std::unique_ptr<SpillWriter> spill;
  };

  Status Replay(Stretch stretch, RowWriter& writer) const;

  std::shared_ptr<const TableFormat> format_;
  WriteOptions options_;
  SchemaMerge merge_;
  std::shared_ptr<arrow::Schema> last_input_;
  Schema input_;
  std::deque<Stretch> stretches_;
  int64_t room_;
};

}  // namespace limno

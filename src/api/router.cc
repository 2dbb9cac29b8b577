#include <algorithm>

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "api/guarded.h"
#include "model/convert.h"
#include "table/table_format.h"

namespace limno {
namespace {

class ArrowRouter final : public Router {
 public:
  ArrowRouter(std::unique_ptr<RowRouter> rows, Schema table_fields, Context context)
      : rows_(std::move(rows)), table_fields_(std::move(table_fields)), context_(std::move(context)) {}

  Result<Routes> Route(ArrowArray* batch, ArrowSchema* schema) const override {
    const auto imported = arrow::ImportRecordBatch(batch, schema);
    return Guarded([&]() -> Result<Routes> {
      const std::shared_ptr<arrow::RecordBatch> given = LIMNO_TRY(imported);
      if (given->num_rows() == 0) return Routes{};
      std::vector<int> deciding;
      for (int i = 0; i < given->num_columns(); ++i) {
        const Result<size_t> position = ResolveColumn(table_fields_, given->column_name(i), i);
        if (position.ok() && FindField(rows_->schema(), table_fields_[*position].id) != nullptr) deciding.push_back(i);
      }
      const RowNamer name_row = [](int64_t row) { return std::format("row {}", row + 1); };
      const std::shared_ptr<arrow::RecordBatch> narrow = LIMNO_TRY(given->SelectColumns(deciding));
      if (rows_->schema().empty()) return rows_->Route({given->num_rows()});
      return rows_->Route(LIMNO_TRY(ConvertBatch(*narrow, rows_->schema(), name_row, context_)));
    });
  }

 private:
  std::unique_ptr<RowRouter> rows_;
  Schema table_fields_;
  Context context_;
};

}  // namespace

Result<std::unique_ptr<Router>> Table::NewRouter(int32_t writer_count) const {
  if (writer_count < 1) return Invalid("a router needs at least one writer, not {}", writer_count);
  return Guarded([&]() -> Result<std::unique_ptr<Router>> {
    return std::make_unique<ArrowRouter>(LIMNO_TRY(format_->NewRouter(writer_count)),
                                         LIMNO_TRY(format_->Definition()).schema, format_->context());
  });
}

}  // namespace limno

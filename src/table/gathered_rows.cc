#include "table/gathered_rows.h"

#include "base/tasks.h"
#include "base/try.h"

namespace limno {

GatheredRows::GatheredRows(std::span<const Batch> batches, std::vector<RowRef> rows, Context context)
    : columns_(batches[0].columns.size()), rows_(std::move(rows)), context_(std::move(context)) {
  int64_t all_bytes = 0;
  int64_t all_rows = 0;
  for (const Batch& batch : batches) {
    for (size_t i = 0; i < columns_.size(); ++i) columns_[i].push_back(batch.columns[i]);
    all_bytes += BytesOf(batch);
    all_rows += batch.rows;
  }
  row_bytes_ = (all_bytes / all_rows) + 1;
}

Result<Column> GatheredRows::Fetch(size_t column, RowRange range) const {
  return Gather(columns_[column], std::span(rows_).subspan(range.begin, range.size()), context_);
}

Result<Batch> GatheredRows::FetchAll() const {
  Batch batch{rows(), std::vector<Column>(columns_.size())};
  const auto fetch = [&](size_t i) -> Status {
    batch.columns[i] = LIMNO_TRY(Fetch(i, {0, rows()}));
    return {};
  };
  LIMNO_TRY(ParallelFor(context_, columns_.size(), fetch, rows() < 4096 ? 1 : 0));
  return batch;
}

std::vector<RowRef> AllRows(std::span<const Batch> batches) {
  std::vector<RowRef> rows;
  for (uint32_t source = 0; source < batches.size(); ++source) {
    for (uint32_t row = 0; row < batches[source].rows; ++row) rows.push_back({source, row});
  }
  return rows;
}

}  // namespace limno

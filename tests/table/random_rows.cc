#include "table/random_rows.h"

#include <algorithm>

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>

#include "model/schema.h"
#include "support/testing.h"

namespace limno {
namespace {

std::shared_ptr<arrow::Table> ReadAll(ArrowArrayStream stream) {
  std::shared_ptr<arrow::Table> read = Must(Must(arrow::ImportRecordBatchReader(&stream))->ToTable());
  Must(read->ValidateFull());
  return read;
}

Rows RanksOf(const arrow::Table& read, const RandomTable& table) {
  Rows rows(read.num_rows());
  for (int i = 0; i < read.num_columns() && !rows.empty(); ++i) {
    const auto field = std::ranges::find(table.definition.schema, read.field(i)->name(), &Field::name);
    const std::vector<int> ranks = table.pools.at(field - table.definition.schema.begin())->Ranks(*read.column(i));
    for (size_t row = 0; row < rows.size(); ++row) rows[row].ranks[i] = ranks[row];
  }
  return rows;
}

}  // namespace

std::vector<Change> RandomRows::Next(int step, bool with_deletes) {
  const int most = scale_.most_rows_per_write;
  std::vector<Change> changes(dice_.OneIn(4) ? dice_.Below(4) : dice_.Between(most / 8, most));
  const bool takes_deletes = table_.keyed() && (table_.KeepsNewest() || table_.Has("ignore-delete", "true"));
  const int deletes_in_8 = with_deletes && takes_deletes ? dice_.Pick({0, 0, 1, 4, 8}) : 0;
  // Keys are scattered, or lie in a narrow range, or rise one by one, so that runs overlap in every way.
  const int keys = table_.keyed() ? table_.pools[table_.spread]->size() : 1;
  const int width = dice_.OneIn(2) ? keys : keys / 8 + 1;
  const int first_key = dice_.Below(keys - width + 1);
  const bool rising = dice_.OneIn(3);
  const int only_partition = dice_.OneIn(2) ? dice_.Below(2) : kNull;

  for (int position = 0; Change& change : changes) {
    int* ranks = change.row.ranks;
    change.retracts = dice_.Below(8) < deletes_in_8;
    for (int column = 0; const ValuePool* pool : table_.pools) {
      ranks[column++] = dice_.OneIn(6) ? kNull : dice_.Below(pool->size());
    }
    for (const int column : table_.partition) {
      if (table_.keyed() || ranks[column] != kNull) ranks[column] = dice_.Below(2);
      if (only_partition != kNull) ranks[column] = only_partition;
    }
    for (const int column : table_.key) {
      ranks[column] =
          column != table_.spread ? dice_.Below(2) : first_key + (rising ? position % width : dice_.Below(width));
    }
    for (const int column : table_.sequence) ranks[column] = SequenceRank(column, change.retracts ? 0 : dice_.Below(3));
    ranks[table_.step] = step;
    ranks[table_.position] = position++;
  }
  return changes;
}

void RandomRows::AdvanceSequence() { oldest_ += dice_.OneIn(3) ? 1 : 0; }

int RandomRows::SequenceRank(int column, int ahead) const {
  const int last = table_.pools[column]->size() - 1;
  const int rank = std::min(oldest_ + ahead, last);
  return rank != kNull && table_.descending ? last - rank : rank;
}

void WriteChanges(Writer& writer, const RandomTable& table, const std::vector<Change>& changes, Dice& dice) {
  arrow::StringBuilder kinds;
  for (const Change& change : changes)
    Must(kinds.Append(change.retracts ? dice.Pick({"-D", "-U"}) : dice.Pick({"+I", "+U"})));
  arrow::FieldVector fields = {arrow::field(kKindColumn, arrow::utf8())};
  arrow::ArrayVector columns = {Must(kinds.Finish())};
  std::vector<int> ranks(changes.size());
  for (int column = 0; const ValuePool* pool : table.pools) {
    for (size_t row = 0; row < changes.size(); ++row) ranks[row] = changes[row].row.ranks[column];
    columns.push_back(pool->Values(ranks));
    fields.push_back(arrow::field(table.Name(column++), columns.back()->type()));
  }
  const auto batch = arrow::RecordBatch::Make(arrow::schema(fields), std::ssize(changes), columns);
  const int rows_per_batch = static_cast<int>(changes.size() / dice.Pick({1, 3, 3, 20, 150})) + 1;
  arrow::RecordBatchVector slices;
  for (int64_t row = 0; row < batch->num_rows(); row += rows_per_batch)
    slices.push_back(batch->Slice(row, rows_per_batch));
  ArrowArrayStream stream;
  Must(arrow::ExportRecordBatchReader(Must(arrow::RecordBatchReader::Make(slices, batch->schema())), &stream));
  Must(writer.Write(&stream));
}

Rows ReadRows(const Table& handle, const ScanPlan& plan, const RandomTable& table, const std::vector<int>& columns) {
  const std::shared_ptr<arrow::Table> read = ReadAll(Must(handle.Read(plan)));
  Schema fields;
  for (const int column : columns) fields.push_back(plan.table_schema[column]);
  if (!read->schema()->Equals(*ToArrow(fields))) throw std::runtime_error("read " + read->schema()->ToString());
  return RanksOf(*read, table);
}

std::vector<Change> ReadChanges(const Table& handle, const ScanPlan& plan, const RandomTable& table) {
  const std::shared_ptr<arrow::Table> read = ReadAll(Must(handle.Read(plan)));
  const Rows rows = RanksOf(*Must(read->RemoveColumn(0)), table);
  std::vector<Change> changes;
  for (const std::shared_ptr<arrow::Array>& chunk : read->column(0)->chunks()) {
    const auto& kinds = static_cast<const arrow::StringArray&>(*chunk);
    for (int64_t i = 0; i < kinds.length(); ++i)
      changes.push_back({rows[changes.size()], kinds.GetView(i).starts_with('-')});
  }
  return changes;
}

Rows LookUpRows(const Table& handle, const RandomTable& table, const Rows& keys) {
  ScanOptions options;
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (int column = 0; column < std::ssize(table.pools); ++column) {
    options.columns.push_back(table.Name(column));
    if (!std::ranges::contains(table.definition.primary_key, table.Name(column))) continue;
    std::vector<int> ranks;
    for (const Row& key : keys) ranks.push_back(key.ranks[column]);
    columns.push_back(table.pools[column]->Values(ranks));
    fields.push_back(arrow::field(table.Name(column), columns.back()->type()));
  }
  ArrowArray array;
  ArrowSchema schema;
  Must(arrow::ExportRecordBatch(*arrow::RecordBatch::Make(arrow::schema(fields), std::ssize(keys), columns), &array,
                                &schema));
  return RanksOf(*ReadAll(Must(handle.Lookup(&array, &schema, options))), table);
}

}  // namespace limno

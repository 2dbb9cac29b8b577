#include "iceberg/write/data_writer.h"

#include <numeric>
#include <ranges>

#include "iceberg/write/stored_fields.h"
#include "model/field_path.h"
#include "table/gathered_rows.h"

namespace limno::iceberg {
namespace {

// The ids of the columns that travel beside the table's count down from here.
constexpr int32_t kExtraId = INT32_MAX - 1000;
const DataType kWord{.id = TypeId::kBigInt, .nullable = false};

// Some rows of another source.
class PickedRows final : public RowSource {
 public:
  PickedRows(const RowSource& source, std::vector<uint32_t> rows, const Context& context)
      : source_(source), rows_(std::move(rows)), context_(context) {}

  int64_t rows() const override { return std::ssize(rows_); }
  int64_t row_bytes() const override { return source_.row_bytes(); }
  Result<Column> Fetch(size_t column, RowRange range) const override {
    std::vector<uint32_t> offsets(rows_.begin() + range.begin, rows_.begin() + range.end);
    const RowRange around{offsets.front(), offsets.back() + 1};
    for (uint32_t& offset : offsets) offset -= around.begin;
    return Take(LIMNO_TRY(source_.Fetch(column, around)), offsets, context_);
  }

 private:
  const RowSource& source_;
  std::vector<uint32_t> rows_;
  const Context& context_;
};

// One column of another source.
class OneColumn final : public RowSource {
 public:
  OneColumn(const RowSource& source, size_t column) : source_(source), column_(column) {}

  int64_t rows() const override { return source_.rows(); }
  int64_t row_bytes() const override { return 8; }
  Result<Column> Fetch(size_t /*column*/, RowRange range) const override { return source_.Fetch(column_, range); }

 private:
  const RowSource& source_;
  size_t column_;
};

// A column that a file can hold, and that sorts as the normalized keys do.
Result<Column> Storable(const Column& keys, const Context& context) {
  Column column = keys->Copy();
  column->type = keys->type->id() == arrow::Type::UINT64 ? arrow::int64() : arrow::binary();
  if (keys->type->id() != arrow::Type::UINT64) return column;
  column->buffers[1] = LIMNO_TRY(Allocate<uint64_t>(keys->length, context));
  std::ranges::transform(std::span(Words(*keys).values, keys->length), column->buffers[1]->mutable_data_as<uint64_t>(),
                         [](uint64_t word) { return word ^ (uint64_t{1} << 63); });
  return column;
}

bool HasNestedKey(const TableSchema& schema) {
  return std::ranges::any_of(schema.identifier_ids,
                             [&](int32_t id) { return FindField(schema.fields, id) == nullptr; });
}

// Whether rows in the order of their keys are in the table's sort order.
bool KeyOrderSuffices(const TableMetadata& metadata) {
  const auto rises_by = [](const SortField& field, int32_t id) {
    return field.source_id == id && field.transform.kind == Transform::Kind::kIdentity && !field.descending;
  };
  const std::vector<SortField>& order = metadata.sort_order().fields;
  const std::vector<int32_t>& key = metadata.schema().identifier_ids;
  const auto [order_end, key_end] = std::ranges::mismatch(order, key, rises_by);
  return order_end == order.end() || key_end == key.end();
}

}  // namespace

class DataWriter::Output final : public RowOutput {
 public:
  Output(const DataWriter& owner, Place place) : owner_(owner), options_(owner.options_), place_(std::move(place)) {}

  Result<RowOutput*> Open(int64_t block_bytes) {
    const Store& store = owner_.store_;
    const TableSchema& schema = store.metadata().schema();
    if (options_.upserts && !KeyOrderSuffices(store.metadata())) {
      // The outer buffer still holds its half of the memory.
      const int sharers = 2 * options_.sharers * ConcurrentWrites(owner_.outputs_.size(), owner_.context_);
      sorter_ = LIMNO_TRY(DataWriter::Open(store,
                                           {.fields = options_.fields,
                                            .from_table = true,
                                            .place = place_,
                                            .target_bytes = options_.target_bytes,
                                            .sharers = sharers},
                                           owner_.new_files_));
    } else {
      data_ = LIMNO_TRY(ContentWriter::Open(store,
                                            {place_, Content::kData, WithoutUnknowns(schema, options_.fields),
                                             options_.fields, options_.target_bytes, block_bytes},
                                            owner_.new_files_));
    }
    if (options_.traced) trace_ = LIMNO_TRY(SpillWriter::Open(Schema{{0, "origin", kWord}}, 1 << 20, owner_.context_));
    if (!options_.upserts) return this;
    keys_ = LIMNO_TRY(ContentWriter::Open(store,
                                          {place_, Content::kEqualityDeletes, KeyFields(schema), options_.fields,
                                           store.settings().target_delete_file_bytes, block_bytes},
                                          owner_.new_files_));
    return this;
  }

  Status Write(const RowSource& rows) override {
    const size_t extra = options_.fields.size();
    if (trace_) LIMNO_TRY(trace_->Write(OneColumn(rows, extra)));
    if (!keys_) return data_->Write(rows);
    LIMNO_TRY(keys_->Write(rows));
    const Column kinds = LIMNO_TRY(rows.Fetch(extra, {0, rows.rows()}));
    const std::span values(kinds->GetValues<int8_t>(1), rows.rows());
    if (std::ranges::none_of(values, IsRetraction)) return WriteData(rows);
    std::vector<uint32_t> adds;
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (!IsRetraction(values[row])) adds.push_back(row);
    }
    return WriteData(PickedRows(rows, std::move(adds), owner_.context_));
  }

  Status Finish() override {
    if (trace_) LIMNO_TRY(trace_->Finish());
    if (keys_) LIMNO_TRY(keys_->Finish());
    if (!sorter_) return data_->Finish();
    for (const Written& written : LIMNO_TRY(std::exchange(sorter_, nullptr)->Finish()))
      sorted_.append_range(written.data);
    return {};
  }

  Written Describe() const {
    const TableMetadata& metadata = owner_.store_.metadata();
    Written written{sorted_};
    for (ManifestEntry& entry : data_ ? data_->Describe(owner_.modes_) : std::vector<ManifestEntry>{}) {
      entry.file.sort_order_id = options_.curve ? 0 : metadata.sort_order_id;
      written.data.push_back(std::make_shared<const ManifestEntry>(std::move(entry)));
    }
    for (ManifestEntry& entry : keys_ ? keys_->Describe(owner_.modes_) : std::vector<ManifestEntry>{}) {
      entry.file.equality_ids = metadata.schema().identifier_ids;
      written.deletes.push_back(std::make_shared<const ManifestEntry>(std::move(entry)));
    }
    if (trace_) written.trace = trace_->segment();
    return written;
  }

 private:
  Status WriteData(const RowSource& rows) {
    if (!sorter_) return data_->Write(rows);
    const int64_t step = std::clamp<int64_t>((1 << 20) / rows.row_bytes(), 1, 64 << 10);
    for (int64_t begin = 0; begin < rows.rows(); begin += step) {
      Batch batch{std::min(step, rows.rows() - begin)};
      for (size_t column = 0; column < options_.fields.size(); ++column)
        batch.columns.push_back(LIMNO_TRY(rows.Fetch(column, {begin, begin + batch.rows})));
      LIMNO_TRY(sorter_->Write(std::move(batch)));
    }
    return {};
  }

  const DataWriter& owner_;
  const Options& options_;
  Place place_;
  std::unique_ptr<ContentWriter> data_;
  /// In place of `data_`, for upserts, which come in the order of their keys.
  std::unique_ptr<DataWriter> sorter_;
  Entries sorted_;
  std::unique_ptr<ContentWriter> keys_;
  std::unique_ptr<SpillWriter> trace_;
};

DataWriter::DataWriter(Store store, Options options, NewFiles& new_files)
    : store_(std::move(store)), options_(std::move(options)), new_files_(new_files), context_(store_.context()) {}

DataWriter::~DataWriter() = default;

Result<std::unique_ptr<DataWriter>> DataWriter::Open(Store store, Options options, NewFiles& new_files) {
  std::unique_ptr<DataWriter> writer(new DataWriter(std::move(store), std::move(options), new_files));
  LIMNO_TRY(writer->Start());
  return writer;
}

Status DataWriter::Start() {
  const TableMetadata& metadata = store_.metadata();
  modes_ = LIMNO_TRY(MetricsModes(metadata));
  if (!options_.place && metadata.spec().fields.empty()) options_.place = {metadata.spec_id};
  if (options_.place) outputs_.push_back(std::make_unique<Output>(*this, *options_.place));
  if (!options_.place) partitioner_ = LIMNO_TRY(Partitioner::For(store_, options_.fields));

  WriteBuffer::Options buffer{.fields = options_.fields, .sharers = options_.sharers};
  buffer.open = [this](uint32_t destination, int64_t block_bytes) { return outputs_[destination]->Open(block_bytes); };
  const auto add_field = [&](DataType type) -> const Field& {
    const auto number = static_cast<int32_t>(buffer.fields.size());
    return buffer.fields.emplace_back(kExtraId - number, "_limno_" + std::to_string(number), std::move(type));
  };
  if (options_.traced) add_field(kWord);
  MergeRule rule{.distinct = options_.upserts};
  if (options_.upserts) add_field({.id = TypeId::kTinyInt, .nullable = false});
  if (options_.upserts && !HasNestedKey(metadata.schema())) {
    for (const int32_t id : metadata.schema().identifier_ids) rule.key.push_back(*FindField(options_.fields, id));
  }
  Batch none;
  for (const Field& field : options_.fields) none.columns.push_back(LIMNO_TRY(Repeat({}, field.type, 0, context_)));
  for (const Column& column : LIMNO_TRY(OrderColumns(none))) {
    const DataType bytes{.id = TypeId::kVarBinary, .nullable = false, .precision = kUnlimitedLength};
    const DataType flag{.id = TypeId::kBoolean, .nullable = false};
    const arrow::Type::type type = column->type->id();
    rule.key.push_back(add_field(type == arrow::Type::BINARY ? bytes : (type == arrow::Type::BOOL ? flag : kWord)));
  }
  if (!rule.key.empty()) buffer.rule = std::move(rule);
  buffer_.emplace(std::move(buffer), context_);
  return {};
}

Result<std::vector<Column>> DataWriter::OrderColumns(const Batch& rows) const {
  std::vector<Column> columns;
  if (const TableSchema& schema = store_.metadata().schema(); options_.upserts) {
    if (!HasNestedKey(schema)) return columns;
    Schema key;
    for (const int32_t id : schema.identifier_ids) {
      key.push_back(*FindNested(schema.fields, id));
      columns.push_back(LIMNO_TRY(ColumnOf(options_.fields, rows, id, context_)));
    }
    return std::vector{
        LIMNO_TRY(Storable(LIMNO_TRY(NormalizeKeys(key, columns, Direction::kAscending, context_)), context_))};
  }
  if (options_.curve) {
    for (const int32_t id : options_.curve_ids) columns.push_back(rows.columns[PositionOf(options_.fields, id)]);
    return std::vector{LIMNO_TRY(options_.curve->Positions(columns, context_))};
  }
  for (const SortField& field : store_.metadata().sort_order().fields) {
    const Column values = LIMNO_TRY(Transformed(options_.fields, rows, field.source_id, field.transform, context_));
    const std::vector<const Field*> source = AncestryOf(options_.fields, field.source_id);
    Field sorted{.type = ResultType(field.transform, source[0]->type)};
    sorted.type.nullable = field.transform.kind == Transform::Kind::kVoid ||
                           std::ranges::any_of(source, [](const Field* part) { return part->type.nullable; });
    if (sorted.type.nullable && !field.nulls_first) {
      const Validity valid(*values);
      const auto is_null = LIMNO_TRY(MakeBitmap(rows.rows, context_, [&](int64_t row) { return !valid[row]; }));
      columns.push_back(arrow::ArrayData::Make(arrow::boolean(), rows.rows, {nullptr, is_null}, 0));
    }
    const Direction direction = field.descending ? Direction::kDescending : Direction::kAscending;
    columns.push_back(
        LIMNO_TRY(Storable(LIMNO_TRY(NormalizeKeys({&sorted, 1}, {&values, 1}, direction, context_)), context_)));
  }
  return columns;
}

Result<std::vector<uint32_t>> DataWriter::Route(const Batch& rows) {
  if (!partitioner_) return std::vector<uint32_t>{0};
  std::vector<uint32_t> destinations = LIMNO_TRY(partitioner_->Assign(rows));
  for (const Place& place : partitioner_->places() | std::views::drop(outputs_.size()))
    outputs_.push_back(std::make_unique<Output>(*this, place));
  if (std::ranges::count(destinations, destinations[0]) == rows.rows) destinations.resize(1);
  return destinations;
}

Status DataWriter::Write(Batch rows) {
  if (!options_.from_table) LIMNO_TRY(CheckForeignValues(store_.metadata().schema(), rows, context_));
  const std::vector<uint32_t> destinations = LIMNO_TRY(Route(rows));
  rows.columns.append_range(LIMNO_TRY(OrderColumns(rows)));
  has_rows_ = true;
  return buffer_->Add(rows, destinations);
}

Result<std::vector<DataWriter::Written>> DataWriter::Finish() {
  std::vector<Written> written;
  if (!has_rows_) return written;
  LIMNO_TRY(buffer_->Finish());
  for (const std::unique_ptr<Output>& output : outputs_) written.push_back(output->Describe());
  return written;
}

}  // namespace limno::iceberg

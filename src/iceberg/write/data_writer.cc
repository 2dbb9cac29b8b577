#include "iceberg/write/data_writer.h"

#include <numeric>
#include <ranges>

#include "iceberg/metadata/partition.h"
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

}  // namespace

class DataWriter::Output final : public RowOutput {
 public:
  Output(const DataWriter& owner, Place place) : owner_(owner), options_(owner.options_), place_(std::move(place)) {}

  Result<RowOutput*> Open(int64_t block_bytes) {
    const Store& store = owner_.store_;
    data_ = LIMNO_TRY(ContentWriter::Open(
        store, {place_, Content::kData, options_.fields, {}, options_.target_bytes, block_bytes}, owner_.new_files_));
    if (options_.traced) trace_ = LIMNO_TRY(SpillWriter::Open(Schema{{0, "origin", kWord}}, 1 << 20, owner_.context_));
    if (!options_.upserts) return this;
    ContentWriter::Options keys{
        place_, Content::kEqualityDeletes, {}, {}, store.settings().target_delete_file_bytes, block_bytes};
    for (const int32_t id : store.metadata().schema().identifier_ids) {
      keys.fields.push_back(*FindField(options_.fields, id));
      keys.columns.push_back(PositionOf(options_.fields, id));
    }
    keys_ = LIMNO_TRY(ContentWriter::Open(store, std::move(keys), owner_.new_files_));
    return this;
  }

  Status Write(const RowSource& rows) override {
    const size_t extra = options_.fields.size();
    if (trace_) LIMNO_TRY(trace_->Write(OneColumn(rows, extra)));
    if (!keys_) return data_->Write(rows);
    LIMNO_TRY(keys_->Write(rows));
    const Column kinds = LIMNO_TRY(rows.Fetch(extra, {0, rows.rows()}));
    const std::span values(kinds->GetValues<int8_t>(1), rows.rows());
    if (std::ranges::none_of(values, IsRetraction)) return data_->Write(rows);
    std::vector<uint32_t> adds;
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (!IsRetraction(values[row])) adds.push_back(row);
    }
    return data_->Write(PickedRows(rows, std::move(adds), owner_.context_));
  }

  Status Finish() override {
    if (trace_) LIMNO_TRY(trace_->Finish());
    if (keys_) LIMNO_TRY(keys_->Finish());
    return data_->Finish();
  }

  Written Describe() const {
    const TableMetadata& metadata = owner_.store_.metadata();
    Written written;
    for (ManifestEntry& entry : data_->Describe(owner_.modes_)) {
      entry.file.sort_order_id = options_.upserts || options_.curve ? 0 : metadata.sort_order_id;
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
  const DataWriter& owner_;
  const Options& options_;
  Place place_;
  std::unique_ptr<ContentWriter> data_;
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
  partition_fields_ = LIMNO_TRY(PartitionFields(metadata, metadata.spec()));

  WriteBuffer::Options buffer{.fields = options_.fields, .sharers = options_.sharers};
  buffer.open = [this](uint32_t destination, int64_t block_bytes) { return outputs_[destination]->Open(block_bytes); };
  const auto add_field = [&](DataType type) -> const Field& {
    const auto number = static_cast<int32_t>(buffer.fields.size());
    return buffer.fields.emplace_back(kExtraId - number, "_limno_" + std::to_string(number), std::move(type));
  };
  if (options_.traced) add_field(kWord);
  MergeRule rule{.distinct = options_.upserts};
  if (options_.upserts) {
    add_field({.id = TypeId::kTinyInt, .nullable = false});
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

Result<Column> DataWriter::Transformed(const Batch& rows, int32_t source_id, const Transform& transform) const {
  const std::vector<const Field*> source = AncestryOf(options_.fields, source_id);
  if (source.empty()) return Unsupported("the table's partitioning or sort order uses the dropped field {}", source_id);
  return ApplyTransform(transform, source[0]->type, LIMNO_TRY(ColumnOf(options_.fields, rows, source_id, context_)),
                        context_);
}

Result<std::vector<Column>> DataWriter::OrderColumns(const Batch& rows) const {
  std::vector<Column> columns;
  if (options_.upserts) return columns;
  if (options_.curve) {
    for (const int32_t id : options_.curve_ids) columns.push_back(rows.columns[PositionOf(options_.fields, id)]);
    return std::vector{LIMNO_TRY(options_.curve->Positions(columns, context_))};
  }
  for (const SortField& field : store_.metadata().sort_order().fields) {
    const Column values = LIMNO_TRY(Transformed(rows, field.source_id, field.transform));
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
  if (options_.place) return std::vector<uint32_t>{0};
  const PartitionSpec& spec = store_.metadata().spec();
  std::vector<Column> tuple;
  for (const auto& [field, typed] : std::views::zip(spec.fields, partition_fields_)) {
    const bool is_void = field.transform.kind == Transform::Kind::kVoid;
    tuple.push_back(LIMNO_TRY(is_void ? Repeat({}, typed.type, rows.rows, context_)
                                      : Transformed(rows, field.source_id, field.transform)));
  }
  const Column keys = LIMNO_TRY(NormalizeKeys(partition_fields_, tuple, Direction::kAscending, context_));
  std::vector<uint32_t> destinations(rows.rows);
  std::string bytes;
  VisitKeys(*keys, [&]<typename View>(View view) {
    for (int64_t row = 0; row < rows.rows; ++row) {
      const auto key = view[row];
      if (row > 0 && key == view[row - 1]) {
        destinations[row] = destinations[row - 1];
        continue;
      }
      if constexpr (std::is_same_v<View, Words>) {
        bytes.assign(reinterpret_cast<const char*>(&key), sizeof key);
      } else {
        bytes = key;
      }
      const auto [found, is_new] = destinations_.try_emplace(bytes, outputs_.size());
      destinations[row] = found->second;
      if (!is_new) continue;
      Place place{spec.id};
      for (const Column& column : tuple) place.partition.push_back(ValueAt(*column, row));
      outputs_.push_back(std::make_unique<Output>(*this, std::move(place)));
    }
  });
  if (std::ranges::count(destinations, destinations[0]) == rows.rows) destinations.resize(1);
  return destinations;
}

Status DataWriter::Write(Batch rows) {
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

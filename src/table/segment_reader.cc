#include "table/segment_reader.h"

#include <algorithm>

#include "io/local_file_system.h"
#include "model/evolve.h"
#include "model/value_text.h"
#include "table/deletes.h"

namespace limno {
namespace {

Result<Column> CountWhereNull(const arrow::ArrayData& column, Counter counter, const RowSelection& rows,
                              const Context& context) {
  const std::shared_ptr<arrow::Buffer> buffer = LIMNO_TRY(Allocate<int64_t>(column.length, context));
  auto* out = buffer->mutable_data_as<int64_t>();
  const auto* stored = column.GetValues<int64_t>(1);
  const Validity valid(column);
  for (int64_t i = 0; i < column.length; ++i) {
    out[i] = valid[i] ? stored[i]
                      : counter.first + (counter.step * (rows.range.begin + (rows.whole() ? i : rows.offsets[i])));
  }
  return arrow::ArrayData::Make(column.type, column.length, {nullptr, buffer}, 0);
}

}  // namespace

Result<std::shared_ptr<const OpenSegment>> OpenSegment::Open(const Segment& segment, const FileOptions& options,
                                                             const Context& context) {
  FileSystem& file_system = segment.spill ? ScratchFileSystem() : context.file_system();
  std::unique_ptr<InputFile> input = LIMNO_TRY(file_system.Open(segment.path));
  OpenSegment open{segment,
                   LIMNO_TRY(OpenFileReader(segment.format, std::move(input), segment.path, options, context))};
  if (open.file->row_count() != segment.rows) {
    return Corrupt("{} has {} rows, but the table records {}", segment.path, open.file->row_count(), segment.rows);
  }
  if (segment.deletes.empty() && segment.picks.empty()) return std::make_shared<const OpenSegment>(std::move(open));
  const auto whole = std::make_shared<const OpenSegment>(segment, open.file);
  DeletionVector& deleted = open.deleted.emplace();
  for (const auto& pick : segment.picks) LIMNO_TRY(pick->AddTo(deleted, whole, context));
  if (!segment.picks.empty()) deleted.Invert(segment.rows);
  for (const auto& deletes : segment.deletes) LIMNO_TRY(deletes->AddTo(deleted, whole, context));
  return std::make_shared<const OpenSegment>(std::move(open));
}

Result<Schema> OpenSegment::Locate(Fields fields) const {
  Schema wanted;
  for (const Field& field : fields) {
    const Field* stored = segment.stored ? FindField(*segment.stored, field.id) : &field;
    if (stored != nullptr && !segment.constants.contains(field.id)) wanted.push_back(*stored);
  }
  if (segment.stored || wanted.empty()) return wanted;
  return Naming(segment.path,
                FindById(*file, wanted, segment.mapping ? *segment.mapping : std::span<const MappedField>()));
}

Result<std::vector<RowRange>> OpenSegment::Blocks(const Predicate& filter, Fields fields) const {
  Schema tested;
  for (const int32_t id : TestedFields(filter)) tested.push_back(*FindField(fields, id));
  const Schema stored = LIMNO_TRY(Locate(tested));
  const auto has_statistics = [&](int32_t id) {
    const Field* found = FindField(stored, id);
    return found != nullptr && !segment.counters.contains(id) && SameValues(found->type, FindField(fields, id)->type);
  };
  return file->Blocks(Restrict(filter, has_statistics), stored);
}

int64_t OpenSegment::BatchRows(int64_t bytes) const {
  return std::clamp<int64_t>(bytes / file->row_bytes(), 1, kBatchRows);
}

SegmentReader::SegmentReader(std::shared_ptr<const OpenSegment> source, Fields fields, const Predicate& filter,
                             Fields filter_fields, Context context)
    : source_(std::move(source)), fields_(fields), filter_(filter), context_(std::move(context)) {
  for (const int32_t id : TestedFields(filter)) tested_.fields.push_back(*FindField(filter_fields, id));
  others_.fields = UnionOf(tested_.fields, fields);
  others_.fields.erase(others_.fields.begin(), others_.fields.begin() + std::ssize(tested_.fields));
}

Status SegmentReader::OpenExtracts(Columns& columns) const {
  const Extracts& extracts = *source_->segment.extracts;
  for (const Field& stored : LIMNO_TRY(source_->Locate(extracts.Sources(columns.fields)))) {
    std::vector<const VariantPart*> parts;
    std::vector<size_t> positions;
    for (size_t i = 0; i < columns.fields.size(); ++i) {
      const Extracts::Bound* extract = extracts.Find(columns.fields[i].id);
      if (extract == nullptr || extract->column.id != stored.id) continue;
      parts.push_back(&extract->part);
      positions.push_back(i);
    }
    if (parts.empty()) continue;
    columns.extracts.emplace_back(LIMNO_TRY(ExtractCursor::Open(*source_->file, stored, parts)), std::move(positions));
  }
  return {};
}

Result<Column> SegmentReader::Generate(const Field& field, const RowSelection& rows) const {
  const Segment& segment = source_->segment;
  Value value;
  if (const auto constant = segment.constants.find(field.id); constant != segment.constants.end()) {
    value = constant->second;
  } else if (field.initial_default) {
    return Naming(std::format("the default of \"{}\"", field.name),
                  RepeatText(field.initial_default, field.type, rows.count(), context_));
  } else if (!field.type.nullable && !segment.counters.contains(field.id)) {
    return Corrupt("{} lacks the column \"{}\", which is NOT NULL", segment.path, field.name);
  }
  return Repeat(value, field.type, rows.count(), context_);
}

Result<Batch> SegmentReader::ReadColumns(Columns& columns, const RowSelection& rows) {
  const Segment& segment = source_->segment;
  if (!columns.stored) {
    columns.stored = LIMNO_TRY(source_->Locate(columns.fields));
    if (!columns.stored->empty()) columns.cursor = LIMNO_TRY(source_->file->NewCursor(*columns.stored));
    if (segment.extracts) LIMNO_TRY(OpenExtracts(columns));
  }
  const Batch read = columns.cursor ? LIMNO_TRY(columns.cursor->Read(rows)) : Batch{};
  Batch batch{rows.count()};
  for (const Field& field : columns.fields) {
    const Field* stored = FindField(*columns.stored, field.id);
    Column column =
        stored == nullptr ? LIMNO_TRY(Generate(field, rows)) : read.columns[stored - columns.stored->data()];
    if (stored != nullptr && !SameValues(stored->type, field.type)) {
      const Result<Column> evolved = Evolve(column, stored->type, field.type, context_);
      column = LIMNO_TRY(Naming(std::format("{}, column \"{}\"", segment.path, field.name), evolved));
    }
    if (const auto counter = segment.counters.find(field.id); counter != segment.counters.end()) {
      column = LIMNO_TRY(CountWhereNull(*column, counter->second, rows, context_));
    }
    batch.columns.push_back(std::move(column));
  }
  for (auto& [cursor, positions] : columns.extracts) {
    const std::vector<Column> extracted = LIMNO_TRY(Naming(segment.path, cursor.Read(rows, context_)));
    for (size_t i = 0; i < positions.size(); ++i) batch.columns[positions[i]] = extracted[i];
  }
  return batch;
}

Result<Batch> SegmentReader::Read(SelectedRows& rows) {
  if (source_->deleted && !source_->deleted->Subtract(rows)) return Batch{};
  const Batch tested = LIMNO_TRY(ReadColumns(tested_, rows.view()));
  std::vector<uint32_t> kept;
  if (!filter_.KeepsAll()) {
    kept = LIMNO_TRY(Evaluate(filter_, tested_.fields, tested, context_));
    if (kept.empty()) return Batch{};
    if (std::ssize(kept) == tested.rows) kept.clear();
  }
  if (!kept.empty()) {
    std::vector<uint32_t> offsets(kept.size());
    std::ranges::transform(kept, offsets.begin(), [&](uint32_t i) { return rows.OffsetAt(i); });
    rows.offsets = std::move(offsets);
  }
  const Batch others = LIMNO_TRY(ReadColumns(others_, rows.view()));
  Batch batch{others.rows};
  for (const Field& field : fields_) {
    if (FindField(tested_.fields, field.id) == nullptr) {
      batch.columns.push_back(others.columns[PositionOf(others_.fields, field.id)]);
    } else {
      const Column& all = tested.columns[PositionOf(tested_.fields, field.id)];
      batch.columns.push_back(kept.empty() ? all : LIMNO_TRY(Take(all, kept, context_)));
    }
  }
  return batch;
}

Status ReadBlock(std::shared_ptr<const OpenSegment> source, RowRange block, Fields fields,
                 const std::function<Status(const SelectedRows&, const Batch&)>& visit, const Context& context) {
  const int64_t step = source->BatchRows(8 << 20);
  const Predicate all;
  SegmentReader reader(std::move(source), fields, all, {}, context);
  for (int64_t begin = block.begin; begin < block.end; begin += step) {
    LIMNO_TRY(context.CheckCancelled());
    SelectedRows rows{{begin, std::min(begin + step, block.end)}};
    const Batch batch = LIMNO_TRY(reader.Read(rows));
    if (batch.rows > 0) LIMNO_TRY(visit(rows, batch));
  }
  return {};
}

}  // namespace limno

#include "table/segment_reader.h"

#include <algorithm>

#include "io/local_file_system.h"
#include "model/evolve.h"

namespace limno {

Result<std::shared_ptr<const OpenSegment>> OpenSegment::Open(const Segment& segment, const FileOptions& options,
                                                             const Context& context) {
  FileSystem& file_system = segment.spill ? ScratchFileSystem() : context.file_system();
  std::unique_ptr<InputFile> input = LIMNO_TRY(file_system.Open(segment.path));
  OpenSegment open{segment,
                   LIMNO_TRY(OpenFileReader(segment.format, std::move(input), segment.path, options, context))};
  if (open.file->row_count() != segment.rows) {
    return Corrupt("{} has {} rows, but the table records {}", segment.path, open.file->row_count(), segment.rows);
  }
  if (segment.deleted) open.deleted = LIMNO_TRY(DeletionVector::Read(file_system, *segment.deleted));
  return std::make_shared<const OpenSegment>(std::move(open));
}

Result<std::vector<RowRange>> OpenSegment::Blocks(const Predicate& filter, Fields fields) const {
  const auto has_statistics = [&](int32_t id) {
    const Field* stored = FindField(*segment.stored, id);
    return stored != nullptr && !segment.constants.contains(id) &&
           SameValues(stored->type, FindField(fields, id)->type);
  };
  return file->Blocks(Restrict(filter, has_statistics), *segment.stored);
}

SegmentReader::SegmentReader(std::shared_ptr<const OpenSegment> source, Fields fields, const Predicate& filter,
                             Fields filter_fields, Context context)
    : source_(std::move(source)), fields_(fields), filter_(filter), context_(std::move(context)) {
  for (const int32_t id : TestedFields(filter)) tested_.fields.push_back(*FindField(filter_fields, id));
  others_.fields = UnionOf(tested_.fields, fields);
  others_.fields.erase(others_.fields.begin(), others_.fields.begin() + std::ssize(tested_.fields));
}

const Field* SegmentReader::Stored(const Field& field) const {
  return source_->segment.constants.contains(field.id) ? nullptr : FindField(*source_->segment.stored, field.id);
}

Result<Batch> SegmentReader::ReadColumns(Columns& columns, const RowSelection& rows) {
  const Segment& segment = source_->segment;
  if (!columns.cursor) {
    Schema stored;
    for (const Field& field : columns.fields) {
      if (const Field* found = Stored(field)) stored.push_back(*found);
    }
    if (!stored.empty()) columns.cursor = LIMNO_TRY(source_->file->NewCursor(stored));
  }
  const Batch read = columns.cursor ? LIMNO_TRY(columns.cursor->Read(rows)) : Batch{};
  Batch batch{rows.count()};
  for (auto next = read.columns.begin(); const Field& field : columns.fields) {
    const Field* stored = Stored(field);
    if (stored == nullptr) {
      const auto constant = segment.constants.find(field.id);
      const Value value = constant == segment.constants.end() ? Value{} : constant->second;
      batch.columns.push_back(LIMNO_TRY(Repeat(value, field.type, batch.rows, context_)));
    } else if (SameValues(stored->type, field.type)) {
      batch.columns.push_back(*next++);
    } else {
      const Result<Column> evolved = Evolve(*next++, stored->type, field.type, context_);
      batch.columns.push_back(LIMNO_TRY(Naming(std::format("{}, column \"{}\"", segment.path, field.name), evolved)));
    }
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

}  // namespace limno

#include "table/key_deletes.h"

#include <numeric>

#include "base/tasks.h"
#include "model/field_path.h"
#include "table/spill.h"

namespace limno {
namespace {

constexpr int64_t kMaxParts = 256;
// A target's number and a position in it share a word.
constexpr int kPositionBits = 40;

// The same bits as another type: files have no unsigned words, and a key's string need not be text.
Column Relabelled(const Column& column, std::shared_ptr<arrow::DataType> type) {
  Column copy = column->Copy();
  copy->type = std::move(type);
  return copy;
}

}  // namespace

// Sends normalized keys, each with a number, to one of several spill files by their hash.
class KeyDeletes::Spreader {
 public:
  Spreader(int64_t parts, int64_t memory, Context context)
      : writers_(parts), memory_(memory), context_(std::move(context)) {}

  Status Add(const Column& keys, Counter numbers) {
    words_ = keys->type->id() == arrow::Type::UINT64;
    const DataType number{.id = TypeId::kBigInt, .nullable = false};
    const DataType bytes{.id = TypeId::kVarBinary, .nullable = false, .precision = kUnlimitedLength};
    const Schema fields{{0, "key", words_ ? number : bytes}, {1, "number", number}};
    const Column stored = Relabelled(keys, ToArrow(fields[0].type));
    std::vector<std::vector<uint32_t>> rows(writers_.size());
    // The table goes by the high bits of the hash.
    for (uint32_t row = 0; const uint64_t hash : HashKeys(*keys))
      rows[((hash >> 8) & 0xffffff) * rows.size() >> 24].push_back(row++);
    return ParallelFor(context_, rows.size(), [&](size_t part) -> Status {
      if (rows[part].empty()) return {};
      if (!writers_[part])
        writers_[part] = LIMNO_TRY(SpillWriter::Open(fields, memory_ / 2 / std::ssize(rows), context_));
      std::vector<int64_t> values;
      for (const uint32_t row : rows[part]) values.push_back(numbers.first + (numbers.step * row));
      const int64_t count = std::ssize(values);
      const Column numbered =
          arrow::ArrayData::Make(arrow::int64(), count, {nullptr, arrow::Buffer::FromVector(std::move(values))}, 0);
      return writers_[part]->Write(BatchSource({count, {LIMNO_TRY(Take(stored, rows[part], context_)), numbered}}));
    });
  }

  Status Finish() {
    for (const auto& writer : writers_) {
      if (writer) LIMNO_TRY(writer->Finish());
    }
    return {};
  }

  int64_t rows(size_t part) const { return writers_[part] ? writers_[part]->segment().rows : 0; }

  Status Read(size_t part, const std::function<void(const Column&, std::span<const int64_t>)>& visit) const {
    const Segment& segment = writers_[part]->segment();
    const auto source = LIMNO_TRY(OpenSegment::Open(segment, {}, context_));
    const auto pass = [&](const SelectedRows& /*rows*/, const Batch& batch) -> Status {
      visit(words_ ? Relabelled(batch.columns[0], arrow::uint64()) : batch.columns[0],
            {batch.columns[1]->GetValues<int64_t>(1), static_cast<size_t>(batch.rows)});
      return {};
    };
    for (const RowRange block : LIMNO_TRY(source->Blocks({}, {})))
      LIMNO_TRY(ReadBlock(source, block, *segment.stored, pass, context_));
    return {};
  }

 private:
  std::vector<std::unique_ptr<SpillWriter>> writers_;
  int64_t memory_;
  Context context_;
  bool words_ = false;
};

KeyDeletes::KeyDeletes(Options options) : options_(std::move(options)) {
  for (const int32_t id : options_.key_ids) {
    const std::vector<const Field*> ancestry = AncestryOf(options_.fields, id);
    key_.push_back(*ancestry[0]);
    key_.back().type.nullable = std::ranges::any_of(ancestry, [](const Field* field) { return field->type.nullable; });
  }
}

void KeyDeletes::AddTarget(Segment segment) {
  segment.deletes.clear();
  segment.picks.clear();
  targets_.push_back(std::move(segment));
}

Status KeyDeletes::ReadKeys(const std::shared_ptr<const OpenSegment>& file, RowRange block, const KeyVisitor& visit,
                            const Context& context) const {
  const auto pass = [&](const SelectedRows& rows, const Batch& batch) -> Status {
    std::vector<Column> columns;
    for (const Field& field : key_) {
      columns.push_back(LIMNO_TRY(ColumnOf(options_.fields, batch, field.id, context)));
      if (field.type.nullable || columns.back()->GetNullCount() == 0) continue;
      return Corrupt("{} has a null in \"{}\", which is NOT NULL", file->segment.path, field.name);
    }
    return visit(LIMNO_TRY(NormalizeKeys(key_, columns, Direction::kAscending, context)), rows.range.begin);
  };
  return ReadBlock(file, block, options_.fields, pass, context);
}

Status KeyDeletes::ReadAllKeys(const Segment& segment, bool deletes, const KeyVisitor& visit,
                               const Context& context) const {
  const auto file = LIMNO_TRY(OpenSegment::Open(segment, options_.file_options, context));
  const Schema stored = deletes ? LIMNO_TRY(file->Locate(options_.fields)) : options_.fields;
  for (const Field& field : key_) {
    if (AncestryOf(stored, field.id).empty())
      return Corrupt("{} lacks its key column \"{}\"", segment.path, field.name);
  }
  for (const RowRange block : LIMNO_TRY(file->Blocks({}, {}))) LIMNO_TRY(ReadKeys(file, block, visit, context));
  return {};
}

Status KeyDeletes::LoadTable(int64_t rows, const Context& context) const {
  KeyTable& table = table_.emplace(rows);
  for (const Segment& file : options_.files) {
    const auto add = [&](const Column& keys, int64_t /*first_position*/) -> Status {
      table.Add(keys, {&file.version, 1});
      return {};
    };
    LIMNO_TRY(ReadAllKeys(file, true, add, context));
  }
  return {};
}

Status KeyDeletes::JoinInParts(int64_t parts, const Context& context) const {
  Spreader deletes(parts, options_.memory, context);
  for (const Segment& file : options_.files) {
    LIMNO_TRY(ReadAllKeys(
        file, true, [&](const Column& keys, int64_t) { return deletes.Add(keys, {file.version}); }, context));
  }
  LIMNO_TRY(deletes.Finish());
  Spreader rows(parts, options_.memory, context);
  for (int64_t target = 0; target < std::ssize(targets_); ++target) {
    const auto add = [&](const Column& keys, int64_t first) {
      return rows.Add(keys, {(target << kPositionBits) + first, 1});
    };
    LIMNO_TRY(ReadAllKeys(targets_[target], false, add, context));
  }
  LIMNO_TRY(rows.Finish());

  std::mutex merging;
  return ParallelFor(context, parts, [&](size_t part) -> Status {
    if (deletes.rows(part) == 0 || rows.rows(part) == 0) return {};
    KeyTable table(deletes.rows(part));
    LIMNO_TRY(deletes.Read(part, std::bind_front(&KeyTable::Add, &table)));
    std::map<int64_t, DeletionVector> found;
    LIMNO_TRY(rows.Read(part, [&](const Column& keys, std::span<const int64_t> places) {
      std::vector<int64_t> versions;
      for (const int64_t place : places) versions.push_back(targets_[place >> kPositionBits].version);
      const std::vector<uint32_t> hits = table.FindNewer(*keys, versions);
      std::vector<int64_t> positions;
      for (size_t i = 0; i < hits.size(); ++i) {
        const int64_t target = places[hits[i]] >> kPositionBits;
        positions.push_back(places[hits[i]] - (target << kPositionBits));
        if (i + 1 == hits.size() || places[hits[i + 1]] >> kPositionBits != target)
          found[target].Add(std::exchange(positions, {}));
      }
    }));
    const std::lock_guard lock(merging);
    for (const auto& [target, positions] : found) joined_[targets_[target].name].Add(positions);
    return {};
  });
}

Status KeyDeletes::Load(const Context& context) const {
  const bool has_strings = key_.size() > 1 || key_[0].type.nullable || IsVariableWidth(key_[0].type);
  int64_t rows = 0;
  int64_t bytes = 0;
  for (const Segment& file : options_.files) {
    rows += file.rows;
    bytes += has_strings ? (file.rows * (KeyTable::kBytesPerKey + 32)) + (3 * file.bytes)
                         : file.rows * KeyTable::kBytesPerKey / 2;
  }
  if (bytes <= options_.memory) return LoadTable(rows, context);
  return JoinInParts(std::min((bytes / std::max<int64_t>(options_.memory / context.threads(), 1)) + 1, kMaxParts),
                     context);
}

Status KeyDeletes::AddTo(DeletionVector& positions, const std::shared_ptr<const OpenSegment>& file,
                         const Context& context) const {
  {
    const std::lock_guard lock(mutex_);
    if (!loaded_) loaded_ = Load(context);
  }
  LIMNO_TRY(*loaded_);
  if (!table_) {
    if (const auto found = joined_.find(file->segment.name); found != joined_.end()) positions.Add(found->second);
    return {};
  }
  const std::vector<RowRange> blocks = LIMNO_TRY(file->Blocks({}, {}));
  std::vector<DeletionVector> found(blocks.size());
  LIMNO_TRY(ParallelFor(context, blocks.size(), [&](size_t block) {
    const auto probe = [&](const Column& keys, int64_t first) -> Status {
      std::vector<int64_t> hits(std::from_range, table_->FindNewer(*keys, {&file->segment.version, 1}));
      for (int64_t& hit : hits) hit += first;
      found[block].Add(hits);
      return {};
    };
    return ReadKeys(file, blocks[block], probe, context);
  }));
  for (const DeletionVector& part : found) positions.Add(part);
  return {};
}

}  // namespace limno

#include "table/row_changes.h"

#include <algorithm>

#include "base/try.h"
#include "model/value_text.h"

namespace limno {

Result<NewValues> BindAssignments(Fields fields, std::span<const int32_t> key_ids,
                                  std::span<const Assignment> assignments) {
  NewValues values;
  for (const auto& [column, literal] : assignments) {
    const Field& field = fields[LIMNO_TRY(ResolveColumn(fields, column))];
    const bool is_null = literal.kind == Literal::Kind::kNull;
    if (std::ranges::contains(key_ids, field.id)) return Invalid("the key column \"{}\" cannot be updated", field.name);
    if (is_null && !field.type.nullable) return Invalid("column \"{}\" is NOT NULL", field.name);
    if (!is_null && IsNested(field.type))
      return Unsupported("the nested column \"{}\" can only be set to NULL", field.name);
    const std::string text =
        literal.kind == Literal::Kind::kBytes ? FormatValue(literal.text, {.id = TypeId::kVarBinary}) : literal.text;
    const Value value =
        is_null ? Value{} : LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), ParseValue(text, field.type)));
    if (!values.emplace(field.id, value).second) return Invalid("column \"{}\" is set twice", field.name);
  }
  return values;
}

Result<Matches> Matches::Find(Segment segment, const Predicate& filter, Fields fields, const FileOptions& options,
                              const Context& context) {
  Matches found{std::move(segment)};
  const std::optional<int64_t> known = DeletedRowCount(found.segment);
  if (found.segment.passes_filter && known) {
    found.rows = found.segment.rows - *known;
    return found;
  }
  const auto source = LIMNO_TRY(OpenSegment::Open(found.segment, options, context));
  const auto deleted = std::make_shared<DeletionVector>();
  if (source->deleted) deleted->Add(*source->deleted);
  found.rows = found.segment.rows - deleted->size();
  if (!found.segment.passes_filter) {
    const auto positions = std::make_shared<DeletionVector>();
    SegmentReader reader(source, {}, filter, fields, context);
    for (const RowRange block : LIMNO_TRY(source->Blocks(filter, fields))) {
      for (int64_t begin = block.begin, step = source->BatchRows(8 << 20); begin < block.end; begin += step) {
        LIMNO_TRY(context.CheckCancelled());
        SelectedRows rows{{begin, std::min(begin + step, block.end)}};
        if (LIMNO_TRY(reader.Read(rows)).rows > 0) positions->Add(rows.view());
      }
    }
    if (std::exchange(found.rows, positions->size()) > positions->size()) found.positions = positions;
  }
  // So that whatever found them, a table of keys say, is neither needed again nor kept.
  found.segment.deletes = {HeldDeletes(deleted)};
  return found;
}

Segment Matches::Others() const {
  Segment others = segment;
  others.deletes.push_back(HeldDeletes(positions));
  return others;
}

Segment Matches::Updated(const NewValues& values) const {
  Segment updated = segment;
  if (positions) updated.picks = {HeldDeletes(positions)};
  for (const auto& [id, value] : values) updated.constants[id] = value;
  return updated;
}

Result<ChangeResult> RepeatUntilFresh(const std::function<Result<std::optional<ChangeResult>>()>& round) {
  constexpr int kRounds = 10;
  for (int i = 0; i < kRounds; ++i) {
    if (const std::optional<ChangeResult> result = LIMNO_TRY(round())) return *result;
  }
  return Fail(ErrorKind::kConflict, "other commits changed the matching rows {} times in a row; nothing was committed",
              kRounds);
}

}  // namespace limno

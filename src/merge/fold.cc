#include "merge/fold.h"

#include <algorithm>

#include "base/tasks.h"
#include "merge/functions/functions.h"
#include "merge/steps.h"

namespace limno {
namespace {

bool Covers(const SequenceGroup& group, int32_t id) {
  return std::ranges::contains(group.members, id) || FindField(group.sequence, id) != nullptr;
}

// Folds any column of one set of groups.
class Folder {
 public:
  Folder(const Fold& fold, const Groups& groups, Steps steps, const Context& context)
      : fold_(fold), groups_(groups), steps_(std::move(steps)), context_(context), winners_(groups.size()) {
    const bool first = fold.engine == Fold::Engine::kFirstRow;
    for (size_t i = 0; i < groups.size(); ++i) {
      winners_[i] = groups.rows[first ? groups.starts[i] : groups.starts[i + 1] - 1];
    }
  }

  Result<Column> Run(const Field& field, std::span<const Column> sources) const {
    if (field.id == fold_.kind_id) {
      return arrow::ArrayData::Make(arrow::int8(), std::ssize(steps_.kinds),
                                    {nullptr, arrow::Buffer::FromVector(steps_.kinds)}, 0);
    }
    const auto member = fold_.members.find(field.id);
    if (member == fold_.members.end()) return Gather(sources, winners_, context_);
    const std::optional<Aggregate>& given = member->second.aggregate;
    for (const Steps::OfGroup& own : steps_.groups) {
      if (!Covers(*own.group, field.id)) continue;
      if (given) return Aggregated({*given, field.type, sources, {groups_.rows, own.steps, groups_.size()}, context_});
      const bool is_sequence = FindField(own.group->sequence, field.id) != nullptr;
      return GatherPicks(sources, is_sequence ? own.sequence_picks : own.member_picks, field.type, context_);
    }
    static const Aggregate kUpdate{.function = Function::kLastNonNull, .ignore_retract = true};
    const Aggregate& aggregate = fold_.engine == Fold::Engine::kAggregation ? *given : kUpdate;
    if (steps_.plain && TakesLast(aggregate.function, sources)) return Gather(sources, winners_, context_);
    const Timeline timeline{groups_.rows, steps_.steps, groups_.size(), steps_.plain};
    return Aggregated({aggregate, field.type, sources, timeline, context_});
  }

 private:
  static bool TakesLast(Function function, std::span<const Column> sources) {
    return function == Function::kLastValue || (function == Function::kLastNonNull && !HasNulls(sources));
  }

  const Fold& fold_;
  const Groups& groups_;
  Steps steps_;
  const Context& context_;
  std::vector<RowRef> winners_;
};

// Whether a retraction at this row reaches the function of a column.
bool Reaches(const Fold& fold, int32_t id, Fields fields, const Batch& batch, int64_t row, bool is_delete) {
  if (fold.engine == Fold::Engine::kAggregation) return !(is_delete && fold.removes_on_delete);
  const auto has_sequence = [&](const SequenceGroup& group) {
    return std::ranges::any_of(group.sequence, [&](const Field& field) {
      return Validity(*batch.columns[PositionOf(fields, field.id)])[row];
    });
  };
  bool reaches = false;
  for (const SequenceGroup& group : fold.sequence_groups) {
    if (is_delete && group.removes && has_sequence(group)) return false;
    reaches |= Covers(group, id) && has_sequence(group);
  }
  return reaches;
}

}  // namespace

Schema Fold::Inputs(Fields wanted, bool may_retract) const {
  Schema inputs(std::from_range, wanted);
  for (const SequenceGroup& group : sequence_groups) {
    const auto is_covered = [&](const Field& field) { return Covers(group, field.id); };
    if ((group.removes && may_retract) || std::ranges::any_of(wanted, is_covered)) {
      inputs = UnionOf(inputs, group.sequence);
    }
  }
  return inputs;
}

Status Fold::CheckRetractions(Fields fields, const Batch& batch) const {
  if (ignores_retractions || FindField(fields, kind_id) == nullptr) return {};
  const std::span kinds(batch.columns[PositionOf(fields, kind_id)]->GetValues<int8_t>(1), batch.rows);
  if (std::ranges::none_of(kinds, IsRetraction)) return {};
  LIMNO_TRY(CheckTakesRetractions(*this));
  for (const auto& [id, member] : members) {
    if (!member.aggregate || member.aggregate->takes_retractions()) continue;
    for (int64_t row = 0; row < batch.rows; ++row) {
      const bool is_delete = kinds[row] == std::to_underlying(RowKind::kDelete);
      if (!IsRetraction(kinds[row]) || !Reaches(*this, id, fields, batch, row, is_delete)) continue;
      return Invalid("column \"{0}\": {1} cannot take a {2} row; set fields.{0}.ignore-retract to pass over it",
                     member.field.name, NameOf(member.aggregate->function), is_delete ? "-D" : "-U");
    }
  }
  return {};
}

Result<Batch> Fold::Apply(Fields fields, std::span<const Batch> batches, const Groups& groups, Fields wanted,
                          const Context& context) const {
  Batch result{static_cast<int64_t>(groups.size()), std::vector<Column>(wanted.size())};
  if (wanted.empty() || result.rows == 0) return result;
  const Folder folder(*this, groups, LIMNO_TRY(StepsOf(*this, fields, batches, groups, context)), context);
  const auto run = [&](size_t i) -> Status {
    const Field& field = wanted[i];
    Result<Column> column = folder.Run(field, ColumnsAt(batches, PositionOf(fields, field.id)));
    result.columns[i] = LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), std::move(column)));
    if (field.type.nullable || result.columns[i]->GetNullCount() == 0) return {};
    return Invalid("column \"{}\" is NOT NULL, but merging the rows of a key makes it null", field.name);
  };
  LIMNO_TRY(ParallelFor(context, wanted.size(), run, result.rows < 4096 ? 1 : 0));
  return result;
}

MergeRule FoldingFrom(uint32_t fewest_rows, MergeRule rule) {
  const auto fold = std::make_shared<Fold>(*rule.fold);
  fold->fewest_rows = fewest_rows;
  rule.fold = fold;
  return rule;
}

}  // namespace limno

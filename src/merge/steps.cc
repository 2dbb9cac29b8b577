#include "merge/steps.h"

#include <algorithm>

#include "merge/functions/functions.h"

namespace limno {
namespace {

constexpr int8_t kInsert = std::to_underlying(RowKind::kInsert);
constexpr int8_t kDelete = std::to_underlying(RowKind::kDelete);

// Follows the sequence of one group through the rows of a key.
class Tracker {
 public:
  static Result<Tracker> New(const SequenceGroup& group, Fields fields, std::span<const Batch> batches,
                             const Context& context) {
    Tracker tracker(group);
    Schema sequence = group.sequence;
    // A null alone is never compared, and without its flag a BIGINT fits in a word.
    if (sequence.size() == 1) sequence[0].type.nullable = false;
    for (const Field& field : sequence) tracker.valid_.emplace_back(ColumnsAt(batches, PositionOf(fields, field.id)));
    for (const Batch& batch : batches) {
      std::vector<Column> columns;
      for (const Field& field : sequence) columns.push_back(batch.columns[PositionOf(fields, field.id)]);
      tracker.keys_.push_back(LIMNO_TRY(NormalizeKeys(sequence, columns, Direction::kAscending, context)));
    }
    if (tracker.keys_[0]->type->id() == arrow::Type::UINT64) {
      tracker.words_.emplace(tracker.keys_);
    } else {
      tracker.strings_.emplace(tracker.keys_);
    }
    return tracker;
  }

  /// Whether the row, by this group, removes its key or brings it back.
  bool Decides(RowRef row, Step step) const {
    return result_.group->removes && HasSequence(row) && (step.first || !IsLate(row));
  }

  void Advance(RowRef row, Step step) {
    if (step.first) {
      result_.sequence_picks.push_back(kNoRow);
      result_.member_picks.push_back(kNoRow);
    }
    if (step.first || step.resets) newest_ = kNoRow;
    const bool has_sequence = HasSequence(row);
    if (!has_sequence) step.action = Action::kSkip;
    if (step.action != Action::kSkip && IsLate(row)) {
      step.action = step.action == Action::kAdd ? Action::kAddLate : Action::kRetractLate;
    }
    if (step.resets || step.action == Action::kAdd || step.action == Action::kRetract) {
      if (has_sequence) newest_ = row;
      result_.sequence_picks.back() = row;
      result_.member_picks.back() = step.action == Action::kRetract ? kNoRow : row;
    }
    result_.steps.push_back(step);
  }

  Steps::OfGroup Finish() { return std::move(result_); }

 private:
  explicit Tracker(const SequenceGroup& group) : result_{&group} {}

  bool HasSequence(RowRef row) const {
    return std::ranges::any_of(valid_, [row](const Views<Presence>& valid) { return valid[row]; });
  }

  bool IsLate(RowRef row) const {
    if (newest_.source == kNoRow.source) return false;
    return words_ ? (*words_)[row] < (*words_)[newest_] : (*strings_)[row] < (*strings_)[newest_];
  }

  std::vector<Views<Presence>> valid_;
  std::vector<Column> keys_;
  std::optional<Views<Words>> words_;
  std::optional<Views<Strings>> strings_;
  RowRef newest_ = kNoRow;
  Steps::OfGroup result_;
};

// As if every row were an add.
std::vector<Step> PlainSteps(const Groups& groups) {
  std::vector<Step> steps(groups.rows.size(), {.action = Action::kAdd});
  for (size_t group = 0; group < groups.size(); ++group) {
    const auto action = static_cast<Action>(groups.folded[group] * std::to_underlying(Action::kAdd));
    steps[groups.starts[group]] = {.action = action, .first = true, .resets = groups.folded[group] == 0};
  }
  return steps;
}

Step RetractionStep(const Fold& fold, bool first, bool removes) {
  if (removes) return {.action = Action::kSkip, .first = first, .resets = true};
  if (fold.engine == Fold::Engine::kAggregation) return {.action = Action::kRetract, .first = first};
  // A partial update that begins with a retraction takes all its values, to fill the NOT NULL columns.
  const bool retracts = !fold.ignores_retractions && !fold.sequence_groups.empty();
  return {.action = retracts ? Action::kRetract : Action::kSkip, .first = first, .resets = first};
}

void FollowKinds(const Fold& fold, const Views<Fixed<int8_t>>& kinds, const Groups& groups, std::span<Tracker> trackers,
                 Steps& result) {
  const bool aggregates = fold.engine == Fold::Engine::kAggregation;
  result.kinds.resize(groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    const bool folded = groups.folded[group] != 0;
    bool exists = aggregates;
    bool removed = false;
    for (uint32_t i = groups.starts[group]; i < groups.starts[group + 1]; ++i) {
      const RowRef row = groups.rows[i];
      Step& step = result.steps[i];
      const auto decides = [&] {
        return trackers.empty()
                   ? fold.removes_on_delete
                   : std::ranges::any_of(trackers, [&](const Tracker& tracker) { return tracker.Decides(row, step); });
      };
      const bool removes = kinds[row] == kDelete && decides();
      // Any row brings an aggregated key back, but only an add a partly updated one.
      removed = removes || (removed && !aggregates && (IsRetraction(kinds[row]) || !decides()));
      exists |= !IsRetraction(kinds[row]);
      if (folded && IsRetraction(kinds[row])) {
        step = RetractionStep(fold, step.first, removes);
        result.plain = false;
      }
      for (Tracker& tracker : trackers) tracker.Advance(row, step);
    }
    const bool keeps_kind = !folded || fold.engine == Fold::Engine::kFirstRow;
    result.kinds[group] = keeps_kind           ? kinds[groups.rows[groups.starts[group]]]
                          : exists && !removed ? kInsert
                                               : kDelete;
  }
}

}  // namespace

std::vector<Column> ColumnsAt(std::span<const Batch> batches, size_t position) {
  std::vector<Column> columns;
  columns.reserve(batches.size());
  for (const Batch& batch : batches) columns.push_back(batch.columns[position]);
  return columns;
}

Status CheckTakesRetractions(const Fold& fold) {
  if (fold.ignores_retractions || fold.engine == Fold::Engine::kAggregation) return {};
  if (fold.engine == Fold::Engine::kFirstRow) {
    return Invalid("a first-row table cannot take -D or -U rows; set ignore-delete to pass over them");
  }
  if (fold.removes_on_delete || !fold.sequence_groups.empty()) return {};
  return Invalid(
      "this partial-update table cannot take -D or -U rows; set ignore-delete, partial-update.remove-record-on-delete "
      "or a sequence group");
}

Result<Steps> StepsOf(const Fold& fold, Fields fields, std::span<const Batch> batches, const Groups& groups,
                      const Context& context) {
  std::vector<Tracker> trackers;
  for (const SequenceGroup& group : fold.sequence_groups) {
    const auto is_there = [&](const Field& field) { return FindField(fields, field.id) != nullptr; };
    if (!std::ranges::all_of(group.sequence, is_there)) continue;
    trackers.push_back(LIMNO_TRY(Tracker::New(group, fields, batches, context)));
  }
  Steps result{PlainSteps(groups)};
  if (FindField(fields, fold.kind_id) != nullptr) {
    FollowKinds(fold, Views<Fixed<int8_t>>(ColumnsAt(batches, PositionOf(fields, fold.kind_id))), groups, trackers,
                result);
    if (!result.plain) LIMNO_TRY(CheckTakesRetractions(fold));
  } else {
    for (Tracker& tracker : trackers) {
      for (size_t i = 0; i < groups.rows.size(); ++i) tracker.Advance(groups.rows[i], result.steps[i]);
    }
  }
  for (Tracker& tracker : trackers) result.groups.push_back(tracker.Finish());
  return result;
}

}  // namespace limno

#include <algorithm>

#include "merge/functions/functions.h"
#include "model/cells.h"
#include "model/number_bytes.h"

namespace limno {
namespace {

using Picks = std::vector<RowRef>;

// For a plain timeline, in which a row takes its key's pick where `replaces(pick, row)`. Keys have unforeseeable
// numbers of rows, so the loop does not branch on where they end.
template <typename Replaces>
Picks PickWhere(const Timeline& timeline, Replaces replaces) {
  Picks picks(timeline.keys);
  size_t count = 0;
  size_t pick = 0;
  for (size_t i = 0; i < timeline.rows.size(); ++i) {
    const auto first = static_cast<size_t>(timeline.steps[i].first);
    pick += (i - pick) * (first | static_cast<size_t>(replaces(timeline.rows[pick], timeline.rows[i])));
    count += first;
    picks[count - 1] = timeline.rows[pick];
  }
  return picks;
}

// For any timeline. A null is always `kNoRow`.
template <typename Replaces>
struct Picker {
  using State = RowRef;

  static bool Has(State state) { return state.source != kNoRow.source; }

  void Clear(State& state) {
    state = kNoRow;
    begun = false;
  }

  void Load(size_t i, State& state) const { state = valid[rows[i]] ? rows[i] : kNoRow; }

  void Add(State& state, State value) {
    switch (function) {
      case Function::kFirstValue:
      case Function::kFirstNonNull:
        if (begun || (function == Function::kFirstNonNull && !Has(value))) return;
        begun = true;
        [[fallthrough]];
      case Function::kLastValue:
      case Function::kLatest:
        state = value;
        return;
      default:
        if (Has(value) && (!Has(state) || replaces(state, value))) state = value;
    }
  }

  void Retract(State& state, State value) const {
    if (function == Function::kLatest) {
      state = value;
    } else if (function == Function::kLastValue || Has(value)) {
      state = kNoRow;
    }
  }

  void Emit(State state) { picks.push_back(state); }

  Function function;
  std::span<const RowRef> rows;
  const Views<Presence>& valid;
  Replaces replaces;
  /// As in Java, it outlasts a reset of the state.
  bool begun = false;
  Picks picks;
};

// `replaces` chooses between two values that are not null.
template <typename Replaces>
Picks PickBy(const AggregateInput& input, Replaces replaces) {
  const Function function = input.aggregate.function;
  const Views<Presence> valid(input.sources);
  if (!input.timeline.plain) {
    Picker<Replaces> picker{function, input.timeline.rows, valid, replaces};
    Reduce(input.timeline, picker);
    return std::move(picker.picks);
  }
  const bool picks_nulls =
      function == Function::kFirstValue || function == Function::kLastValue || function == Function::kLatest;
  if (picks_nulls || !HasNulls(input.sources)) {
    return PickWhere(input.timeline, replaces);
  }
  return PickWhere(input.timeline, [&](RowRef pick, RowRef row) {
    return int{valid[row]} & (int{!valid[pick]} | int{replaces(pick, row)});
  });
}

template <typename T>
auto Ordered(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return OrderedBits(value);
  } else if constexpr (std::is_same_v<T, Decimal>) {
    return Int128{value};
  } else {
    return value;
  }
}

template <typename View>
Picks PickExtreme(const AggregateInput& input) {
  const Views<View> values(input.sources);
  const bool least = input.aggregate.function == Function::kMin || input.aggregate.function == Function::kBoolAnd;
  return PickBy(input, [&values, least](RowRef pick, RowRef row) {
    return (Ordered(values[pick]) < Ordered(values[row])) != least;
  });
}

Picks PicksOf(const AggregateInput& input) {
  const Function function = input.aggregate.function;
  if (function >= Function::kLastValue) {
    return PickBy(input, [](RowRef, RowRef) { return true; });
  }
  if (function >= Function::kFirstValue) return PickBy(input, [](RowRef, RowRef) { return false; });
  if (input.type.id == TypeId::kBoolean) return PickExtreme<Counts>(input);
  if (IsVariableWidth(input.type)) return PickExtreme<Strings>(input);
  return VisitNumbers(*input.sources[0], [&]<typename T>(const T*) { return PickExtreme<Fixed<T>>(input); });
}

// Partial updates leave a column null in some sources and full in others, on which `Gather` would branch for each row.
Result<Column> GatherMixed(std::span<const Column> sources, std::span<const RowRef> rows, const Context& context) {
  if (!HasNulls(sources)) return Gather(sources, rows, context);
  std::vector<Column> full;
  for (const Column& source : sources) {
    full.push_back(source->Copy());
    full.back()->buffers[0] = nullptr;
    full.back()->null_count = 0;
  }
  Column column = LIMNO_TRY(Gather(full, rows, context));
  const Views<Presence> valid(sources);
  column->buffers[0] = LIMNO_TRY(MakeBitmap(column->length, context, [&](int64_t i) { return valid[rows[i]]; }));
  column->null_count = arrow::kUnknownNullCount;
  return column;
}

}  // namespace

bool HasNulls(std::span<const Column> columns) {
  return std::ranges::any_of(columns, [](const Column& column) { return column->GetNullCount() > 0; });
}

Result<Column> GatherPicks(std::span<const Column> sources, std::span<const RowRef> picks, const DataType& type,
                           const Context& context) {
  if (!std::ranges::contains(picks, kNoRow.source, &RowRef::source)) return GatherMixed(sources, picks, context);
  std::vector<Column> with_null(std::from_range, sources);
  with_null.push_back(LIMNO_TRY(Repeat({}, type, 1, context)));
  Picks rows(std::from_range, picks);
  for (RowRef& row : rows) row.source = std::min<uint32_t>(row.source, sources.size());
  return GatherMixed(with_null, rows, context);
}

Result<Column> Pick(const AggregateInput& input) {
  return GatherPicks(input.sources, PicksOf(input), input.type, input.context);
}

}  // namespace limno

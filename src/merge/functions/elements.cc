#include "merge/functions/elements.h"

#include "merge/ranks.h"

namespace limno {
namespace {

Status RankEntries(const AggregateInput& input, Elements& elements) {
  const arrow::ArrayData& entries = *elements.lists.elements;
  elements.keys = LIMNO_TRY(Ranks(FieldOf(entries, 0), input.type.children[0].type, input.context));
  if (input.aggregate.function != Function::kMergeMapByTime) return {};
  elements.values = FieldOf(entries, 1);
  const Fields fields = input.type.children[1].type.children;
  const std::string& name = input.aggregate.time_field;
  const Field* time = name.empty() ? &fields.back() : FindField(fields, name);
  const Column times = FieldOf(*elements.values, time - fields.data());
  elements.times =
      LIMNO_TRY(Ranks(LIMNO_TRY(Masked(times, *elements.values, input.context)), time->type, input.context));
  return {};
}

Status RankNestedRows(const AggregateInput& input, Elements& elements) {
  const Aggregate& aggregate = input.aggregate;
  const arrow::ArrayData& rows = *elements.values;
  const Fields fields = input.type.children[0].type.children;
  elements.keys = LIMNO_TRY(RanksBy(aggregate.nested_key, rows, fields, input.context));
  if (aggregate.function == Function::kNestedUpdate && !aggregate.nested_sequence.empty()) {
    elements.times = LIMNO_TRY(RanksBy(aggregate.nested_sequence, rows, fields, input.context));
  }
  elements.null_key.resize(rows.length);
  for (const std::string& name : aggregate.nested_key) {
    const Column part = FieldOf(rows, FindField(fields, name) - fields.data());
    const Validity valid(*part);
    for (int64_t row = 0; !valid.all() && row < rows.length; ++row) {
      if (!valid[row]) elements.null_key[row] = true;
    }
  }
  return {};
}

}  // namespace

Result<Elements> Elements::Of(const AggregateInput& input) {
  Elements elements{LIMNO_TRY(Gather(input.sources, input.timeline.rows, input.context))};
  elements.lists = LIMNO_TRY(Flatten(elements.collections, input.context));
  elements.values = elements.lists.elements;
  const Aggregate& aggregate = input.aggregate;
  if (input.type.id == TypeId::kMap) {
    LIMNO_TRY(RankEntries(input, elements));
  } else if (aggregate.function != Function::kCollect && !aggregate.nested_key.empty()) {
    LIMNO_TRY(RankNestedRows(input, elements));
  } else if (aggregate.distinct || !input.timeline.plain) {
    elements.keys = LIMNO_TRY(Ranks(elements.values, input.type.children[0].type, input.context));
  }
  return elements;
}

}  // namespace limno

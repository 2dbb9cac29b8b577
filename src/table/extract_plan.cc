#include "table/extract_plan.h"

#include <algorithm>
#include <utility>

#include "base/try.h"
#include "table/reader.h"

namespace limno {
namespace {

// Where a key's rows are combined, no one file knows which variant the result has.
bool Combines(const Section& section) {
  return section.rule && section.rule->fold && (section.runs.size() > 1 || section.rule->kind);
}

}  // namespace

ReadPlan PlanExtracts(ReadPlan sources, const std::shared_ptr<const Extracts>& extracts, Schema fields,
                      Predicate filter, const Schema& needed, const Context& context) {
  const bool tests_extracts = std::ranges::any_of(TestedFields(filter), Extracts::HasId);
  const bool in_one_stream = sources.ordered && std::ranges::any_of(sources.sections, Combines);
  std::vector<Section> sections = std::exchange(sources.sections, {});
  ReadPlan plan = sources;
  plan.fields = std::move(fields);
  plan.filter = std::move(filter);
  plan.filter_fields = needed;
  plan.batches.clear();
  plan.streams.clear();
  for (Section& section : sections) {
    if (in_one_stream || Combines(section)) {
      sources.sections.push_back(std::move(section));
      continue;
    }
    for (SortedRun& run : section.runs) {
      for (Segment& segment : run) {
        segment.extracts = extracts;
        segment.passes_filter &= !tests_extracts;
      }
    }
    plan.sections.push_back(std::move(section));
  }
  if (sources.sections.empty() && sources.batches.empty() && sources.streams.empty()) return plan;
  if (!plan.sections.empty()) plan.sharers = sources.sharers *= 2;
  plan.streams.emplace_back(
      [extracts, needed, context, next = ReadLazily(std::move(sources), context)]() -> Result<std::optional<Batch>> {
        const std::optional<Batch> batch = LIMNO_TRY(next());
        if (!batch) return std::nullopt;
        return LIMNO_TRY(extracts->Compute(needed, *batch, context));
      });
  return plan;
}

}  // namespace limno

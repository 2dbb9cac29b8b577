#include "table/fold_job.h"

#include "merge/fold.h"
#include "table/gathered_rows.h"

namespace limno {
namespace {

Schema TestedBy(const ReadPlan& plan) {
  Schema fields;
  for (const int32_t id : TestedFields(plan.filter)) fields.push_back(*FindField(plan.filter_fields, id));
  return fields;
}

class FoldJob final : public Job {
 public:
  FoldJob(std::shared_ptr<const ReadState> state, std::shared_ptr<const Section> section, KeyRange range)
      : state_(std::move(state)), section_(std::move(section)), rule_(*section_->rule), range_(std::move(range)) {}

  Result<Step> Advance() override {
    const ReadPlan& plan = state_->plan;
    std::vector<const Versions*> sources;
    sources.reserve(range_.versions.size());
    for (const Versions& versions : range_.versions) sources.push_back(&versions);
    groups_ = GroupRows(rule_, sources, AllRows(range_.batches), range_.settled);
    if (rule_.kind && plan.retractions == Retractions::kApply) LIMNO_TRY(Narrow(IsAdd(*rule_.kind), {*rule_.kind}));
    if (!plan.filter.KeepsAll()) LIMNO_TRY(Narrow(plan.filter, TestedBy(plan)));
    return Step{.batch = LIMNO_TRY(Folded(plan.fields)), .last = true};
  }

 private:
  Result<Batch> Folded(Fields wanted) const {
    return rule_.fold->Apply(*range_.fields, range_.batches, groups_, wanted, state_->context);
  }

  // Other columns are then folded only for the keys that are kept.
  Status Narrow(const Predicate& filter, const Schema& tested) {
    if (groups_.size() == 0) return {};
    groups_.Keep(LIMNO_TRY(Evaluate(filter, tested, LIMNO_TRY(Folded(tested)), state_->context)));
    return {};
  }

  std::shared_ptr<const ReadState> state_;
  std::shared_ptr<const Section> section_;
  const MergeRule& rule_;
  KeyRange range_;
  Groups groups_;
};

}  // namespace

Schema MergeInputs(const ReadPlan& plan, const MergeRule& rule) {
  const Schema wanted = UnionOf(plan.fields, TestedBy(plan));
  return UnionOf(rule.Inputs(), rule.fold ? rule.fold->Inputs(wanted, rule.kind.has_value()) : wanted);
}

void FoldEvenOneRun(Section& section) {
  if (section.rule && section.rule->fold && section.runs.size() == 1) section.runs.emplace_back();
}

std::unique_ptr<Job> NewFoldJob(std::shared_ptr<const ReadState> state, std::shared_ptr<const Section> section,
                                KeyRange range) {
  return std::make_unique<FoldJob>(std::move(state), std::move(section), std::move(range));
}

}  // namespace limno

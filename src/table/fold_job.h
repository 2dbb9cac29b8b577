#pragma once

#include "table/key_merge.h"
#include "table/read_jobs.h"

namespace limno {

/// The columns that a plan needs of the rows of a section, the rule's inputs first.
Schema MergeInputs(const ReadPlan& plan, const MergeRule& rule);

/// A read takes the rows of a lone run as they are. This adds an empty run, so that the section's fold applies.
void FoldEvenOneRun(Section& section);

/// Folds one key range of a section, and applies the plan's filter to the result.
std::unique_ptr<Job> NewFoldJob(std::shared_ptr<const ReadState> state, std::shared_ptr<const Section> section,
                                KeyRange range);

}  // namespace limno

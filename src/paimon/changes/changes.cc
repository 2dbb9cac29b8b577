#include "paimon/changes/changes.h"

#include <algorithm>
#include <chrono>

#include "base/try.h"
#include "paimon/changes/planner.h"
#include "paimon/changes/split_rows.h"
#include "paimon/features.h"
#include "paimon/metadata/holds.h"
#include "table/row_kinds.h"

namespace limno::paimon {
namespace {

// The snapshot that a scan of changes starts after.
struct Start {
  /// 0 is before the first.
  int64_t id = 0;
  std::optional<Snapshot> tagged;
};

Result<int64_t> LastCommitBy(const Store& store, int64_t millis) {
  std::vector<int64_t> ids = LIMNO_TRY(store.SnapshotIds());
  ids.append_range(LIMNO_TRY(ChangelogIds(store)));
  std::ranges::sort(ids);
  size_t low = 0;
  for (size_t high = ids.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    const std::optional<Snapshot> commit = LIMNO_TRY(FindCommit(store, ids[middle]));
    if (!commit) return Gap(store, ids[middle]);
    if (commit->time_millis > millis) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (low > 0) return ids[low - 1];
  if (ids.empty() || ids.front() == 1) return 0;
  return Fail(ErrorKind::kNotFound, "the snapshots of {} before {} have expired, and may be later than {:%F %T} UTC",
              store.root(), ids.front(), std::chrono::sys_time(std::chrono::milliseconds(millis)));
}

Result<Start> FindStart(const Store& last, const ScanOptions& options) {
  if (options.since_snapshot.has_value() + options.since_tag.has_value() + options.since_millis.has_value() > 1) {
    return Invalid("a scan starts after only one of a snapshot, a tag and a time");
  }
  Start start{options.since_snapshot.value_or(0)};
  if (options.since_millis) start.id = LIMNO_TRY(LastCommitBy(last, *options.since_millis));
  if (options.since_tag) {
    start.tagged = *LIMNO_TRY(last.Travel({.tag = options.since_tag})).snapshot();
    start.id = start.tagged->id;
  }
  if (start.id < 0 || start.id > (last.snapshot() == nullptr ? 0 : last.snapshot()->id)) {
    return Fail(ErrorKind::kNotFound, "snapshot {} is not in the kept history of the snapshot that is read", start.id);
  }
  return start;
}

// Whether the two ends are compared, in place of reading the commits between them.
Result<bool> ComparesEnds(const Store& last, const Start& start, const ScanOptions& options,
                          const ChangeOptions& settings) {
  if (!options.since_tag || !options.tag || settings.tags_as_snapshots) return settings.mode == IncrementalMode::kDiff;
  // Without a key, files are all that can be compared, and compaction changes them. So commits are the better source.
  return last.schema().keyed() || !LIMNO_TRY(FindCommit(last, start.id + 1));
}

Status AddDifference(const Store& last, const Start& start, bool with_kinds, ChangePlanner& planner) {
  std::optional<Snapshot> before = start.tagged;
  if (!before && start.id > 0) before = *LIMNO_TRY(last.Travel({.snapshot = start.id})).snapshot();
  LIMNO_TRY(planner.AddDifference(before, *last.snapshot()));
  if (with_kinds || last.schema().keyed() || !planner.removes_files()) return {};
  return Invalid(
      "files of {} were rewritten or deleted after snapshot {}, so its new rows cannot be told from the old; read the "
      "table's changes instead",
      last.root(), start.id);
}

Status AddCommits(const Store& last, const Start& start, bool with_kinds, IncrementalMode mode,
                  ChangePlanner& planner) {
  for (int64_t id = start.id + 1; id <= last.snapshot()->id; ++id) {
    LIMNO_TRY(last.context().CheckCancelled());
    const std::optional<Snapshot> commit = LIMNO_TRY(FindCommit(last, id));
    if (!commit) {
      Error gap = Gap(last, id);
      gap.message += start.tagged ? "; end at a tag to read the difference" : "; start after a later one";
      return gap;
    }
    if (commit->kind != "OVERWRITE" || (commit->changelog_list && mode != IncrementalMode::kDelta)) {
      LIMNO_TRY(planner.AddCommit(*commit, mode));
    } else if (with_kinds) {
      LIMNO_TRY(planner.AddOverwrite(*commit));
    } else {
      return Invalid("snapshot {} did more than append (OVERWRITE); read the table's changes instead", id);
    }
  }
  return {};
}

}  // namespace

Result<ScanPlan> EmptyChangePlan(const Store& last, const ScanOptions& options) {
  LIMNO_TRY(CheckReadable(last.schema()));
  ScanPlan plan{.options = options, .table_schema = last.schema().fields};
  if (last.snapshot() != nullptr) plan.snapshot_id = last.snapshot()->id;
  // The changes of a key mean something only in their order.
  plan.options.ordered = true;
  if (!options.changes) return plan;
  for (const Field& field : {RowKindField(), CommitField()}) {
    if (FindField(plan.table_schema, field.name) != nullptr) {
      return Unsupported("{} has a column \"{}\", which a scan of changes would add", last.root(), field.name);
    }
    plan.table_schema.push_back(field);
  }
  return plan;
}

Result<Splits> SplitChanges(const Store& last, const ScanOptions& options, const Predicate& filter) {
  const ChangeOptions settings = LIMNO_TRY(ChangeOptionsOf(last.schema()));
  const Start start = LIMNO_TRY(FindStart(last, options));
  if (last.snapshot() == nullptr) return Splits{};
  ChangePlanner planner(last, filter);
  LIMNO_TRY(LIMNO_TRY(ComparesEnds(last, start, options, settings))
                ? AddDifference(last, start, options.changes, planner)
                : AddCommits(last, start, options.changes, settings.mode, planner));
  return planner.Finish();
}

Result<ScanPlan> PlanChanges(const Store& latest, const ScanOptions& options) {
  const Store last = LIMNO_TRY(latest.Travel(options));
  ScanPlan plan = LIMNO_TRY(EmptyChangePlan(last, options));
  plan.splits = LIMNO_TRY(SplitChanges(last, options, LIMNO_TRY(Bind(options.filter, plan.table_schema))));
  return plan;
}

Status AddChangeSplit(const DataSplit& split, ReadPlan& plan) {
  AddSplitRows(LIMNO_TRY(ReadSplitRows(split, plan.filter, plan)), split.place->store, plan);
  return {};
}

}  // namespace limno::paimon

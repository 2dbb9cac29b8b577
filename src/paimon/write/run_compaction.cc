#include <algorithm>
#include <deque>
#include <ranges>

#include "base/tasks.h"
#include "paimon/read/sections.h"
#include "paimon/write/compaction.h"
#include "paimon/write/data_files.h"
#include "paimon/write/lift.h"
#include "table/digest.h"
#include "table/reader.h"
#include "table/write_buffer.h"

namespace limno::paimon {
namespace {

// Files that are written again together, or one that only changes its level.
struct Merge {
  const Compaction* compaction;
  const DeletionVectors* vectors;
  Files inputs;
  bool moves = false;
  Files outputs;
  Files changelog;
  Marks marks;
};

// An append table's files store no sequence numbers: their ranges only keep them in order.
void InheritSequences(Merge& merge) {
  int64_t next = merge.inputs.front()->file.min_sequence;
  const int64_t last = merge.inputs.back()->file.max_sequence;
  for (File& output : merge.outputs) {
    output = Edited(output, [&](ManifestEntry& entry) {
      entry.file.min_sequence = std::min(next, last);
      next += entry.file.rows;
      entry.file.max_sequence = &output == &merge.outputs.back() ? last : std::min(next - 1, last);
    });
  }
}

Status WriteOutputs(const Store& store, ReadPlan plan, Merge& merge, const RewriteSettings& settings,
                    NewFiles& new_files) {
  const Compaction& compaction = *merge.compaction;
  const Placement placement{.partition = compaction.partition,
                            .bucket = compaction.bucket,
                            .total_buckets = merge.inputs[0]->total_buckets,
                            .level = compaction.level,
                            .compacted = true};
  RollingWriter writer(LIMNO_TRY(LayoutOf(store, placement, BlockBytes(plan.sharers, store.context()))), new_files,
                       store.context());
  ReadPlan check{.fields = plan.fields, .sharers = plan.sharers};
  Digest digest;
  const RowSink see = [&](const RowSource& rows) -> Status {
    settings.count_rows(rows.rows());
    return settings.verify ? digest.Add(rows, check.fields.size()) : Status{};
  };
  if (compaction.clustering.columns.empty()) {
    const auto write = [&](const RowSource& rows) -> Status {
      LIMNO_TRY(see(rows));
      return writer.Write(rows);
    };
    LIMNO_TRY(ReadInto(std::move(plan), write, store.context()));
    LIMNO_TRY(writer.Finish());
  } else {
    LIMNO_TRY(WriteClustered(std::move(plan), compaction.clustering, see, writer, store.context()));
  }
  merge.outputs = LIMNO_TRY(EntriesOf(store, placement, writer.files()));
  if (!store.schema().keyed()) InheritSequences(merge);
  if (!settings.verify) return {};
  SectionBuilder outputs(store, check);
  for (const File& file : merge.outputs) check.Add(LIMNO_TRY(outputs.SegmentOf(*compaction.partition, *file)));
  return Verify(std::move(check), digest, store.context());
}

Status RunMerge(const Store& store, Merge& merge, int sharers, const RewriteSettings& settings, NewFiles& new_files) {
  const Lift lift = LIMNO_TRY(Lift::LookUp(store, *merge.compaction, *merge.vectors, merge.inputs, sharers));
  merge.marks = lift.Replaced();
  merge.changelog = LIMNO_TRY(lift.WriteChangelog(new_files));
  if (!merge.moves) return WriteOutputs(store, LIMNO_TRY(lift.Output()), merge, settings, new_files);
  merge.outputs = {Edited(merge.inputs[0], [&](ManifestEntry& entry) { entry.file.level = merge.compaction->level; })};
  return {};
}

Result<Rewrite> RewriteOf(const Store& store, const Compaction& compaction, std::span<const Merge> merges,
                          NewFiles& new_files) {
  Rewrite rewrite{.partition = compaction.partition->row};
  Marks marks;
  for (const Merge& merge : merges) {
    rewrite.before.append_range(merge.inputs);
    rewrite.after.append_range(merge.outputs);
    rewrite.changelog.append_range(merge.changelog);
    AddMarks(marks, merge.marks);
  }
  if (store.schema().keyed()) {
    rewrite.files_seen.emplace();
    for (const File& entry : compaction.partition->buckets.at(compaction.bucket)) {
      rewrite.files_seen->insert(entry->file.name);
    }
  }
  LIMNO_TRY(RewriteVectors(store, *compaction.partition, compaction.bucket, std::move(marks), rewrite, new_files));
  return rewrite;
}

}  // namespace

Result<std::vector<Rewrite>> RunCompactions(const Store& store, std::span<const Compaction> compactions,
                                            const RewriteSettings& settings, NewFiles& new_files) {
  std::deque<DeletionVectors> vectors;
  std::vector<Merge> merges;
  int busy = 0;
  for (const Compaction& compaction : compactions) {
    vectors.push_back(LIMNO_TRY(VectorsOf(store, *compaction.partition, compaction.bucket)));
    for (const std::vector<Overlap>& groups : compaction.merges) {
      Merge& merge = merges.emplace_back(&compaction, &vectors.back());
      for (const Overlap& group : groups) merge.inputs.append_range(Flatten(group));
      ++busy;
    }
    for (const File& file : compaction.moves) {
      merges.emplace_back(&compaction, &vectors.back(), Files{file}, true);
      busy += static_cast<int>(file->file.level < compaction.settled_level);
    }
  }
  const int width = std::max(ConcurrentWrites(busy, store.context()) / settings.sharers, 1);
  const auto run = [&](size_t i) { return RunMerge(store, merges[i], width * settings.sharers, settings, new_files); };
  LIMNO_TRY(ParallelFor(store.context(), merges.size(), run, width));

  std::vector<Rewrite> rewrites;
  for (const Compaction& compaction : compactions) {
    rewrites.push_back(LIMNO_TRY(RewriteOf(
        store, compaction, std::ranges::equal_range(merges, &compaction, {}, &Merge::compaction), new_files)));
  }
  return rewrites;
}

WrittenBuckets BucketsOf(std::span<const Increment> increments) {
  WrittenBuckets buckets;
  for (const Increment& increment : increments) {
    for (const File& file : increment.files) buckets[increment.partition].insert(file->bucket);
  }
  return buckets;
}

Result<std::vector<Rewrite>> CompactWritten(SnapshotFiles& files, const WrittenBuckets& buckets, bool settles,
                                            NewFiles& new_files) {
  std::vector<Compaction> compactions;
  for (const auto& [row, numbers] : buckets) {
    const Partition* partition = LIMNO_TRY(files.Find(row));
    for (const int32_t bucket : numbers) {
      if (!partition->buckets.contains(bucket)) continue;
      std::optional<Compaction> compaction = LIMNO_TRY(PlanCompaction(files.store(), *partition, bucket, settles));
      if (!compaction) continue;
      compaction->writes_changelog &= !settles;
      compactions.push_back(*std::move(compaction));
    }
  }
  return RunCompactions(files.store(), compactions, {}, new_files);
}

}  // namespace limno::paimon

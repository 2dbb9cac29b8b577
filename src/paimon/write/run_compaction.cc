#include <algorithm>
#include <ranges>

#include "base/tasks.h"
#include "paimon/read/sections.h"
#include "paimon/write/compaction.h"
#include "paimon/write/data_files.h"
#include "table/digest.h"
#include "table/reader.h"
#include "table/write_buffer.h"

namespace limno::paimon {
namespace {

struct Merge {
  const Compaction* compaction;
  const std::vector<Overlap>* groups;
  Files inputs;
  Files outputs;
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

Status RunMerge(const Store& store, Merge& merge, int sharers, const RewriteSettings& settings, NewFiles& new_files) {
  const Compaction& compaction = *merge.compaction;
  ReadPlan plan{.fields = RowFields(store.schema(), true),
                .retractions = compaction.drops_retractions ? Retractions::kApply : Retractions::kKeep,
                .ordered = true,
                .sharers = sharers};
  SectionBuilder builder(store, plan);
  for (const Overlap& group : *merge.groups) LIMNO_TRY(builder.Add(*compaction.partition, group));

  const Placement placement{.partition = compaction.partition,
                            .bucket = compaction.bucket,
                            .total_buckets = merge.inputs[0]->total_buckets,
                            .level = compaction.level,
                            .compacted = true};
  RollingWriter writer(LIMNO_TRY(LayoutOf(store, placement, BlockBytes(sharers, store.context()))), new_files,
                       store.context());
  ReadPlan check{.fields = plan.fields, .retractions = Retractions::kKeep, .sharers = sharers};
  Digest digest;
  const auto write = [&](const RowSource& rows) -> Status {
    settings.count_rows(rows.rows());
    if (settings.verify) LIMNO_TRY(digest.Add(rows, check.fields.size()));
    return writer.Write(rows);
  };
  LIMNO_TRY(ReadInto(std::move(plan), write, store.context()));
  LIMNO_TRY(writer.Finish());
  merge.outputs = LIMNO_TRY(EntriesOf(store, placement, writer.files()));
  if (!store.schema().keyed()) InheritSequences(merge);
  if (!settings.verify) return {};
  SectionBuilder outputs(store, check);
  for (const File& file : merge.outputs) LIMNO_TRY(outputs.Add(*compaction.partition, {{file}}));
  return Verify(std::move(check), digest, store.context());
}

Rewrite RewriteOf(const Compaction& compaction, std::span<const Merge> merges) {
  Rewrite rewrite{.partition = compaction.partition->row, .before = compaction.moves};
  for (const File& file : compaction.moves) {
    rewrite.after.push_back(Edited(file, [&](ManifestEntry& entry) { entry.file.level = compaction.level; }));
  }
  for (const Merge& merge : merges) {
    rewrite.before.append_range(merge.inputs);
    rewrite.after.append_range(merge.outputs);
  }
  if (compaction.drops_retractions &&
      std::ranges::any_of(rewrite.before, &DataFile::may_retract, &ManifestEntry::file)) {
    rewrite.files_seen.emplace();
    for (const File& entry : compaction.partition->buckets.at(compaction.bucket)) {
      rewrite.files_seen->insert(entry->file.name);
    }
  }
  return rewrite;
}

}  // namespace

Result<std::vector<Rewrite>> RunCompactions(const Store& store, std::span<const Compaction> compactions,
                                            const RewriteSettings& settings, NewFiles& new_files) {
  std::vector<Merge> merges;
  for (const Compaction& compaction : compactions) {
    if (!LIMNO_TRY(DeletionVectorsOf(store, *compaction.partition)).empty()) {
      return Unsupported("Limno cannot compact {}, which has deletion vectors", compaction.partition->directory);
    }
    for (const std::vector<Overlap>& groups : compaction.merges) {
      Merge& merge = merges.emplace_back(&compaction, &groups);
      for (const Overlap& group : groups) merge.inputs.append_range(Flatten(group));
    }
  }
  const int width = std::max(ConcurrentWrites(merges.size(), store.context()) / settings.sharers, 1);
  const auto run = [&](size_t i) { return RunMerge(store, merges[i], width * settings.sharers, settings, new_files); };
  LIMNO_TRY(ParallelFor(store.context(), merges.size(), run, width));

  std::vector<Rewrite> rewrites;
  for (const Compaction& compaction : compactions) {
    rewrites.push_back(RewriteOf(compaction, std::ranges::equal_range(merges, &compaction, {}, &Merge::compaction)));
  }
  return rewrites;
}

}  // namespace limno::paimon

#include <algorithm>
#include <mutex>
#include <ranges>

#include "base/tasks.h"
#include "paimon/read/sections.h"
#include "paimon/write/compaction.h"
#include "paimon/write/data_files.h"
#include "table/reader.h"
#include "table/write_buffer.h"

namespace limno::paimon {
namespace {

struct Merge {
  const Compaction* compaction;
  const std::vector<Overlap>* groups;
  Files inputs;
  int64_t rows = 0;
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

Status RunMerge(const Store& store, Merge& merge, int sharers, const std::function<void(int64_t)>& count_rows,
                NewFiles& new_files) {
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
  FileLayout layout = LayoutOf(store, placement);
  layout.options.block_bytes = std::min(layout.options.block_bytes, BlockBytes(sharers, store.context()));
  RollingWriter writer(std::move(layout), new_files, store.context());
  int64_t uncounted = merge.rows;
  const auto write = [&](const RowSource& rows) {
    count_rows(rows.rows());
    uncounted -= rows.rows();
    return writer.Write(rows);
  };
  LIMNO_TRY(ReadInto(std::move(plan), write, store.context()));
  merge.outputs = LIMNO_TRY(EntriesOf(store, placement, LIMNO_TRY(writer.Finish())));
  if (!store.schema().keyed()) InheritSequences(merge);
  count_rows(uncounted);
  return {};
}

Rewrite RewriteOf(const Compaction& compaction, std::span<const Merge> merges) {
  Rewrite rewrite{.before = compaction.moves};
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
                                            const std::function<void(int64_t done, int64_t total)>& progress,
                                            NewFiles& new_files) {
  std::vector<Merge> merges;
  int64_t total = 0;
  for (const Compaction& compaction : compactions) {
    if (!LIMNO_TRY(DeletionVectorsOf(store, *compaction.partition)).empty()) {
      return Unsupported("Limno cannot compact {}, which has deletion vectors", compaction.partition->directory);
    }
    for (const std::vector<Overlap>& groups : compaction.merges) {
      Merge& merge = merges.emplace_back(&compaction, &groups);
      for (const Overlap& group : groups) merge.inputs.append_range(Flatten(group));
      for (const File& entry : merge.inputs) merge.rows += entry->file.rows;
      total += merge.rows;
    }
  }
  std::mutex mutex;
  int64_t done = 0;
  const auto count_rows = [&](int64_t rows) {
    const std::lock_guard lock(mutex);
    if (progress) progress(done += rows, total);
  };
  const int width = ConcurrentWrites(merges.size(), store.context());
  const auto run = [&](size_t i) { return RunMerge(store, merges[i], width, count_rows, new_files); };
  LIMNO_TRY(ParallelFor(store.context(), merges.size(), run, width));

  std::vector<Rewrite> rewrites;
  for (const Compaction& compaction : compactions) {
    rewrites.push_back(RewriteOf(compaction, std::ranges::equal_range(merges, &compaction, {}, &Merge::compaction)));
  }
  return rewrites;
}

}  // namespace limno::paimon

#include "paimon/rewriter.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/try.h"
#include "model/value_text.h"
#include "paimon/buckets/buckets.h"
#include "paimon/features.h"
#include "paimon/metadata/paths.h"
#include "paimon/write/commit.h"
#include "paimon/write/compaction.h"
#include "paimon/write/streaming_writers.h"

namespace limno::paimon {
namespace {

struct Output final : RewriteOutput {
  Rewrite rewrite;
};

std::string GroupId(const Partition& partition, int32_t bucket) {
  return std::format("{}/{}", FormatValue(partition.row, {.id = TypeId::kVarBinary}), bucket);
}

Files MergedFiles(const Compaction& compaction) {
  Files files;
  for (const Overlap& group : compaction.merges | std::views::join) files.append_range(Flatten(group));
  return files;
}

RewriteTask TaskOf(const Compaction& compaction, std::string kind, std::string reason) {
  Files files = MergedFiles(compaction);
  files.append_range(compaction.moves);
  RewriteTask task{
      {.kind = std::move(kind), .reason = std::move(reason), .files = std::ssize(files), .bytes = TotalBytes(files)}};
  for (const File& entry : files) task.rows += entry->file.rows;
  return task;
}

class BucketRewriter final : public Rewriter {
 public:
  explicit BucketRewriter(SnapshotFiles files) : files_(std::move(files)), store_(files_.store()) {}

  Status Load() {
    partitions_ = LIMNO_TRY(files_.Select({}));
    for (const Partition* partition : partitions_) {
      for (const int32_t bucket : partition->buckets | std::views::keys)
        buckets_[GroupId(*partition, bucket)] = {partition, bucket};
    }
    return {};
  }

  Result<Survey> Look() override {
    Survey survey{.snapshot_id = store_.snapshot() == nullptr ? 0 : store_.snapshot()->id};
    for (const Partition* partition : partitions_) {
      for (const int32_t bucket : partition->buckets | std::views::keys)
        survey.groups.push_back(LIMNO_TRY(GroupOf(*partition, bucket)));
    }
    return survey;
  }

  Status CheckWritable() const override { return paimon::CheckWritable(store_.schema()); }

  Result<std::unique_ptr<RewriteOutput>> Run(const RewriteTask& task, const RewriteSettings& settings,
                                             NewFiles& new_files) const override {
    const auto found = buckets_.find(task.group);
    if (found == buckets_.end()) return Invalid("a task names {}, which its snapshot lacks", task.place);
    const auto [partition, bucket] = found->second;
    auto output = std::make_unique<Output>();
    output->rewrite = LIMNO_TRY(bucket == kPostponedBucket ? PlacePostponed(store_, *partition, new_files)
                                                           : Compact(task, *partition, bucket, settings, new_files));
    output->files = std::ssize(output->rewrite.after);
    output->bytes = TotalBytes(output->rewrite.after);
    return output;
  }

  Result<LandedRewrites> Commit(std::span<const std::unique_ptr<RewriteOutput>> outputs,
                                NewFiles& new_files) const override {
    std::vector<Rewrite> rewrites;
    for (const auto& output : outputs) rewrites.push_back(dynamic_cast<const Output&>(*output).rewrite);
    // Java replaces a bucket's deletion vectors from memory, which would undo those of a compaction.
    if (const Options& options = store_.schema().options; options.deletion_vectors && !options.write_only) {
      std::vector<Increment> touched;
      touched.reserve(rewrites.size());
      for (const Rewrite& rewrite : rewrites) touched.emplace_back(rewrite.partition, rewrite.before);
      LIMNO_TRY(CheckNoStreamingWriter(store_, touched));
    }
    return CommitRewrites(store_.address(), rewrites, {.kind = "COMPACT"}, new_files);
  }

 private:
  Result<Rewrite> Compact(const RewriteTask& task, const Partition& partition, int32_t bucket,
                          const RewriteSettings& settings, NewFiles& new_files) const {
    const std::optional<Compaction> compaction =
        task.cluster_by.empty()
            ? LIMNO_TRY(PlanCompaction(store_, partition, bucket, task.kind == "full"))
            : LIMNO_TRY(PlanClustering(store_.schema(), partition, bucket, {task.cluster_by, task.curve}));
    if (!compaction) return Invalid("a task names {}, which needs no compaction", task.place);
    return LIMNO_TRY(RunCompactions(store_, {&*compaction, 1}, settings, new_files))[0];
  }

  Result<FileGroup> GroupOf(const Partition& partition, int32_t bucket) const {
    const TableSchema& schema = store_.schema();
    FileGroup group{GroupId(partition, bucket),
                    BucketDirectory(partition.directory, bucket).substr(store_.root().size() + 1)};
    const Files& files = partition.buckets.at(bucket);
    for (const File& entry : files) group.files.push_back({entry->file.name, entry->file.bytes, entry->file.rows});
    if (bucket == kPostponedBucket) {
      group.untidy_files = std::ssize(files);
      group.due = group.full = TaskOf({.moves = files}, "minor", Counted(std::ssize(files), "postponed file"));
      group.due->prepares = group.full->prepares = true;
      return group;
    }
    const auto full = LIMNO_TRY(PlanCompaction(store_, partition, bucket, true));
    if (!full) return group;
    group.untidy_files = std::ssize(MergedFiles(*full));
    const std::string reason = schema.keyed() ? Counted(std::ssize(LevelRuns(files)), "sorted run")
                                              : Counted(group.untidy_files, "small file");
    group.full = TaskOf(*full, "full", reason);
    if (const auto due = LIMNO_TRY(PlanCompaction(store_, partition, bucket, false))) {
      group.due = TaskOf(*due, due->level >= full->level && schema.keyed() ? "major" : "minor", reason);
    }
    return group;
  }

  SnapshotFiles files_;
  const Store& store_;
  std::vector<const Partition*> partitions_;
  std::map<std::string, std::pair<const Partition*, int32_t>> buckets_;
};

}  // namespace

Result<TableInfo> Inspect(const Store& store) {
  TableInfo info;
  if (store.snapshot() != nullptr) info.snapshot = store.snapshot()->info();
  SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    ++info.partitions;
    info.delete_files += std::ranges::count_if(partition->indexes, [](const IndexEntry& index) {
      return index.deletion_ranges && !index.deletion_ranges->empty();
    });
    for (const Files& bucket : partition->buckets | std::views::values) {
      ++info.buckets;
      info.data_files += std::ssize(bucket);
      info.bytes += TotalBytes(bucket);
      if (store.schema().keyed()) info.sorted_runs = std::max(info.sorted_runs, std::ssize(LevelRuns(bucket)));
    }
  }
  return info;
}

Result<std::unique_ptr<Rewriter>> NewRewriter(const Store& store) {
  auto rewriter = std::make_unique<BucketRewriter>(LIMNO_TRY(SnapshotFiles::Load(store)));
  LIMNO_TRY(rewriter->Load());
  return rewriter;
}

}  // namespace limno::paimon

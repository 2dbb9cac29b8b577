#include "paimon/option_list.h"

#include <array>

#include "paimon/buckets/bucket_options.h"
#include "paimon/changes/options.h"
#include "paimon/features.h"
#include "paimon/life/options.h"
#include "paimon/read/merge_engine.h"
#include "paimon/shredding.h"
#include "paimon/write/file_options.h"
#include "paimon/write/lift.h"

namespace limno::paimon {
namespace {

// Those whose keys name columns, and so have no `OptionSpec`.
constexpr auto kOfColumns = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"fields.<columns>.sequence-group", "With partial-update: columns that change only when these have not fallen."},
    {"fields.<column>.stats-mode", "As metadata.stats-mode, for one column."},
    {"file-index.<type>.<column>.*", "The items, fpp, version, index-block-size or chunk-size of one index."},
});

// Settings of Java's own buffers, caches, scheduling and connectors; and those of features that a refused option turns
// on.
constexpr auto kHarmlessKeys = std::to_array<std::string_view>({"async-file-write",
                                                                "auto-create",
                                                                "blob*",
                                                                "bucket-append-ordered",
                                                                "cache-page-size",
                                                                "chain-table.*",
                                                                "clustering.history-partition.*",
                                                                "clustering.incremental*",
                                                                "commit.callback.*",
                                                                "commit.discard-duplicate-files",
                                                                "commit.force-compact",
                                                                "commit.force-create-snapshot",
                                                                "commit.last-safe-snapshot",
                                                                "commit.strict-mode.*",
                                                                "commit.timeout",
                                                                "commit.user-prefix",
                                                                "compaction.file-num-limit",
                                                                "compaction.force-*",
                                                                "compaction.incremental-size-threshold",
                                                                "compaction.max.file-num",
                                                                "compaction.offpeak*",
                                                                "compaction.optimization-interval",
                                                                "compaction.skip-expired-partitions",
                                                                "compaction.total-size-threshold",
                                                                "consumer-id",
                                                                "consumer.mode",
                                                                "continuous-compaction.*",
                                                                "continuous.discovery-interval",
                                                                "cross-partition-upsert.*",
                                                                "data-evolution.*",
                                                                "data-file.external-paths.weights",
                                                                "data-file.thin-mode",
                                                                "deletion-vector.index-file.target-size",
                                                                "deletion-vectors.modifiable",
                                                                "file-operation.thread-num",
                                                                "file-reader-async-threshold",
                                                                "format-table.*",
                                                                "full-text-index.*",
                                                                "global-index.*",
                                                                "key-value.sequence_number.enabled",
                                                                "local-kv-db.*",
                                                                "local-merge-buffer-size",
                                                                "local-sort.*",
                                                                "lookup-compact*",
                                                                "lookup-wait",
                                                                "lookup.*",
                                                                "manifest-sort.*",
                                                                "manifest.delete-file-drop-stats",
                                                                "manifest.full-compaction-threshold-size",
                                                                "manifest.merge-optimize.enabled",
                                                                "manifest.merge.skip-on-write-only",
                                                                "manifest.sidecar.enabled",
                                                                "materialized-table.*",
                                                                "metadata.iceberg.*",
                                                                "metastore.tag-to-partition.preview",
                                                                "num-sorted-run.stop-trigger",
                                                                "overwrite-upgrade",
                                                                "page-size",
                                                                "parquet.enable.dictionary",
                                                                "partition.end-input-to-done",
                                                                "partition.expiration-batch-size",
                                                                "partition.idle-time*",
                                                                "partition.mark-done-action*",
                                                                "partition.sink-strategy",
                                                                "partition.timestamp-format.strict",
                                                                "path",
                                                                "postpone.batch-write-fixed-bucket.rescale-load-factor",
                                                                "read.batch-size",
                                                                "row-tracking.*",
                                                                "scalar-index.*",
                                                                "scan.bounded.watermark",
                                                                "scan.fallback-branch.read-fail-fast",
                                                                "scan.fallback-delta-branch",
                                                                "scan.fallback-snapshot-branch",
                                                                "scan.ignore-*",
                                                                "scan.manifest.parallelism",
                                                                "scan.max-splits-per-task",
                                                                "scan.mode",
                                                                "scan.plan-*",
                                                                "scan.remove-normalize",
                                                                "snapshot.expire.execution-mode",
                                                                "snapshot.ignore-empty-commit",
                                                                "snapshot.watermark-idle-timeout",
                                                                "sort-compaction.*",
                                                                "sort-engine",
                                                                "sort-spill-*",
                                                                "spill-compression*",
                                                                "stream-scan-mode",
                                                                "streaming.read.snapshot.delay",
                                                                "tag.callback.*",
                                                                "target-file-row-num",
                                                                "variant.shredding.adaptive.*",
                                                                "variant.shredding.inferenceMode",
                                                                "vector*",
                                                                "visibility-callback.*",
                                                                "write-buffer-for-append",
                                                                "write-buffer-spill*",
                                                                "write-max-writers-to-spill",
                                                                "write.batch-*",
                                                                "zorder.var-length-contribution"});

}  // namespace

std::vector<ListedOption> ListOptions() {
  using enum ListedOption::Treatment;
  std::vector<ListedOption> all;
  const auto add = [&](const auto& specs, const std::string& prefix = "") {
    for (const auto& spec : specs)
      all.emplace_back(prefix + std::string(spec.key), kHonoured, std::string(spec.default_value),
                       std::string(spec.help));
  };
  add(OptionSpecs());
  add(BucketSpecs());
  add(EngineSpecs());
  add(AggregateSpecs(), "fields.<column>.");
  for (const auto& [key, help] : kOfColumns) all.emplace_back(std::string(key), kHonoured, "", std::string(help));
  add(FileOptionSpecs());
  add(ShreddingSpecs());
  add(ChangelogSpecs());
  add(ChangeSpecs());
  add(LifeSpecs());
  for (const std::string_view key : kHarmlessKeys) all.emplace_back(std::string(key), kHarmless);
  for (RefusedOption& option : RefusedOptions())
    all.emplace_back(std::move(option.key), kRefused, std::move(option.allowed), std::move(option.when));
  return all;
}

}  // namespace limno::paimon

#include "paimon/buckets/postponed.h"

#include <algorithm>
#include <ranges>

#include "paimon/buckets/buckets.h"
#include "paimon/read/sorted_runs.h"
#include "paimon/write/increment_writer.h"

namespace limno::paimon {
namespace {

constexpr int64_t kNoSequence = -1;

std::string_view WriterOf(const File& entry) {
  return std::string_view(entry->file.name).substr(0, entry->file.name.rfind("-w-"));
}

}  // namespace

Placement PostponedPlacement(const TableSchema& schema, int32_t writer_number) {
  // Java keeps only one writer's files in order, so all of Limno's commits go by one user's name.
  Placement placement{.sequence = kNoSequence,
                      .prefix = std::format("{}-u-limno-s-{}-w-", schema.options.file_prefix, writer_number)};
  if (CheckWritable(FileFormat::kAvro, schema.fields, schema.file_options()).ok()) placement.format = FileFormat::kAvro;
  return placement;
}

Files DatedAfterOthers(const Files& files, const Partition& partition) {
  std::map<std::string_view, std::optional<int64_t>> latest;
  const Files others = PostponedFiles(partition);
  for (const File& other : others) latest[WriterOf(other)] = other->file.creation_millis;
  Files dated;
  for (const File& file : files) {
    const std::optional<int64_t> before = latest[WriterOf(file)];
    dated.push_back(Edited(file, [&](ManifestEntry& entry) {
      if (before && entry.file.creation_millis <= before) entry.file.creation_millis = *before + 1;
    }));
    latest[WriterOf(file)] = dated.back()->file.creation_millis;
  }
  return dated;
}

Files PostponedFiles(const Partition& partition) {
  const auto found = partition.buckets.find(kPostponedBucket);
  if (found == partition.buckets.end()) return {};
  // Each writer's files take the places that its commits had.
  std::map<std::string_view, Files> by_writer;
  for (const File& file : found->second) by_writer[WriterOf(file)].push_back(file);
  for (Files& files : by_writer | std::views::values) {
    std::ranges::stable_sort(files, {}, [](const File& entry) { return entry->file.creation_millis; });
    std::ranges::reverse(files);
  }
  Files ordered;
  for (const File& file : found->second) {
    Files& left = by_writer[WriterOf(file)];
    ordered.push_back(std::move(left.back()));
    left.pop_back();
  }
  return ordered;
}

Result<int32_t> BucketsForPostponed(const TableSchema& schema, const Partition& partition) {
  const BucketOptions options = LIMNO_TRY(BucketOptionsOf(schema));
  if (const int32_t count = BucketCountOf(schema, options, partition, 1); count != 0) return count;
  const Files files = PostponedFiles(partition);
  int64_t rows = 0;
  for (const File& entry : files) rows += entry->file.rows;
  return options.Estimate(rows, TotalBytes(files));
}

Result<Rewrite> PlacePostponed(const Store& store, const Partition& partition, NewFiles& new_files) {
  SnapshotFiles base = LIMNO_TRY(SnapshotFiles::Load(store));
  const Increment waiting{partition.row, PostponedFiles(partition)};
  const IncrementWriter::Settings settings{.buckets = LIMNO_TRY(BucketsForPostponed(store.schema(), partition))};
  Increment placed = LIMNO_TRY(IncrementWriter::Reroute(waiting, settings, base, new_files));
  std::set<std::string> seen;
  for (const File& entry : partition.buckets | std::views::values | std::views::join) seen.insert(entry->file.name);
  return Rewrite{.partition = partition.row,
                 .before = waiting.files,
                 .after = std::move(placed.files),
                 .changelog = std::move(placed.changelog),
                 .files_seen = std::move(seen)};
}

}  // namespace limno::paimon

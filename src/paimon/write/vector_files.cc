#include "paimon/write/vector_files.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/metadata/paths.h"

namespace limno::paimon {
namespace {

// Where a table may have several files in a bucket, small ones keep a later change cheap.
constexpr size_t kUnbucketedFileBytes = 2 << 20;

Result<std::vector<IndexEntry>> WriteVectors(const Store& store, const Partition& partition, int32_t bucket,
                                             const Marks& vectors, NewFiles& new_files) {
  const bool wide = store.schema().options.wide_vectors;
  std::vector<IndexEntry> written;
  for (auto next = vectors.begin(); next != vectors.end();) {
    IndexEntry& index = written.emplace_back(IndexEntry{.partition = partition.row,
                                                        .bucket = bucket,
                                                        .type = std::string(kVectorIndex),
                                                        .name = store.NewName("index-")});
    std::vector<DeletionRange>& ranges = index.deletion_ranges.emplace();
    std::string bytes(1, '\1');
    for (; next != vectors.end() && (store.schema().bucketed() || bytes.size() < kUnbucketedFileBytes); ++next) {
      const auto& [name, positions] = *next;
      if (!wide && !positions.Within({int64_t{INT32_MAX} + 1, INT64_MAX}).empty()) {
        return Unsupported("{} has too many rows for 32-bit deletion vectors; set deletion-vectors.bitmap64=true",
                           name);
      }
      const std::string blob = positions.Encode(wide ? DeletionVector::Width::k64 : DeletionVector::Width::k32);
      if (bytes.size() + blob.size() > INT32_MAX)
        return Unsupported("a bucket's deletion vectors pass 2 GiB; use more buckets");
      // Only a wide vector's length includes its length field and checksum.
      ranges.emplace_back(name, bytes.size(), blob.size() - (wide ? 0 : 8), positions.size());
      bytes += blob;
    }
    index.bytes = std::ssize(bytes);
    index.rows = std::ssize(ranges);
    LIMNO_TRY(new_files.Write(LIMNO_TRY(PathOf(store, partition.directory, index)), bytes));
  }
  return written;
}

}  // namespace

Result<DeletionVectors> VectorsOf(const Store& store, const Partition& partition, int32_t bucket) {
  Partition part{.directory = partition.directory};
  std::ranges::copy_if(partition.indexes, std::back_inserter(part.indexes),
                       [&](const IndexEntry& index) { return index.bucket == bucket; });
  return DeletionVectorsOf(store, part);
}

void AddMarks(Marks& marks, const Marks& more) {
  for (const auto& [name, positions] : more) marks[name].Add(positions);
}

std::vector<IndexEntry> VectorFilesOf(const TableSchema& schema, const Partition& partition, int32_t bucket,
                                      const std::set<std::string>& data_files) {
  const auto is_named = [&](const DeletionRange& range) { return data_files.contains(range.data_file); };
  return {std::from_range, partition.indexes | std::views::filter([&](const IndexEntry& index) {
                             return index.type == kVectorIndex && index.bucket == bucket &&
                                    (schema.bucketed() ||
                                     (index.deletion_ranges && std::ranges::any_of(*index.deletion_ranges, is_named)));
                           })};
}

Status RewriteVectors(const Store& store, const Partition& partition, int32_t bucket, Marks marks, Rewrite& rewrite,
                      NewFiles& new_files) {
  std::set<std::string> touched(std::from_range, marks | std::views::keys);
  std::set<std::string> live;
  for (const File& entry : partition.buckets.at(bucket)) live.insert(entry->file.name);
  for (const File& entry : rewrite.before) {
    touched.insert(entry->file.name);
    live.erase(entry->file.name);
  }
  for (const File& entry : rewrite.after) live.insert(entry->file.name);

  rewrite.vectors_before = VectorFilesOf(store.schema(), partition, bucket, touched);
  std::vector<std::pair<const IndexEntry*, const DeletionRange*>> kept;
  bool changed = !marks.empty();
  for (const IndexEntry& index : rewrite.vectors_before) {
    for (const DeletionRange& range :
         index.deletion_ranges ? std::span(*index.deletion_ranges) : std::span<const DeletionRange>()) {
      if (live.contains(range.data_file)) kept.emplace_back(&index, &range);
      changed |= !live.contains(range.data_file);
    }
  }
  if (!changed) {
    rewrite.vectors_after = rewrite.vectors_before;
    return {};
  }
  for (const auto& [index, range] : kept) {
    const std::string path = LIMNO_TRY(PathOf(store, partition.directory, *index));
    marks[range->data_file].Add(LIMNO_TRY(DeletionVector::Read(store.context().file_system(), path, range->offset)));
  }
  rewrite.vectors_after = LIMNO_TRY(WriteVectors(store, partition, bucket, marks, new_files));
  return {};
}

}  // namespace limno::paimon

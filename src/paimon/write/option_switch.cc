#include "paimon/write/option_switch.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/write/compaction.h"

namespace limno::paimon {
namespace {

using Test = std::function<bool(const Partition&)>;

bool HasVectors(const Partition& partition) {
  return std::ranges::any_of(partition.indexes, [](const IndexEntry& index) {
    return index.deletion_ranges && !index.deletion_ranges->empty();
  });
}

bool HasRetractions(const Partition& partition) {
  return std::ranges::any_of(partition.buckets | std::views::values | std::views::join, &DataFile::may_retract,
                             &ManifestEntry::file);
}

bool HasRowsToMerge(const Partition& partition) {
  return HasVectors(partition) || std::ranges::any_of(partition.buckets | std::views::values, [](const Files& files) {
           return files[0]->file.level == 0 || LevelRuns(files).size() > 1;
         });
}

Status RefuseIf(const Store& store, const Test& stands_in_way, std::string_view option) {
  SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    if (!stands_in_way(*partition)) continue;
    return Invalid("this change of the option {} would change the rows of {}; run `limno optimize --full` first",
                   option, partition->directory);
  }
  return {};
}

}  // namespace

Status CheckFilesKeepMeaning(const Store& store, const TableSchema& next) {
  const TableSchema& schema = store.schema();
  if (schema.options.deletion_vectors != next.options.deletion_vectors)
    LIMNO_TRY(RefuseIf(store, schema.keyed() ? HasRowsToMerge : HasVectors, "deletion-vectors.enabled"));
  if (!schema.keyed()) return {};
  if (!std::ranges::equal(schema.sequence_fields, next.sequence_fields, {}, &Field::id, &Field::id) ||
      schema.options.sequence_order != next.options.sequence_order) {
    LIMNO_TRY(RefuseIf(store, HasRowsToMerge, "sequence.field"));
  }
  if (schema.options.merge_engine == MergeEngine::kDeduplicate) {
    const bool revives = !schema.options.ignore_delete && next.options.ignore_delete;
    return revives ? RefuseIf(store, HasRetractions, "ignore-delete") : Status{};
  }
  // With lookups a row above level 0 is its key's whole result. Without them it is a part.
  return schema.needs_lookup() == next.needs_lookup() ? Status{}
                                                      : RefuseIf(store, HasRowsToMerge, "changelog-producer");
}

}  // namespace limno::paimon

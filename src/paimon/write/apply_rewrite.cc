#include "paimon/write/apply_rewrite.h"

#include <algorithm>

#include "paimon/read/sections.h"

namespace limno::paimon {

Result<bool> Apply(const Rewrite& rewrite, SnapshotFiles& files) {
  const TableSchema& schema = files.store().schema();
  const int32_t bucket = rewrite.before[0]->bucket;
  const Partition* partition = LIMNO_TRY(files.Find(rewrite.before[0]->partition));
  if (!LIMNO_TRY(DeletionVectorsOf(files.store(), *partition)).empty()) return false;
  if (rewrite.files_seen) {
    // A file that arrived since may have rows that the dropped retractions would have hidden.
    const auto newest =
        std::ranges::max(rewrite.before, {}, [](const File& entry) { return entry->file.max_sequence; });
    const Files older = LiveWhere(*partition, bucket, [&](const DataFile& file) {
      const bool may_be_older = !schema.sequence_fields.empty() || file.min_sequence <= newest->file.max_sequence;
      return may_be_older && !rewrite.files_seen->contains(file.name);
    });
    if (LIMNO_TRY(AnyOverlap(rewrite.before, older, schema.key))) return false;
  }
  if (schema.keyed() && !rewrite.after.empty()) {
    std::set<std::string> inputs;
    for (const File& entry : rewrite.before) inputs.insert(entry->file.name);
    const Files neighbours = LiveWhere(*partition, bucket, [&](const DataFile& file) {
      return file.level == rewrite.after[0]->file.level && !inputs.contains(file.name);
    });
    if (LIMNO_TRY(AnyOverlap(rewrite.after, neighbours, schema.key))) return false;
  }
  if (!files.Remove(rewrite.before)) return false;
  for (const File& file : rewrite.after) files.Add(file);
  return true;
}

}  // namespace limno::paimon

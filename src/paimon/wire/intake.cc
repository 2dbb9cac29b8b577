#include "paimon/wire/intake.h"

#include <algorithm>

#include "base/try.h"
#include "io/files.h"
#include "model/characters.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/paths.h"
#include "paimon/read/sorted_runs.h"

namespace limno::paimon {
namespace {

bool GoesOnlyDown(std::string_view path) { return !path.contains('\0') && !std::format("/{}/", path).contains("/../"); }

bool Fits(const std::string& row, Fields fields) {
  return row.starts_with(StoredRow("", fields.size())) && DecodeRow(row, fields).ok();
}

}  // namespace

Result<Partition> Intake::PartitionOf(const std::string& row) const {
  if (!Fits(row, store_.schema().partition)) return Invalid("a partition is not one of the table at {}", store_.root());
  return NewPartition(store_, row);
}

Status Intake::CheckName(std::string_view name) {
  if (!name.empty() && IsUtf8(name) && GoesOnlyDown(name)) return {};
  return Invalid("{} is not the name of a table's file", Excerpt(name));
}

Result<std::optional<std::string>> Intake::External(const std::string& uri) {
  if (!external_roots_) {
    external_roots_.emplace();
    for (const int64_t id : LIMNO_TRY(store_.ListNumbered("schema"))) {
      external_roots_->append_range(ExternalRoots(LIMNO_TRY(store_.SchemaAt(id))->options));
    }
  }
  const Result<std::string> path = ResolveLocation(uri);
  const auto holds = [&](const std::string& root) {
    return path->starts_with(root + "/") && GoesOnlyDown(path->substr(root.size()));
  };
  return path.ok() && std::ranges::any_of(*external_roots_, holds) ? std::optional(*path) : std::nullopt;
}

Status Intake::CheckPlace(const std::string& name, const std::optional<std::string>& external_path) {
  LIMNO_TRY(CheckName(name));
  if (!external_path || (external_path->ends_with("/" + name) && LIMNO_TRY(External(*external_path)))) return {};
  return Invalid("{} is not in a local data-file.external-paths of the table at {}", *external_path, store_.root());
}

Status Intake::Check(const DataFile& file) {
  LIMNO_TRY(CheckPlace(file.name, file.external_path));
  for (const std::string& name : file.extra_files) LIMNO_TRY(CheckName(name));
  const auto schema = store_.SchemaAt(file.schema_id);
  if (IsNotFound(schema))
    return Invalid("{} has no schema {}, which {} needs", store_.root(), file.schema_id, file.name);
  LIMNO_TRY(schema);
  const Fields key = store_.schema().key;
  // Sums of sizes and counts, and the next sequence number, must not overflow.
  const auto plausible = [](int64_t number) { return number >= 0 && number < int64_t{1} << 48; };
  if (plausible(file.bytes) && plausible(file.rows) && file.level >= 0 && file.max_sequence < INT64_MAX / 2 &&
      Fits(file.min_key, key) && Fits(file.max_key, key)) {
    return {};
  }
  return Invalid("the description of {} is damaged, or is not for the table at {}", file.name, store_.root());
}

Status Intake::Check(const IndexEntry& index) {
  if (index.type == kHashIndex || index.type == kVectorIndex) return CheckPlace(index.name, index.external_path);
  return Unsupported("Limno cannot commit an index of the type {}", Excerpt(index.type));
}

Result<Files> Intake::EntriesOf(const std::string& partition, int32_t bucket, std::optional<int32_t> total_buckets,
                                std::vector<DataFile> files) {
  const int32_t total = total_buckets.value_or(store_.schema().options.bucket);
  if (!files.empty() && ((bucket < 0 && bucket != kPostponedBucket) || (total > 0 && bucket >= total))) {
    return Invalid("there is no bucket {} among {}", bucket, total);
  }
  Files entries;
  for (DataFile& file : files) {
    LIMNO_TRY(Check(file));
    entries.push_back(std::make_shared<const ManifestEntry>(
        ManifestEntry{.partition = partition, .bucket = bucket, .total_buckets = total, .file = std::move(file)}));
  }
  return entries;
}

}  // namespace limno::paimon

#include "paimon/features.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/try.h"

namespace limno::paimon {
namespace {

struct Feature {
  std::string_view key;
  /// The values with which it is off. Without any, it is off only if it is absent or blank.
  std::array<std::string_view, 2> off;
};

constexpr auto kUnreadable = std::to_array<Feature>({
    {"type", {"table", "materialized-table"}},
    {"branch", {"main"}},
    {"scan.primary-branch"},
    {"chain-table.enabled", {"false"}},
    {"data-evolution.enabled", {"false"}},
    {"blob-field"},
    {"blob-descriptor-field"},
    {"blob-view-field"},
    {"video-frame-field"},
    {"vector-field"},
    {"pk-clustering-override", {"false"}},
    {"primary-key.nullable", {"false"}},
    {"sequence.snapshot-ordering", {"false"}},
    {"query-auth.enabled", {"false"}},
    {"scan.snapshot-id"},
    {"scan.tag-name"},
    {"scan.version"},
    {"scan.timestamp"},
    {"scan.timestamp-millis"},
    {"scan.watermark"},
    {"scan.bucket"},
    {"batch-scan-mode", {"none"}},
    {"scan.file-creation-time-millis"},
    {"scan.creation-time-millis"},
    {"incremental-between"},
    {"incremental-between-timestamp"},
    {"incremental-to-auto-tag"},
});

constexpr auto kUnwritable = std::to_array<Feature>({
    {"row-tracking.enabled", {"false"}},
    {"metadata.iceberg.storage", {"disabled"}},
    {"write.sequence-number-init-mode", {"scan"}},
    {"visibility-callback.enabled", {"false"}},
    {"metastore.partitioned-table", {"false"}},
    {"commit.callbacks"},
    {"upsert-key"},
    {"pk-vector.index.columns"},
    {"pk-btree.index.columns"},
    {"pk-bitmap.index.columns"},
    {"pk-multivalue.index.columns"},
    {"pk-full-text.index.columns"},
    {"pk-fm.index.columns"},
});

Status CheckOff(std::span<const Feature> features, const RawOptions& options, std::string_view verb) {
  for (const auto& [key, off] : features) {
    const auto given = options.find(std::string(key));
    if (given == options.end()) continue;
    std::string value = Lower(Trim(given->second));
    std::ranges::replace(value, '_', '-');
    if (value.empty() || std::ranges::contains(off, value)) continue;
    return Unsupported("Limno cannot {} a table with the option {}={}", verb, key, given->second);
  }
  return {};
}

}  // namespace

Status CheckReadable(const TableSchema& schema) {
  LIMNO_TRY(CheckOff(kUnreadable, schema.raw_options, "read or write"));
  for (const auto& [key, value] : schema.raw_options) {
    const bool shredded = key.ends_with(".map.storage-layout") && Lower(Trim(value)) != "default";
    if (!key.starts_with("fields.") || !(shredded || key.ends_with(".default-value"))) continue;
    return Unsupported("Limno cannot read or write a table with the option {}={}", key, value);
  }
  return {};
}

Status CheckWritable(const TableSchema& schema) {
  LIMNO_TRY(CheckReadable(schema));
  LIMNO_TRY(CheckOff(kUnwritable, schema.raw_options, "write"));
  return CheckWritable(LIMNO_TRY(ParseFileFormat(schema.options.file_format)), schema.fields, schema.file_options());
}

std::vector<RefusedOption> RefusedOptions() {
  std::vector<RefusedOption> refused;
  const auto add = [&](std::span<const Feature> features, const char* when) {
    for (const auto& [key, off] : features) {
      refused.emplace_back(std::string(key), std::format("{}{}{}", off[0], off[1].empty() ? "" : ", ", off[1]), when);
    }
  };
  add(kUnreadable, "Reading and writing");
  add(std::array{Feature{"fields.<column>.default-value"}, Feature{"fields.<column>.map.storage-layout", {"default"}}},
      "Reading and writing");
  add(kUnwritable, "Writing");
  add(std::array{Feature{"tag.callbacks"}, Feature{"metastore.tag-to-partition"}}, "Making and dropping tags");
  return refused;
}

}  // namespace limno::paimon

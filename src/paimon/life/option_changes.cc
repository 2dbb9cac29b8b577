#include "paimon/life/option_changes.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace limno::paimon {
namespace {

using Keys = std::initializer_list<std::string_view>;
using NewName = std::optional<std::string>;

constexpr std::string_view kOfFields = "fields.";
constexpr std::string_view kOfIndexes = "file-index.";

bool IsAnyOf(std::string_view key, Keys keys) { return std::ranges::contains(keys, key); }

std::string ValueOf(const RawOptions& options, const std::string& key) {
  return options.contains(key) ? options.at(key) : "";
}

// The columns in a key such as `fields.a,b.sequence-group`.
std::string_view GroupKeyOf(std::string_view key) {
  constexpr std::string_view kEnd = ".sequence-group";
  if (!key.starts_with(kOfFields) || !key.substr(kOfFields.size()).ends_with(kEnd)) return {};
  return key.substr(kOfFields.size(), key.size() - kOfFields.size() - kEnd.size());
}

// Whether its value lists columns that the table cannot do without.
bool NeedsColumns(std::string_view key) {
  return IsAnyOf(key, {"bucket-key", "sequence.field", "rowkind.field", "record-level.time-field", "upsert-key",
                       "partial-update.remove-record-on-sequence-group", "manifest-sort.partition-field"}) ||
         (key.starts_with("pk-") && key.ends_with(".index.columns"));
}

bool ListsColumns(std::string_view key) {
  return IsAnyOf(key, {"changelog-producer.row-deduplicate-ignore-fields", "clustering.columns",
                       "sink.clustering.by-columns", "orc.bloom.filter.columns"}) ||
         (key.starts_with(kOfIndexes) && key.ends_with(".columns")) || !GroupKeyOf(key).empty();
}

/// One column's rename or drop.
struct ColumnEdit {
  const std::string& name;
  const NewName& new_name;
  Fields siblings;

  // A file index may name one key of a map, as in `tags[color]`.
  bool Names(std::string_view item) const { return item == name || item.starts_with(name + "["); }

  Result<std::string> InList(std::string_view list, const std::string& key, bool is_needed) const {
    std::vector<std::string> items = SplitList(list);
    const auto names = [&](const std::string& item) { return Names(item); };
    if (std::ranges::none_of(items, names)) return std::string(list);
    if (!new_name && is_needed) return Invalid("column \"{}\" cannot be dropped: the option {} needs it", name, key);
    if (new_name && new_name->contains(',')) return Invalid("the option {} cannot list a name with a comma", key);
    if (!new_name) std::erase_if(items, names);
    for (std::string& item : items) {
      if (new_name && Names(item)) item.replace(0, name.size(), *new_name);
    }
    return Join(items, ",");
  }

  // Empty if the option goes with the column.
  Result<std::string> InKey(const std::string& key) const {
    if (const std::string_view group = GroupKeyOf(key); !group.empty()) {
      return std::format("{}{}.sequence-group", kOfFields, LIMNO_TRY(InList(group, key, true)));
    }
    size_t start = key.starts_with("parquet.") ? key.find('#') + 1 : 0;
    if (key.starts_with(kOfFields)) start = kOfFields.size();
    if (key.starts_with(kOfIndexes)) start = key.find('.', kOfIndexes.size()) + 1;
    const std::string_view rest = std::string_view(key).substr(start);
    const bool names =
        key.starts_with("parquet.") ? rest == name : rest.starts_with(name + ".") || rest.starts_with(name + "[");
    // A name may have dots of its own.
    const bool names_other = std::ranges::any_of(siblings, [&](const Field& other) {
      return other.name.size() > name.size() && rest.starts_with(other.name + ".");
    });
    if (start == 0 || !names || names_other) return key;
    return new_name ? std::string(key).replace(start, name.size(), *new_name) : "";
  }

  std::string InShredding(const std::string& text) const {
    auto json = nlohmann::ordered_json::parse(text, nullptr, false);
    if (!json.contains("fields") || !json["fields"].is_array()) return text;
    auto& fields = json["fields"];
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!fields[i].contains("name") || fields[i]["name"] != name) continue;
      if (new_name) fields[i]["name"] = *new_name;
      if (!new_name) fields.erase(i);
      return fields.empty() ? "" : json.dump();
    }
    return text;
  }

  Result<std::string> InValue(const std::string& key, const std::string& value) const {
    if (key.ends_with("variant.shreddingSchema")) return InShredding(value);
    if (NeedsColumns(key) || ListsColumns(key)) return InList(value, key, NeedsColumns(key));
    return value;
  }
};

Status CheckKept(const TableSchema& before, const TableSchema& after, Keys keys, std::string_view when) {
  for (const std::string_view key : keys) {
    if (ValueOf(before.raw_options, std::string(key)) != ValueOf(after.raw_options, std::string(key))) {
      return Invalid("the option {} cannot change{}", key, when);
    }
  }
  return {};
}

}  // namespace

Status FollowColumn(RawOptions& options, const ColumnPlace& column, const NewName& new_name) {
  const std::vector<const Field*>& path = column.path;
  const ColumnEdit edit{column.field.name, new_name, column.siblings};
  if (path.size() == 3 && path[2]->type.id == TypeId::kArray) {
    for (const char* suffix : {"nested-key", "nested-sequence-field"}) {
      const auto found = options.find(std::format("{}{}.{}", kOfFields, path[2]->name, suffix));
      if (found != options.end()) found->second = LIMNO_TRY(edit.InList(found->second, found->first, true));
    }
  }
  if (path.size() > 1) return {};
  RawOptions followed;
  for (const auto& [key, value] : options) {
    const std::string new_key = LIMNO_TRY(edit.InKey(key));
    std::string new_value = LIMNO_TRY(edit.InValue(key, value));
    if (new_key.empty() || (new_value.empty() && !value.empty())) continue;
    // The column's own option wins over one that a dropped namesake left behind.
    if (new_key != key || !followed.contains(key)) followed[new_key] = std::move(new_value);
  }
  options = std::move(followed);
  return {};
}

bool OrdersVersions(const RawOptions& options, const std::string& column) {
  return std::ranges::any_of(options, [&](const auto& option) {
    const std::string_view list = option.first == "sequence.field" ? option.second : GroupKeyOf(option.first);
    return std::ranges::contains(SplitList(list), column);
  });
}

Status CheckOptionChanges(const TableSchema& before, const TableSchema& after, bool has_rows) {
  LIMNO_TRY(CheckKept(before, after, {"type", "path"}, ""));
  if (!has_rows) return {};
  constexpr std::string_view kWhen = " once the table has rows";
  LIMNO_TRY(CheckKept(
      before, after,
      {"bucket-key", "bucket-function.type", "dynamic-bucket.initial-buckets", "merge-engine",
       "aggregation.remove-record-on-delete", "partial-update.remove-record-on-delete",
       "partial-update.remove-record-on-sequence-group", "rowkind.field", "force-lookup", "sequence.snapshot-ordering",
       "primary-key.nullable", "pk-clustering-override", "data-file.path-directory", "index-file-in-data-file-dir",
       "row-tracking.enabled", "data-evolution.enabled", "blob-field", "blob-descriptor-field", "blob-view-field"},
      kWhen));
  const Options& old = before.options;
  const Options& now = after.options;
  // Java lets these change, and then looks for the files in other directories.
  if (!before.partition.empty() && (old.default_partition_name != now.default_partition_name ||
                                    old.legacy_partition_names != now.legacy_partition_names)) {
    return Invalid("the options partition.default-name and partition.legacy-name cannot change{}", kWhen);
  }
  if (old.bucket != now.bucket && (old.bucket == -1 || now.bucket == -1)) {
    return Invalid("the option bucket cannot change from or to -1{}", kWhen);
  }
  if (old.deletion_vectors != now.deletion_vectors &&
      Lower(Trim(ValueOf(before.raw_options, "deletion-vectors.modifiable"))) != "true") {
    return Invalid(
        "the option deletion-vectors.enabled cannot change{}; compact it fully and set "
        "deletion-vectors.modifiable=true first",
        kWhen);
  }
  if ((old.ignore_delete && !now.ignore_delete) || (old.ignore_update_before && !now.ignore_update_before)) {
    return Invalid("the options ignore-delete and ignore-update-before cannot be turned off{}", kWhen);
  }
  return {};
}

}  // namespace limno::paimon

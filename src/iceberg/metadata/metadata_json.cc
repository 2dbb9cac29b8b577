#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/text.h"
#include "iceberg/metadata/json.h"

namespace limno::iceberg {
namespace {

constexpr int32_t kFirstPartitionId = 1000;
constexpr int64_t kNoSnapshot = -1;

constexpr auto kKnownKeys = std::to_array<std::string_view>({"format-version",
                                                             "table-uuid",
                                                             "location",
                                                             "last-sequence-number",
                                                             "last-updated-ms",
                                                             "last-column-id",
                                                             "schema",
                                                             "schemas",
                                                             "current-schema-id",
                                                             "partition-spec",
                                                             "partition-specs",
                                                             "default-spec-id",
                                                             "last-partition-id",
                                                             "sort-orders",
                                                             "default-sort-order-id",
                                                             "properties",
                                                             "current-snapshot-id",
                                                             "snapshots",
                                                             "refs",
                                                             "snapshot-log",
                                                             "metadata-log",
                                                             "statistics",
                                                             "partition-statistics",
                                                             "next-row-id"});

// Partition and sort fields name their source and transform alike.
void GetSource(const Json& json, auto& field) {
  for (const Json& id : Elements(json, "source-ids")) field.source_ids.push_back(id.get<int32_t>());
  field.source_id = field.source_ids.empty() ? Get<int32_t>(json, "source-id") : field.source_ids.front();
  if (field.source_ids.size() == 1) field.source_ids.clear();
  const auto name = Get<std::string>(json, "transform");
  field.transform =
      field.source_ids.empty() ? ParseTransform(name) : Transform{.kind = Transform::Kind::kUnknown, .unknown = name};
}

Json SourceJson(const auto& field) {
  Json json{{"transform", ToString(field.transform)}};
  if (field.source_ids.empty()) json["source-id"] = field.source_id;
  if (!field.source_ids.empty()) json["source-ids"] = field.source_ids;
  return json;
}

PartitionSpec ParseSpec(int32_t id, std::span<const Json> fields) {
  PartitionSpec spec{.id = id};
  for (const Json& json : fields) {
    const auto by_position = static_cast<int32_t>(kFirstPartitionId + spec.fields.size());
    spec.fields.push_back(
        {.id = Find<int32_t>(json, "field-id").value_or(by_position), .name = Get<std::string>(json, "name")});
    GetSource(json, spec.fields.back());
  }
  return spec;
}

Json SpecFieldsJson(const PartitionSpec& spec) {
  return ArrayOf(spec.fields, [](const PartitionField& field) {
    Json json = SourceJson(field);
    json["field-id"] = field.id;
    json["name"] = field.name;
    return json;
  });
}

SortOrder ParseSortOrder(const Json& json) {
  SortOrder order{.id = Get<int32_t>(json, "order-id")};
  for (const Json& field : Elements(json, "fields")) {
    order.fields.push_back({.descending = Lower(Get<std::string>(field, "direction")) == "desc",
                            .nulls_first = Lower(Get<std::string>(field, "null-order")) == "nulls-first"});
    GetSource(field, order.fields.back());
  }
  return order;
}

Json SortOrderJson(const SortOrder& order) {
  const auto convert = [](const SortField& field) {
    Json json = SourceJson(field);
    json["direction"] = field.descending ? "desc" : "asc";
    json["null-order"] = field.nulls_first ? "nulls-first" : "nulls-last";
    return json;
  };
  return {{"order-id", order.id}, {"fields", ArrayOf(order.fields, convert)}};
}

Properties ParseProperties(const Json& object, const char* key) {
  Properties properties;
  if (const Json* member = Member(object, key)) {
    for (const auto& [name, value] : member->get_ref<const Json::object_t&>()) {
      properties.emplace_hint(properties.end(), name, value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
  return properties;
}

Snapshot ParseSnapshot(const Json& json) {
  Snapshot snapshot{.id = Get<int64_t>(json, "snapshot-id"),
                    .parent_id = Find<int64_t>(json, "parent-snapshot-id"),
                    .sequence = Find<int64_t>(json, "sequence-number").value_or(0),
                    .time_millis = Get<int64_t>(json, "timestamp-ms"),
                    .manifest_list = Find<std::string>(json, "manifest-list").value_or(""),
                    .summary = ParseProperties(json, "summary"),
                    .schema_id = Find<int32_t>(json, "schema-id"),
                    .first_row_id = Find<int64_t>(json, "first-row-id"),
                    .added_rows = Find<int64_t>(json, "added-rows")};
  if (snapshot.manifest_list.empty()) snapshot.manifests = Get<std::vector<std::string>>(json, "manifests");
  return snapshot;
}

Json SnapshotJson(const Snapshot& snapshot, int format_version) {
  Json json{{"snapshot-id", snapshot.id}, {"timestamp-ms", snapshot.time_millis}};
  if (format_version > 1) json["sequence-number"] = snapshot.sequence;
  if (snapshot.manifest_list.empty()) json["manifests"] = snapshot.manifests;
  if (!snapshot.manifest_list.empty()) json["manifest-list"] = snapshot.manifest_list;
  if (!snapshot.summary.empty()) json["summary"] = snapshot.summary;
  Put(json, "parent-snapshot-id", snapshot.parent_id);
  Put(json, "schema-id", snapshot.schema_id);
  Put(json, "first-row-id", snapshot.first_row_id);
  Put(json, "added-rows", snapshot.added_rows);
  return json;
}

SnapshotRef ParseRef(const Json& json) {
  return {Get<int64_t>(json, "snapshot-id"), Lower(Get<std::string>(json, "type")) == "branch",
          Find<int64_t>(json, "min-snapshots-to-keep"), Find<int64_t>(json, "max-snapshot-age-ms"),
          Find<int64_t>(json, "max-ref-age-ms")};
}

Json RefJson(const SnapshotRef& ref) {
  Json json{{"snapshot-id", ref.snapshot_id}, {"type", ref.is_branch ? "branch" : "tag"}};
  Put(json, "min-snapshots-to-keep", ref.min_snapshots);
  Put(json, "max-snapshot-age-ms", ref.max_snapshot_age_millis);
  Put(json, "max-ref-age-ms", ref.max_ref_age_millis);
  return json;
}

std::vector<StatisticsFile> ParseStatistics(const Json& object, const char* key) {
  std::vector<StatisticsFile> files;
  for (const Json& json : Elements(object, key)) {
    files.push_back({Get<int64_t>(json, "snapshot-id"), Get<std::string>(json, "statistics-path"), json.dump()});
  }
  return files;
}

// Version 1 may have just one schema and one spec, and no sort order.
Status ParseDefinition(const Json& json, TableMetadata& table) {
  const bool many_schemas = table.format_version > 1 || Member(json, "schemas") != nullptr;
  for (const Json& schema : many_schemas ? Elements(json, "schemas") : std::span(&Required(json, "schema"), 1)) {
    table.schemas.push_back(LIMNO_TRY(ParseSchemaJson(schema)));
  }
  table.schema_id = many_schemas ? Get<int32_t>(json, "current-schema-id") : table.schemas[0].id;
  table.last_column_id = Get<int32_t>(json, "last-column-id");

  for (const Json& spec : Elements(json, "partition-specs")) {
    table.specs.push_back(ParseSpec(Get<int32_t>(spec, "spec-id"), Elements(spec, "fields")));
  }
  if (!table.specs.empty()) table.spec_id = Get<int32_t>(json, "default-spec-id");
  if (table.specs.empty()) table.specs = {ParseSpec(0, Get<Json::array_t>(json, "partition-spec"))};
  table.last_partition_id = Find<int32_t>(json, "last-partition-id").value_or(kFirstPartitionId - 1);
  for (const PartitionSpec& spec : table.specs) {
    for (const auto& field : spec.fields) table.last_partition_id = std::max(table.last_partition_id, field.id);
  }

  for (const Json& order : Elements(json, "sort-orders")) table.sort_orders.push_back(ParseSortOrder(order));
  table.sort_order_id = Find<int32_t>(json, "default-sort-order-id").value_or(0);
  if (table.sort_order_id == 0 && table.FindSortOrder(0) == nullptr) table.sort_orders.emplace_back();

  if (table.FindSchema(table.schema_id) == nullptr) return Corrupt("there is no schema {}", table.schema_id);
  if (table.FindSpec(table.spec_id) == nullptr) return Corrupt("there is no partition spec {}", table.spec_id);
  if (table.FindSortOrder(table.sort_order_id) == nullptr) {
    return Corrupt("there is no sort order {}", table.sort_order_id);
  }
  return {};
}

Status ParseHistory(const Json& json, TableMetadata& table) {
  std::unordered_set<int64_t> ids;
  for (const Json& snapshot : Elements(json, "snapshots")) {
    const int64_t id = table.snapshots.emplace_back(ParseSnapshot(snapshot)).id;
    if (!ids.insert(id).second) return Corrupt("two snapshots have the id {}", id);
  }
  if (const Json* refs = Member(json, "refs")) {
    for (const auto& [name, ref] : refs->get_ref<const Json::object_t&>()) table.refs.emplace(name, ParseRef(ref));
  }
  if (const int64_t current = Find<int64_t>(json, "current-snapshot-id").value_or(kNoSnapshot);
      current != kNoSnapshot) {
    const SnapshotRef& main = table.refs.emplace(kMainBranch, SnapshotRef{.snapshot_id = current}).first->second;
    if (main.snapshot_id != current) return Corrupt("the main branch is not at the current snapshot, {}", current);
  }
  for (const auto& [name, ref] : table.refs) {
    if (!ids.contains(ref.snapshot_id)) return Corrupt("snapshot {} of \"{}\" is missing", ref.snapshot_id, name);
  }
  for (const Json& entry : Elements(json, "snapshot-log")) {
    table.snapshot_log.push_back({Get<int64_t>(entry, "timestamp-ms"), Get<int64_t>(entry, "snapshot-id")});
  }
  for (const Json& entry : Elements(json, "metadata-log")) {
    table.metadata_log.push_back({Get<int64_t>(entry, "timestamp-ms"), Get<std::string>(entry, "metadata-file")});
  }
  table.statistics = ParseStatistics(json, "statistics");
  table.partition_statistics = ParseStatistics(json, "partition-statistics");
  return {};
}

void PutDefinition(const TableMetadata& table, Json& json) {
  if (table.format_version == 1) {
    json["schema"] = SchemaJson(table.schema());
    json["partition-spec"] = SpecFieldsJson(table.spec());
  }
  json["schemas"] = ArrayOf(table.schemas, SchemaJson);
  json["current-schema-id"] = table.schema_id;
  json["last-column-id"] = table.last_column_id;
  json["partition-specs"] = ArrayOf(table.specs, [](const PartitionSpec& spec) {
    return Json{{"spec-id", spec.id}, {"fields", SpecFieldsJson(spec)}};
  });
  json["default-spec-id"] = table.spec_id;
  json["last-partition-id"] = table.last_partition_id;
  json["sort-orders"] = ArrayOf(table.sort_orders, SortOrderJson);
  json["default-sort-order-id"] = table.sort_order_id;
}

void PutHistory(const TableMetadata& table, Json& json) {
  const Json none = table.format_version < 3 ? Json(kNoSnapshot) : Json();
  json["current-snapshot-id"] = table.Head() != nullptr ? Json(table.Head()->id) : none;
  json["snapshots"] =
      ArrayOf(table.snapshots, [&](const Snapshot& snapshot) { return SnapshotJson(snapshot, table.format_version); });
  Json& refs = json["refs"] = Json::object();
  for (const auto& [name, ref] : table.refs) refs[name] = RefJson(ref);
  json["snapshot-log"] = ArrayOf(table.snapshot_log, [](const SnapshotLogEntry& entry) {
    return Json{{"timestamp-ms", entry.time_millis}, {"snapshot-id", entry.snapshot_id}};
  });
  json["metadata-log"] = ArrayOf(table.metadata_log, [](const MetadataLogEntry& entry) {
    return Json{{"timestamp-ms", entry.time_millis}, {"metadata-file", entry.path}};
  });
  const auto entry_of = [](const StatisticsFile& file) { return ParseJson(file.json); };
  json["statistics"] = ArrayOf(table.statistics, entry_of);
  json["partition-statistics"] = ArrayOf(table.partition_statistics, entry_of);
}

}  // namespace

Result<TableMetadata> ParseTableMetadata(std::string_view text) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<TableMetadata> {
    const Json json = ParseJson(text);
    TableMetadata table{.format_version = Get<int>(json, "format-version")};
    if (table.format_version < 1 || table.format_version > kNewestFormatVersion) {
      return Unsupported("Iceberg format version {} is not supported; Limno has 1 to {}", table.format_version,
                         kNewestFormatVersion);
    }
    table.properties = ParseProperties(json, "properties");
    if (!Elements(json, "encryption-keys").empty() || table.properties.contains("encryption.key-id")) {
      return Unsupported("encrypted tables are not supported");
    }
    table.uuid = Find<std::string>(json, "table-uuid").value_or("");
    table.location = Get<std::string>(json, "location");
    while (table.location.size() > 1 && table.location.ends_with('/')) table.location.pop_back();
    table.updated_millis = Get<int64_t>(json, "last-updated-ms");
    // DuckDB leaves it out of the tables that it exports.
    if (json.contains("last-sequence-number")) table.last_sequence = Get<int64_t>(json, "last-sequence-number");
    if (table.format_version >= 3) table.next_row_id = Find<int64_t>(json, "next-row-id").value_or(0);
    LIMNO_TRY(ParseDefinition(json, table));
    LIMNO_TRY(ParseHistory(json, table));
    for (const Snapshot& snapshot : table.snapshots)
      table.last_sequence = std::max(table.last_sequence, snapshot.sequence);
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      if (!std::ranges::contains(kKnownKeys, key)) table.other_keys[key] = value.dump();
    }
    return table;
  });
}

std::string ToJson(const TableMetadata& metadata) {
  Json json{{"format-version", metadata.format_version}, {"location", metadata.location}};
  for (const auto& [key, value] : metadata.other_keys) json[key] = ParseJson(value);
  if (!metadata.uuid.empty()) json["table-uuid"] = metadata.uuid;
  if (metadata.format_version >= 2) json["last-sequence-number"] = metadata.last_sequence;
  if (metadata.format_version >= 3) json["next-row-id"] = metadata.next_row_id;
  json["last-updated-ms"] = metadata.updated_millis;
  json["properties"] = metadata.properties;
  PutDefinition(metadata, json);
  PutHistory(metadata, json);
  return json.dump();
}

std::string FieldsJson(const PartitionSpec& spec) { return SpecFieldsJson(spec).dump(); }

}  // namespace limno::iceberg

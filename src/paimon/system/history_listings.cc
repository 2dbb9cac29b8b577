#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "io/files.h"
#include "paimon/metadata/holds.h"
#include "paimon/system/listings.h"

namespace limno::paimon {
namespace {

using Json = nlohmann::ordered_json;

Result<Json> ParseJson(const std::string& path, std::string_view text) {
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return Corrupt("{} is not a JSON object", path);
  return json;
}

Result<Json> ReadJson(const Store& store, const std::string& path) {
  return ParseJson(path, LIMNO_TRY(ReadFile(store.context().file_system(), path)));
}

MaybeText TextOf(const Json& json) { return json.is_string() ? MaybeText(json.get<std::string>()) : std::nullopt; }
MaybeLong LongOf(const Json& json) { return json.is_number_integer() ? MaybeLong(json.get<int64_t>()) : std::nullopt; }

// In ISO 8601, as Java's `Duration` prints itself.
std::string DurationText(int64_t millis) {
  std::string text = "PT";
  if (millis >= 3'600'000) text += std::format("{}H", millis / 3'600'000);
  if (millis / 60'000 % 60 != 0) text += std::format("{}M", millis / 60'000 % 60);
  if (millis % 60'000 != 0 || millis == 0) text += std::format("{}S", static_cast<double>(millis % 60'000) / 1000);
  return text;
}

}  // namespace

Result<MetadataTable> SnapshotsTable(const Store& store) {
  std::vector<std::tuple<int64_t, int64_t, std::string, int64_t, std::string, int64_t, std::string, std::string,
                         MaybeText, int64_t, int64_t, MaybeLong, MaybeLong, MaybeLong, MaybeText, MaybeText>>
      rows;
  for (const int64_t id : LIMNO_TRY(store.SnapshotIds())) {
    const std::string path = NumberedPath(store.address(), "snapshot", id);
    Result<std::string> file = ReadFile(store.context().file_system(), path);
    if (IsNotFound(file)) continue;
    const std::string text = LIMNO_TRY(std::move(file));
    const Snapshot s = LIMNO_TRY(Naming(path, ParseSnapshotFile(text)));
    Json json = LIMNO_TRY(ParseJson(path, text));
    rows.emplace_back(s.id, s.schema_id, s.commit_user, s.commit_identifier, s.kind, s.time_millis, s.base_list,
                      s.delta_list, s.changelog_list, s.total_rows, s.delta_rows, s.changelog_rows, s.watermark,
                      s.next_row_id, TextOf(json["operation"]), TextOf(json["writerVersion"]));
  }
  return TableOf(NumberedFields(R"(
      snapshot_id BIGINT NOT NULL, schema_id BIGINT NOT NULL, commit_user STRING NOT NULL,
      commit_identifier BIGINT NOT NULL, commit_kind STRING NOT NULL, commit_time TIMESTAMP(3) NOT NULL,
      base_manifest_list STRING NOT NULL, delta_manifest_list STRING NOT NULL, changelog_manifest_list STRING,
      total_record_count BIGINT, delta_record_count BIGINT, changelog_record_count BIGINT, watermark BIGINT,
      next_row_id BIGINT, operation STRING, writer_version STRING)"),
                 rows);
}

Result<MetadataTable> SchemasTable(const Store& store) {
  std::vector<std::tuple<int64_t, std::string, std::string, std::string, std::string, MaybeText, int64_t>> rows;
  for (const int64_t id : LIMNO_TRY(store.ListNumbered("schema"))) {
    const std::shared_ptr<const TableSchema> schema = LIMNO_TRY(store.SchemaAt(id));
    Json json = LIMNO_TRY(ReadJson(store, NumberedPath(store.address(), "schema", id)));
    rows.emplace_back(id, json["fields"].dump(), json["partitionKeys"].dump(), json["primaryKeys"].dump(),
                      Json(schema->raw_options).dump(), schema->comment, schema->time_millis);
  }
  return TableOf(NumberedFields(R"(
      schema_id BIGINT NOT NULL, fields STRING NOT NULL, partition_keys STRING NOT NULL, primary_keys STRING NOT NULL,
      options STRING NOT NULL, comment STRING, update_time TIMESTAMP(3) NOT NULL)"),
                 rows);
}

Result<MetadataTable> OptionsTable(const Store& store) {
  return TableOf(NumberedFields("key STRING NOT NULL, value STRING NOT NULL"),
                 std::vector<std::pair<std::string, std::string>>(std::from_range, store.schema().raw_options));
}

Result<MetadataTable> AggregationFieldsTable(const Store& store) {
  const RawOptions& options = store.schema().raw_options;
  std::vector<std::tuple<std::string, std::string, std::string, std::string, MaybeText>> rows;
  for (const Field& field : store.schema().fields) {
    const std::string prefix = std::format("fields.{}.", field.name);
    std::vector<std::string> keys;
    std::vector<std::string> values;
    for (auto at = options.lower_bound(prefix); at != options.end() && at->first.starts_with(prefix); ++at) {
      keys.push_back(at->first);
      values.push_back(at->second);
    }
    rows.emplace_back(field.name, ToString(field.type), std::format("[{}]", Join(values)),
                      std::format("[{}]", Join(keys)), field.comment.empty() ? MaybeText() : field.comment);
  }
  return TableOf(NumberedFields(R"(
      field_name STRING NOT NULL, field_type STRING NOT NULL, function STRING, function_options STRING,
      comment STRING)"),
                 rows);
}

Result<MetadataTable> TagsTable(const Store& store) {
  std::vector<std::tuple<std::string, int64_t, int64_t, int64_t, int64_t, MaybeLong, MaybeText>> rows;
  for (const Tag& tag : LIMNO_TRY(ListTags(store.address()))) {
    rows.emplace_back(tag.name, tag.snapshot.id, tag.snapshot.schema_id, tag.snapshot.time_millis,
                      tag.snapshot.total_rows, tag.created_wall_millis, tag.retained_millis.transform(DurationText));
  }
  return TableOf(NumberedFields(R"(
      tag_name STRING NOT NULL, snapshot_id BIGINT NOT NULL, schema_id BIGINT NOT NULL,
      commit_time TIMESTAMP(3) NOT NULL, record_count BIGINT, create_time TIMESTAMP(3), time_retained STRING)"),
                 rows);
}

Result<MetadataTable> BranchesTable(const Store& store) {
  std::vector<std::pair<std::string, int64_t>> rows;
  for (const std::string& name : LIMNO_TRY(ListBranches(store.address()))) {
    const std::string directory = LIMNO_TRY(store.address().OnBranch(name)).branch_root();
    const Result<MaybeLong> time = store.context().file_system().ModifiedMillis(directory);
    // A store without directories has no time for one.
    rows.emplace_back(name, IsNotFound(time) ? 0 : LIMNO_TRY(time).value_or(0));
  }
  return TableOf(NumberedFields("branch_name STRING NOT NULL, create_time TIMESTAMP(3) NOT NULL"), rows);
}

Result<MetadataTable> ConsumersTable(const Store& store) {
  std::vector<std::pair<std::string, int64_t>> rows;
  for (const Consumer& consumer : LIMNO_TRY(ListConsumers(store.address()))) {
    rows.emplace_back(consumer.id, consumer.next_snapshot);
  }
  return TableOf(NumberedFields("consumer_id STRING NOT NULL, next_snapshot_id BIGINT NOT NULL"), rows);
}

Result<MetadataTable> StatisticsTable(const Store& store) {
  std::vector<std::tuple<int64_t, int64_t, MaybeLong, MaybeLong, std::string>> rows;
  if (store.snapshot() != nullptr && store.snapshot()->statistics) {
    const std::string path = std::format("{}/statistics/{}", store.root(), *store.snapshot()->statistics);
    Json json = LIMNO_TRY(ReadJson(store, path));
    const MaybeLong snapshot = LongOf(json["snapshotId"]);
    const MaybeLong schema = LongOf(json["schemaId"]);
    if (!snapshot || !schema) return Corrupt("{} does not name its snapshot and schema", path);
    rows.emplace_back(*snapshot, *schema, LongOf(json["mergedRecordCount"]), LongOf(json["mergedRecordSize"]),
                      json["colStats"].dump(2));
  }
  return TableOf(NumberedFields(R"(
      snapshot_id BIGINT NOT NULL, schema_id BIGINT NOT NULL, mergedRecordCount BIGINT, mergedRecordSize BIGINT,
      colstat STRING)"),
                 rows);
}

}  // namespace limno::paimon

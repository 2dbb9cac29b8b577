#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "iceberg/metadata/change.h"
#include "iceberg/metadata/version_files.h"
#include "support/testing.h"

namespace limno::iceberg {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

constexpr std::string_view kEverything = R"json({
  "format-version": 3, "table-uuid": "9c12d441-03fe-4693-9a96-a0705ddf69c1", "location": "s3://b/t",
  "last-sequence-number": 2, "last-updated-ms": 3000, "last-column-id": 31, "next-row-id": 7,
  "x-owner": {"ids": [9007199254740993, null]},
  "current-schema-id": 4,
  "schemas": [{"type": "struct", "schema-id": 4, "identifier-field-ids": [1], "fields": [
    {"id": 1, "name": "id", "required": true, "type": "long", "doc": "Caf\u00e9 \"key\"",
     "initial-default": -9223372036854775808, "write-default": 9007199254740993},
    {"id": 2, "name": "b", "required": false, "type": "boolean", "write-default": true},
    {"id": 3, "name": "f", "required": false, "type": "float", "initial-default": 0.1},
    {"id": 4, "name": "d", "required": false, "type": "double", "initial-default": 1.0},
    {"id": 5, "name": "n", "required": false, "type": "decimal(9, 2)", "initial-default": "14.20"},
    {"id": 6, "name": "day", "required": false, "type": "date", "initial-default": "1969-12-31"},
    {"id": 7, "name": "t", "required": false, "type": "time", "initial-default": "22:31:08.123456"},
    {"id": 8, "name": "ts", "required": false, "type": "timestamp", "initial-default": "2017-11-16T22:31:08.123456"},
    {"id": 9, "name": "tz", "required": false, "type": "timestamptz_ns",
     "initial-default": "2017-11-16T22:31:08.123456789+00:00"},
    {"id": 10, "name": "s", "required": false, "type": "string", "initial-default": " NULL ", "write-default": ""},
    {"id": 11, "name": "u", "required": false, "type": "uuid",
     "initial-default": "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
    {"id": 12, "name": "x", "required": false, "type": "fixed[4]", "initial-default": "000102ff"},
    {"id": 13, "name": "y", "required": false, "type": "binary", "initial-default": ""},
    {"id": 14, "name": "v", "required": false, "type": "variant"},
    {"id": 15, "name": "g", "required": false, "type": "geometry(OGC:CRS84)"},
    {"id": 16, "name": "k", "required": false, "type": "unknown"},
    {"id": 17, "name": "m", "required": true, "type": {"type": "map", "key-id": 20, "key": "string", "value-id": 21,
     "value-required": false, "value": {"type": "list", "element-id": 30, "element-required": true, "element":
       {"type": "struct", "fields": [{"id": 31, "name": "a.b", "required": false, "type": "int"}]}}}}]}],
  "default-spec-id": 1, "last-partition-id": 1002,
  "partition-specs": [{"spec-id": 0, "fields": [
      {"source-ids": [1, 2], "field-id": 1000, "name": "z", "transform": "zorder"}]},
    {"spec-id": 1, "fields": [{"source-id": 1, "field-id": 1001, "name": "id_bucket", "transform": "bucket[16]"}]}],
  "default-sort-order-id": 2,
  "sort-orders": [{"order-id": 2, "fields": [
    {"source-id": 6, "transform": "month", "direction": "desc", "null-order": "nulls-last"}]}],
  "properties": {"owner": "sales"},
  "current-snapshot-id": 9223372036854775807,
  "snapshots": [
    {"snapshot-id": 9007199254740993, "sequence-number": 1, "timestamp-ms": 1000, "manifest-list": "s3://b/t/1.avro",
     "summary": {"operation": "append"}, "schema-id": 4, "first-row-id": 0, "added-rows": 7},
    {"snapshot-id": 9223372036854775807, "parent-snapshot-id": 9007199254740993, "sequence-number": 2,
     "timestamp-ms": 2000, "manifest-list": "s3://b/t/2.avro", "summary": {"operation": "delete"}}],
  "refs": {"main": {"snapshot-id": 9223372036854775807, "type": "branch", "min-snapshots-to-keep": 3,
                    "max-snapshot-age-ms": 5},
           "first": {"snapshot-id": 9007199254740993, "type": "tag", "max-ref-age-ms": 6}},
  "snapshot-log": [{"timestamp-ms": 1000, "snapshot-id": 9007199254740993},
                   {"timestamp-ms": 2000, "snapshot-id": 9223372036854775807}],
  "metadata-log": [{"timestamp-ms": 1000, "metadata-file": "s3://b/t/metadata/v1.metadata.json"}],
  "statistics": [{"snapshot-id": 9007199254740993, "statistics-path": "s3://b/t/s.puffin", "blob-metadata": []}],
  "partition-statistics": [{"snapshot-id": 9223372036854775807, "statistics-path": "p", "file-size-in-bytes": 4}]
})json";

constexpr int64_t kFirst = 9007199254740993;

// The document with the JSON `value` at a JSON pointer.
Result<TableMetadata> ParseWith(const std::string& pointer, std::string_view value) {
  Json json = Json::parse(kEverything);
  json[Json::json_pointer(pointer)] = Json::parse(value);
  return ParseTableMetadata(json.dump());
}

Result<TableMetadata> Apply(std::vector<Update> updates, std::vector<Requirement> requirements = {}) {
  return ApplyChange(Must(ParseTableMetadata(kEverything)), {std::move(requirements), std::move(updates)}, 5000);
}

TEST(TableMetadata, LosesNothingOnARoundTrip) {
  const TableMetadata table = Must(ParseTableMetadata(kEverything));
  EXPECT_EQ(ToJson(table), Json::parse(kEverything).dump());
  const std::string packed = Must(EncodeVersion(table, true));
  EXPECT_TRUE(packed.starts_with("\x1f\x8b"));
  EXPECT_EQ(ToJson(Must(DecodeVersion(packed))), ToJson(table));
  EXPECT_EQ(DecodeVersion(packed.substr(0, packed.size() / 2)).error().kind, ErrorKind::kCorrupt);
}

TEST(TableMetadata, GivesLimnosTypes) {
  const TableMetadata table = Must(ParseTableMetadata(kEverything));
  const auto type_of = [&](int32_t id) { return limno::ToString(FindNested(table.schema().fields, id)->type); };
  EXPECT_EQ(type_of(7), "TIME(6)");
  EXPECT_EQ(type_of(9), "TIMESTAMP(9) WITH LOCAL TIME ZONE");
  EXPECT_EQ(type_of(12), "BINARY(4)");
  EXPECT_EQ(type_of(17), "MAP<STRING NOT NULL, ARRAY<ROW<`a.b` INT> NOT NULL>> NOT NULL");
  EXPECT_EQ(FindNested(table.schema().fields, 12)->initial_default, "\\x000102ff");
  EXPECT_EQ(PathsOf(table.schema().fields).at(31), "m.value.element.a.b");
  EXPECT_EQ(type_of(14), "VARIANT");
}

TEST(TableMetadata, ReadsTheOldestLayout) {
  const TableMetadata table = Must(ParseTableMetadata(R"({
    "format-version": 1, "location": "/t/", "last-updated-ms": 1, "last-column-id": 1, "current-snapshot-id": 5,
    "schema": {"type": "struct", "fields": [{"id": 1, "name": "a", "required": false, "type": "int"}]},
    "partition-spec": [{"name": "a", "transform": "identity", "source-id": 1}],
    "snapshots": [{"snapshot-id": 5, "timestamp-ms": 1, "manifests": ["/t/m.avro"]}]})"));
  EXPECT_EQ(table.location, "/t");
  EXPECT_EQ(table.spec().fields.at(0).id, 1000);
  EXPECT_EQ(table.last_partition_id, 1000);
  EXPECT_EQ(table.Head()->manifests, std::vector<std::string>{"/t/m.avro"});
  const Json written = Json::parse(ToJson(table));
  EXPECT_EQ(written["schema"], written["schemas"][0]);
  EXPECT_EQ(written["partition-spec"], written["partition-specs"][0]["fields"]);
  EXPECT_FALSE(written.contains("last-sequence-number"));
}

TEST(TableMetadata, RefusesByName) {
  for (const auto& [pointer, value, message] : std::vector<std::array<std::string, 3>>{
           {"/format-version", "4", "format version 4"},
           {"/encryption-keys", "[{}]", "encrypted"},
           {"/schemas/0/fields/1/type", "\"interval\"", "column \"b\": the type interval"},
           {"/schemas/0/fields/16/initial-default", R"({"keys": ["a"]})", "column \"m\": its default"},
           {"/schemas/0/fields/11/initial-default", "\"xyz\"", "column \"x\": its default"},
           {"/schemas/0/fields/1/id", "1", "two fields have the id 1"},
           {"/snapshots/0/snapshot-id", "9223372036854775808", "not an integer of 64 bits"},
           {"/snapshots/0/timestamp-ms", "1.5", "not an integer"},
           {"/current-schema-id", "0", "no schema 0"},
           {"/default-spec-id", "7", "no partition spec 7"},
           {"/current-snapshot-id", "9007199254740993", "main branch"},
           {"/refs/first/snapshot-id", "1", "snapshot 1 of \"first\" is missing"},
           {"/location", "null", "\"location\" is missing"}}) {
    EXPECT_THAT(ErrorText(ParseWith(pointer, value)), HasSubstr(message));
  }
  EXPECT_THAT(ErrorText(ParseTableMetadata(std::string(1 << 20, '['))), HasSubstr("nests more than"));
  EXPECT_EQ(ParseTableMetadata("[]").error().kind, ErrorKind::kCorrupt);
}

TEST(TableMetadata, AncestryEndsAtACycle) {
  const TableMetadata table = Must(ParseWith("/snapshots/0/parent-snapshot-id", "9223372036854775807"));
  EXPECT_EQ(table.Ancestry(table.Head()).size(), 2);
}

TEST(Change, ChecksEachRequirement) {
  Must(Apply({}, {AssertUuid{"9C12D441-03FE-4693-9A96-A0705DDF69C1"}, AssertRef{"first", kFirst}, AssertRef{"none"},
                  AssertLastColumnId{31}, AssertSchemaId{4}, AssertLastPartitionId{1002}, AssertSpecId{1},
                  AssertSortOrderId{2}}));
  for (const Requirement& broken : std::vector<Requirement>{
           AssertUuid{"other"}, AssertRef{"first"}, AssertRef{"first", 1}, AssertRef{"none", 1}, AssertCreate{},
           AssertLastColumnId{}, AssertSchemaId{}, AssertLastPartitionId{}, AssertSpecId{}, AssertSortOrderId{}}) {
    EXPECT_THAT(ErrorText(Apply({}, {broken})), HasSubstr("has changed")) << broken.index();
  }
}

TEST(Change, AddsSnapshotsInOrder) {
  Snapshot next{.id = 3, .parent_id = INT64_MAX, .sequence = 3, .time_millis = 10, .first_row_id = 7, .added_rows = 2};
  const TableMetadata table = Must(Apply({AddSnapshot{next}, SetRef{"main", {.snapshot_id = 3}}}));
  EXPECT_EQ(table.last_sequence, 3);
  EXPECT_EQ(table.next_row_id, 9);
  EXPECT_EQ(table.snapshot_log.back().snapshot_id, 3);
  EXPECT_EQ(table.snapshot_log.back().time_millis, 2000) << "the log may not run backwards";
  next.first_row_id = 6;
  EXPECT_THAT(ErrorText(Apply({AddSnapshot{next}})), HasSubstr("row id 6 has been used"));
  next.sequence = 2;
  EXPECT_THAT(ErrorText(Apply({AddSnapshot{next}})), HasSubstr("sequence number 2 has been used"));
}

TEST(Change, RemovesWhatBelongsToASnapshot) {
  const TableMetadata table = Must(Apply({RemoveSnapshots{{kFirst}}}));
  EXPECT_FALSE(table.refs.contains("first"));
  EXPECT_EQ(table.snapshot_log.size(), 1);
  EXPECT_EQ(table.statistics.size(), 0);
  EXPECT_EQ(table.partition_statistics.size(), 1);
  EXPECT_EQ(Must(Apply({RemoveSnapshots{{INT64_MAX}}})).snapshot_log.size(), 0) << "a gap would mislead time travel";
}

TEST(Change, ReusesEqualDefinitionsAndKeepsThePresentOnes) {
  const TableMetadata base = Must(ParseTableMetadata(kEverything));
  const TableMetadata same =
      Must(Apply({AddSchema{base.schema()}, AddSpec{{-1, base.spec().fields}}, AddSortOrder{base.sort_order()}}));
  EXPECT_EQ(same.schemas.size() + same.specs.size() + same.sort_orders.size(), 4);
  const TableMetadata other =
      Must(Apply({AddSpec{{.id = -1}}, SetDefaultSpec{}, RemoveSpecs{{0, 1}}, AddSortOrder{}, SetDefaultSortOrder{}}));
  EXPECT_EQ(other.spec_id, 2);
  EXPECT_EQ(other.specs.size(), 1);
  EXPECT_EQ(other.sort_order_id, 0);
  for (const Update& bad : std::vector<Update>{RemoveSchemas{{4}}, RemoveSpecs{{1}}, SetCurrentSchema{},
                                               SetDefaultSpec{9}, AddSpec{{.id = 1}}, AssignUuid{"other"},
                                               UpgradeFormatVersion{2}, SetRef{"main", {kFirst, false}}}) {
    EXPECT_FALSE(Apply({bad}).ok()) << bad.index();
  }
}

TEST(Settings, KeepMoreWhereIcebergsAndAmorosKeysDisagree) {
  const auto age = [](const Properties& properties) { return Must(ParseSettings(properties)).max_snapshot_age_millis; };
  EXPECT_EQ(age({}), 5 * 86'400'000);
  EXPECT_EQ(age({{"snapshot.keep.duration", "2"}}), 120'000);
  EXPECT_EQ(age({{"snapshot.keep.duration", "2s"}, {"history.expire.max-snapshot-age-ms", "1"}}), 2000);
  EXPECT_EQ(age({{"snapshot.keep.duration", "2s"}, {"history.expire.max-snapshot-age-ms", "3000"}}), 3000);
}

TEST(Settings, DeleteFilesFollowDataFiles) {
  const Settings settings = Must(ParseSettings({{"write.format.default", "AVRO"}}));
  EXPECT_EQ(settings.delete_format, FileFormat::kAvro);
  EXPECT_EQ(settings.delete_options.codec, "deflate");
  EXPECT_EQ(Must(ParseSettings({})).data_options.codec, "gzip");
}

TEST(Settings, LimitTheColumnsWithMetrics) {
  const auto modes = Must(MetricsModes(Must(ParseWith("/properties", R"({
    "write.metadata.metrics.max-inferred-column-defaults": "2", "write.metadata.metrics.column.s": "full"})"))));
  EXPECT_EQ(modes.at(2).length, 16);
  EXPECT_FALSE(modes.at(3).counts);
  EXPECT_EQ(modes.at(6).length, 16) << "the table is sorted by it";
  EXPECT_EQ(modes.at(10).length, SIZE_MAX);
  EXPECT_FALSE(modes.contains(31));
}

}  // namespace
}  // namespace limno::iceberg

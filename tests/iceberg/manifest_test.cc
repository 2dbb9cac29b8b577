#include "iceberg/metadata/manifest.h"

#include <cmath>
#include <filesystem>
#include <set>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "iceberg/metadata/metrics.h"
#include "iceberg/metadata/partition.h"
#include "iceberg/read/metadata_tables.h"
#include "io/files.h"
#include "model/field_path.h"
#include "model/value_text.h"
#include "support/random_data.h"
#include "support/testing.h"

namespace limno::iceberg {
namespace {

using enum EntryStatus;
using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::string_literals;

constexpr std::string_view kAllTypes =
    "a BOOLEAN, b INT, c BIGINT, d FLOAT, e DOUBLE, f DECIMAL(9, 2), g DECIMAL(38, 0), h DATE, i TIME(6), "
    "j TIMESTAMP(6), k TIMESTAMPTZ(6), `l m` STRING, n BYTES";

Schema Numbered(std::string_view sql) {
  Schema fields = Must(ParseSchema(sql));
  for (size_t i = 0; i < fields.size(); ++i) fields[i].id = static_cast<int32_t>(i) + 1;
  return fields;
}

std::string Text(const std::optional<std::string>& bytes) { return bytes ? std::format("{:?}", *bytes) : "-"; }
std::string Text(std::optional<int64_t> number) { return number ? std::to_string(*number) : "-"; }

std::string Text(const ContentFile& f) {
  std::string text =
      std::format("{} {} {} {:?} {} {} {} {} {} {} {} {}", static_cast<int>(f.content), f.path, f.format,
                  PartitionKey(f.spec_id, f.partition), f.rows, f.bytes, Text(f.key_metadata), Text(f.sort_order_id),
                  Text(f.first_row_id), Text(f.referenced_data_file), Text(f.content_offset), Text(f.content_bytes));
  for (const int64_t offset : f.split_offsets) text += std::format(" @{}", offset);
  for (const int32_t id : f.equality_ids) text += std::format(" ={}", id);
  for (const ColumnMetrics& m : f.metrics) {
    text += std::format(" [{} {} {} {} {} {} {}]", m.id, Text(m.bytes), Text(m.values), Text(m.nulls), Text(m.nans),
                        Text(m.lower), Text(m.upper));
  }
  return text;
}

Entry NewEntry(ManifestEntry entry) { return std::make_shared<ManifestEntry>(std::move(entry)); }

ContentFile NewFile(std::string path, int64_t rows, std::vector<Value> partition = {}) {
  return {.path = std::move(path), .format = "PARQUET", .partition = std::move(partition), .rows = rows, .bytes = 100};
}

class Manifests : public testing::Test {
 protected:
  // The first `partitioned` columns are identity partitions.
  Store NewStore(int version, std::string_view columns = "a INT", size_t partitioned = 0) {
    TableMetadata metadata{.format_version = version,
                           .uuid = "f79c3e09-677c-4bbd-a479-3f349cb785e7",
                           .location = directory_ / std::to_string(tables_++),
                           .last_column_id = 100,
                           .schemas = {{.fields = Numbered(columns)}},
                           .specs = {{}},
                           .last_partition_id = 1100,
                           .sort_orders = {{}},
                           .properties = {{"commit.manifest.target-size-bytes", "20000"}}};
    for (const Field& field : Fields(metadata.schemas[0].fields).first(partitioned)) {
      metadata.specs[0].fields.push_back({field.id, 999 + field.id, field.name});
    }
    Must(WriteFile(context_.file_system(), metadata.location + "/metadata/v1.metadata.json", ToJson(metadata)));
    return Must(Store::Open({.path = metadata.location, .context = context_}));
  }

  static Store Changed(const Store& store, const std::function<void(TableMetadata&)>& change) {
    TableMetadata metadata = store.metadata();
    change(metadata);
    return Must(store.With(std::move(metadata)));
  }

  std::vector<ManifestFile> Write(const Store& store, const Entries& entries) {
    return Must(WriteManifests(store, snapshot_, entries, new_files_));
  }

  std::vector<ManifestFile> ThroughList(const Store& store, std::vector<ManifestFile> manifests) {
    Must(WriteManifestList(store, snapshot_, std::move(manifests), new_files_));
    return Must(ReadManifestList(store, snapshot_));
  }

  // The snapshot id, both sequence numbers and the first row id of each entry.
  static std::vector<std::string> Inherited(const Store& store, const ManifestFile& manifest) {
    std::vector<std::string> lines;
    for (const Entry& e : Must(ReadManifest(store, manifest))) {
      lines.push_back(std::format("{} {} {} {}", Text(e->snapshot_id), Text(e->sequence), Text(e->file_sequence),
                                  Text(e->file.first_row_id)));
    }
    return lines;
  }

  TempDirectory directory_;
  Context context_{{.threads = 1}};
  NewFiles new_files_{context_};
  Snapshot snapshot_{.id = 77, .sequence = 5};
  int tables_ = 0;
};

ContentFile RandomFile(RandomData& random, Fields partition, int version, bool deletes) {
  ContentFile file = NewFile(std::format("/data/{}", random.Between(0, INT64_MAX)), random.Between(0, 1000));
  const auto number = [&] { return random.OneIn(3) ? std::nullopt : std::optional(random.Between(0, 1 << 30)); };
  for (const Field& field : partition) file.partition.push_back(random.OneIn(9) ? Value() : random.Scalar(field.type));
  for (const Field& field : partition) {
    if (random.OneIn(2)) continue;
    file.metrics.push_back({field.id - 999, number(), number(), number(), number()});
    (random.OneIn(2) ? file.metrics.back().lower : file.metrics.back().upper) =
        EncodeBound(random.Scalar(field.type), field.type);
  }
  file.split_offsets.resize(random.Between(0, 2), 4);
  file.sort_order_id = number();
  if (random.OneIn(9)) file.key_metadata = "key";
  if (!deletes) return file;
  file.content = random.Pick({Content::kPositionDeletes, Content::kEqualityDeletes});
  if (file.content == Content::kEqualityDeletes) {
    file.equality_ids = {2, 1};
  } else if (random.OneIn(2)) {
    file.referenced_data_file = "/data/0";
    if (version == 3) std::tie(file.format, file.content_offset, file.content_bytes) = std::tuple("PUFFIN", 4, 40);
  }
  return file;
}

TEST_F(Manifests, ComeBackAsTheyWereWritten) {
  RandomData random(1);
  for (const auto& [version, deletes] : {std::pair(1, false), {2, false}, {2, true}, {3, false}, {3, true}}) {
    const Store store = NewStore(version, kAllTypes, 13);
    const Schema partition = Must(PartitionFields(store.metadata(), store.metadata().spec()));
    Entries entries;
    for (int i = 0; i < 600; ++i) {
      ManifestEntry entry{random.Pick({kAdded, kExisting, kDeleted}), 9, 3, 4,
                          RandomFile(random, partition, version, deletes)};
      if (version == 3 && !deletes) entry.file.first_row_id = i;
      entries.push_back(NewEntry(entry));
    }
    const std::vector<ManifestFile> manifests = ThroughList(store, Write(store, entries));
    EXPECT_GT(manifests.size(), 1);
    auto next = entries.begin();
    for (const ManifestFile& manifest : manifests) {
      EXPECT_EQ(manifest.bytes, std::filesystem::file_size(manifest.path));
      EXPECT_EQ(manifest.holds_deletes, deletes);
      EXPECT_EQ(manifest.min_sequence, version == 1 ? 0 : 3);
      const Entries read = Must(ReadManifest(store, manifest));
      const Entries lean = Must(ReadManifest(store, manifest, std::vector{12, 2}));
      EXPECT_EQ(manifest.added_files, std::ranges::count(read, kAdded, &ManifestEntry::status));
      for (size_t i = 0; i < read.size(); ++i, ++next) {
        ASSERT_EQ(read[i]->status, (*next)->status);
        ASSERT_EQ(Text(read[i]->file), Text((*next)->file));
        ContentFile expected = (*next)->file;
        expected.split_offsets.clear();
        std::erase_if(expected.metrics, [](const ColumnMetrics& m) { return m.id != 2 && m.id != 12; });
        for (ColumnMetrics& metrics : expected.metrics) metrics.bytes.reset();
        ASSERT_EQ(Text(lean[i]->file), Text(expected));
      }
    }
    EXPECT_EQ(next, entries.end());
  }
}

TEST_F(Manifests, EntriesInheritWhatTheyLack) {
  const Store store = Changed(NewStore(3), [](TableMetadata& metadata) { metadata.next_row_id = 1000; });
  ContentFile numbered = NewFile("numbered", 7);
  numbered.first_row_id = 20;
  std::vector<ManifestFile> manifests =
      Write(store, {NewEntry({.file = NewFile("new", 10)}), NewEntry({kDeleted, {}, 1, 1, NewFile("gone", 500)}),
                    NewEntry({kExisting, 8, 3, 4, numbered}), NewEntry({kExisting, 8, 3, {}, NewFile("upgraded", 30)}),
                    NewEntry({.sequence = 2, .file = NewFile("compacted", 1)})});
  manifests.append_range(Write(store, {NewEntry({.file = NewFile("other", 2)})}));
  manifests = ThroughList(store, manifests);
  EXPECT_THAT(Inherited(store, manifests[0]),
              ElementsAre("77 5 5 1000", "77 1 1 -", "8 3 4 20", "8 3 - 1010", "77 2 5 1040"));
  EXPECT_THAT(Inherited(store, manifests[1]), ElementsAre("77 5 5 1048"));
  EXPECT_EQ(manifests[0].min_sequence, 2);
  EXPECT_EQ(snapshot_.first_row_id, 1000);
  EXPECT_EQ(snapshot_.added_rows, 50);

  EXPECT_EQ(ThroughList(store, manifests)[1].first_row_id, 1048);
  EXPECT_EQ(snapshot_.added_rows, 0);
  EXPECT_THAT(ThroughList(store, {}), testing::IsEmpty());
}

TEST_F(Manifests, OfVersion1ServeLaterVersionsAndWiderTypes) {
  const Store old = NewStore(1, "a INT, b FLOAT", 2);
  const std::vector<Value> partition{int64_t{-3}, 1.5};
  snapshot_.manifests = {Write(old, {NewEntry({.file = NewFile("x", 10, partition)}),
                                     NewEntry({kExisting, 8, {}, {}, NewFile("y", 5, partition)})})[0]
                             .path};
  const Store store = Changed(old, [](TableMetadata& metadata) {
    metadata.format_version = 3;
    metadata.schemas[0].fields = Numbered("renamed BIGINT, b DOUBLE");
  });
  const std::vector<ManifestFile> unlisted = Must(ReadManifestList(store, snapshot_));
  EXPECT_THAT(Inherited(store, unlisted[0]), ElementsAre("77 0 0 -", "8 0 0 -"));
  const ManifestFile manifest = ThroughList(store, unlisted)[0];
  EXPECT_EQ(manifest.existing_rows, 5);
  EXPECT_THAT(Inherited(store, manifest), ElementsAre("77 0 0 0", "8 0 0 10"));
  EXPECT_TRUE(Must(ReadManifest(store, manifest))[0]->file.partition == partition);
}

TEST_F(Manifests, KeepThePartitionsOfAnUnknownTransformApart) {
  const Store known = NewStore(2, "a INT", 1);
  const Entries entries{NewEntry({.file = NewFile("x", 1, {int64_t{4}})})};
  const Store store =
      Changed(known, [](TableMetadata& metadata) { metadata.specs[0].fields[0].transform = ParseTransform("zorder"); });
  EXPECT_TRUE(Must(ReadManifest(store, Write(known, entries)[0]))[0]->file.partition[0] == Value("4"));
  EXPECT_THAT(ErrorText(WriteManifests(store, snapshot_, entries, new_files_)), HasSubstr("zorder"));
}

TEST_F(Manifests, RefuseWhatWouldLoseDeletesOrFiles) {
  const Store store = NewStore(2);
  EXPECT_THAT(ErrorText(WriteManifests(store, snapshot_, Entries{NewEntry({kExisting, 8, {}, {}, NewFile("x", 1)})},
                                       new_files_)),
              HasSubstr("has lost its snapshot id or sequence number"));
  ManifestFile manifest = Write(store, {NewEntry({.file = NewFile("x", 1)})})[0];
  manifest.holds_deletes = true;
  EXPECT_THAT(ErrorText(ReadManifest(store, manifest)), HasSubstr("x does not belong in a manifest of deletes"));
  manifest.holds_deletes = false;
  for (int64_t bytes = manifest.bytes - 1; bytes > manifest.bytes - 150; --bytes) {
    std::filesystem::resize_file(manifest.path, bytes);
    ASSERT_THAT(ErrorText(ReadManifest(store, manifest)), HasSubstr(manifest.path));
  }
}

TEST_F(Manifests, AreSkippedByTheirSummaries) {
  const Store store = NewStore(2, "a INT, b DOUBLE, c DOUBLE, d STRING", 4);
  const ManifestFile manifest =
      ThroughList(store, Write(store, {NewEntry({.file = NewFile("x", 1, {int64_t{2}, -0.0, {}, {}})}),
                                       NewEntry({.file = NewFile("y", 1, {int64_t{5}, 1.0, double{NAN}, {}})})}))[0];
  const Schema partition = Must(PartitionFields(store.metadata(), store.metadata().spec()));
  const auto may_match = [&](std::string_view filter) {
    return MayMatch(Must(Bind(Must(ParseFilter(filter)), partition)), partition, manifest);
  };
  for (const auto* filter : {"a = 3", "a <= 2", "b = 0", "c = 'NaN'", "c IS NULL", "c IS NOT NULL", "d IS NULL"}) {
    EXPECT_TRUE(may_match(filter)) << filter;
  }
  for (const auto* filter : {"a = 6", "a < 2", "a IS NULL", "b < 0", "b > 1", "d = 'x'", "d IS NOT NULL"}) {
    EXPECT_FALSE(may_match(filter)) << filter;
  }
}

TEST_F(Manifests, OfSeveralUuidsHaveNoSummaryThatJavaWouldMisread) {
  const Store store = NewStore(2, "u UUID", 1);
  const auto entry = [](char byte) { return NewEntry({.file = NewFile("x", 1, {std::string(16, byte)})}); };
  EXPECT_TRUE(Write(store, {entry('a')})[0].partitions);
  const ManifestFile manifest = ThroughList(store, Write(store, {entry('a'), entry('\xf0')}))[0];
  EXPECT_FALSE(manifest.partitions);
  EXPECT_TRUE(Must(ReadManifest(store, manifest))[1]->file.partition[0] == Value(std::string(16, '\xf0')));
}

void CollectIds(Fields fields, std::multiset<int32_t>& ids) {
  for (const Field& field : fields) {
    ids.insert(field.id);
    CollectIds(field.type.children, ids);
  }
}

TEST_F(Manifests, ShowInMetadataTables) {
  const Store empty = Changed(NewStore(2, "a INT", 1), [](TableMetadata& m) { m.specs.push_back({.id = 1}); });
  ContentFile deletes = NewFile("d", 3);
  deletes.content = Content::kEqualityDeletes;
  deletes.spec_id = 1;
  std::vector<ManifestFile> manifests = Write(
      empty, {NewEntry({.file = NewFile("x", 10, {int64_t{2}})}), NewEntry({.file = NewFile("y", 20, {int64_t{2}})}),
              NewEntry({kDeleted, {}, 1, 1, NewFile("z", 5, {int64_t{9}})})});
  manifests.append_range(Write(empty, {NewEntry({.file = deletes})}));
  ThroughList(empty, manifests);
  snapshot_.time_millis = 1000;
  snapshot_.summary = {{"operation", "overwrite"}, {"added-records", "30"}};
  const Store store = Changed(empty, [&](TableMetadata& metadata) {
    metadata.snapshots = {snapshot_};
    metadata.refs = {{"main", {77}}, {"v1", {.snapshot_id = 77, .is_branch = false}}};
    metadata.snapshot_log = {{500, 66}, {1000, 77}};
    metadata.metadata_log = {{100, "first"}};
    metadata.updated_millis = 1000;
  });
  const std::vector<std::array<std::string_view, 3>> cases{{"snapshots", "committed_at", "1000000 "},
                                                           {"snapshots", "operation", "overwrite "},
                                                           {"history", "is_current_ancestor", "0 1 "},
                                                           {"refs", "type", "BRANCH TAG "},
                                                           {"metadata_log_entries", "latest_snapshot_id", "NULL 77 "},
                                                           {"manifests", "added_data_files_count", "2 0 "},
                                                           {"manifests", "added_delete_files_count", "0 1 "},
                                                           {"all_manifests", "reference_snapshot_id", "77 77 "},
                                                           {"files", "spec_id", "0 0 1 "},
                                                           {"data_files", "file_path", "x y "},
                                                           {"delete_files", "content", "2 "},
                                                           {"all_files", "record_count", "10 20 3 "},
                                                           {"entries", "status", "1 1 2 1 "},
                                                           {"partitions", "record_count", "0 30 "},
                                                           {"partitions", "equality_delete_record_count", "3 0 "},
                                                           {"partitions", "last_updated_snapshot_id", "77 77 "}};
  for (const auto& [name, column, expected] : cases) {
    const MetadataTable table = Must(ReadMetadataTable(store, &snapshot_, name));
    std::multiset<int32_t> ids;
    CollectIds(table.fields, ids);
    EXPECT_TRUE(std::ranges::adjacent_find(ids) == ids.end()) << name;
    std::string text;
    for (const Batch& batch : table.batches) {
      for (size_t i = 0; i < table.fields.size(); ++i) {
        Must(arrow::MakeArray(batch.columns[i])->ValidateFull());
        EXPECT_TRUE(batch.columns[i]->type->Equals(ToArrow(table.fields[i].type)));
        for (int64_t row = 0; row < batch.rows && table.fields[i].name == column; ++row) {
          const Value value = ValueAt(*batch.columns[i], row);
          text += FormatValue(value, value.index() == 1 ? DataType{.id = TypeId::kBigInt} : table.fields[i].type) + " ";
        }
      }
    }
    EXPECT_EQ(text, expected) << name << " " << column;
    EXPECT_EQ(Must(ReadMetadataTable(empty, nullptr, name)).batches.size(), name == "metadata_log_entries" ? 1 : 0);
  }
  const MetadataTable files = Must(ReadMetadataTable(store, &snapshot_, "files"));
  EXPECT_TRUE(ValueAt(*Must(ColumnOf(files.fields, files.batches[0], 1000, context_)), 0) == Value(int64_t{2}));
  EXPECT_TRUE(IsNull(ValueAt(*Must(ColumnOf(files.fields, files.batches[1], 1000, context_)), 0)));
  EXPECT_THAT(ErrorText(ReadMetadataTable(store, nullptr, "file")), HasSubstr("has snapshots, history, refs"));
}

TEST(Bounds, HaveTheSpecificationsBytesAndComeBack) {
  const auto encode = [](std::string_view type, std::string_view text) {
    return EncodeBound(Must(ParseValue(text, Must(ParseType(type)))), Must(ParseType(type)));
  };
  EXPECT_EQ(encode("BOOLEAN", "true"), "\x01");
  EXPECT_EQ(encode("INT", "-2"), "\xfe\xff\xff\xff");
  EXPECT_EQ(encode("FLOAT", "-0.0"), "\0\0\0\x80"s);
  EXPECT_EQ(encode("TIME(6)", "00:00:00.000001"), "\x01\0\0\0\0\0\0\0"s);
  EXPECT_EQ(encode("DECIMAL(9, 2)", "1.28"), "\0\x80"s);
  EXPECT_EQ(encode("DECIMAL(9, 2)", "-1.28"), "\x80");
  RandomData random(2);
  for (const Field& field : Numbered(kAllTypes)) {
    for (int round = 0; round < 200; ++round) {
      const Value value = random.Scalar(field.type);
      ASSERT_TRUE(Compare(DecodeBound(EncodeBound(value, field.type), field.type), value) == 0) << field.name;
    }
  }
  const auto decode = [](std::string_view bytes, std::string_view type) {
    return FormatValue(DecodeBound(bytes, Must(ParseType(type))), Must(ParseType(type)));
  };
  EXPECT_EQ(decode(encode("INT", "-2"), "BIGINT"), "-2");
  EXPECT_EQ(decode(encode("FLOAT", "1.5"), "DOUBLE"), "1.5");
  EXPECT_THAT(decode(encode("DATE", "1969-12-31"), "TIMESTAMP(9)"), HasSubstr("1969-12-31"));
  EXPECT_EQ(decode(encode("DATE", "9999-12-31"), "TIMESTAMP(9)"), "NULL");
  EXPECT_EQ(decode("abc", "INT"), "NULL");
  EXPECT_EQ(decode("", "DECIMAL(9, 2)"), "NULL");
}

TEST(Metrics, FollowTheModesOfColumns) {
  Schema fields = Numbered("s STRING, f BINARY(3), d DOUBLE, counted INT, none INT, r ROW<x INT>");
  fields[5].type.children[0].id = 7;
  const LeafStats numbers{{int64_t{1}, int64_t{2}, 4}};
  const WrittenFile written{.leaves = {{1, {{"apple", "pear", 0}, 50}},
                                       {2, {{"abc", "abd", 0}}},
                                       {3, {{.null_count = 1, .nan_count = 9}}},
                                       {4, numbers},
                                       {5, numbers},
                                       {7, numbers}}};
  const MetricsMode two{.length = 2};
  ContentFile file = NewFile("x", 10);
  file.metrics = MetricsOf(written, 10, fields, {{1, two}, {2, two}, {3, two}, {4, {}}, {5, {false}}, {7, two}});
  EXPECT_THAT(Text(file), HasSubstr(R"([1 50 10 0 - "ap" "pf"] [2 - 10 0 - "abc" "abd"] [3 - 10 1 9 - -] )"
                                    R"([4 - 10 4 - - -] [7 )"));
  const Field& nested = fields[5].type.children[0];
  EXPECT_TRUE(StatsOf(file, nested).max == Value(int64_t{2}));
  EXPECT_EQ(StatsOf(file, nested).null_count, 4);
  EXPECT_FALSE(StatsOf(file, fields[4]).null_count);
  file.metrics.back().values = 8;
  EXPECT_FALSE(StatsOf(file, nested).null_count);
}

}  // namespace
}  // namespace limno::iceberg

// Tables as only other engines make them.

#include <gmock/gmock.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "iceberg/write/snapshot_builder.h"
#include "support/iceberg_on_disk.h"

namespace limno {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

const std::string kPoint =
    "\\x0101000000"
    "0000000000003e40"
    "0000000000002440";

void Retype(const IcebergOnDisk& disk, const std::map<std::string, std::string>& types) {
  iceberg::TableSchema schema = disk.Store().metadata().schema();
  for (const auto& [id, path] : iceberg::PathsOf(schema.fields)) {
    if (types.contains(path)) schema.foreign_types[id] = types.at(path);
  }
  disk.Commit({iceberg::AddSchema{schema}, iceberg::SetCurrentSchema{}});
}

iceberg::Entries DataFiles(const IcebergOnDisk& disk) {
  const iceberg::Store store = disk.Store();
  return Must(iceberg::LiveFiles::LoadAll(store, store.Head())).data;
}

class ForeignTypes : public testing::TestWithParam<std::string> {
 protected:
  ForeignTypes() {
    Retype(disk_, {{"later", "unknown"},
                   {"r.later", "unknown"},
                   {"spot", "geometry(srid:4326)"},
                   {"area.element", "geography(OGC:CRS84, karney)"}});
  }

  const IcebergOnDisk disk_{
      "id INT, later STRING, r ROW<later STRING, n INT>, spot BYTES, area ARRAY<BYTES> with format-version=3 "
      "write.format.default=" +
      GetParam()};
};

INSTANTIATE_TEST_SUITE_P(In, ForeignTypes, testing::Values("parquet", "orc", "avro"),
                         [](const auto& run) { return run.param; });

TEST_P(ForeignTypes, AreWrittenAndRewritten) {
  disk_.Write(std::format(R"((1, NULL, '{{"n": 5}}', '{0}', '["\{0}", null]') (2, NULL, NULL, NULL, NULL))", kPoint));
  disk_.Write("id: (3)");
  Must(disk_.table.Delete(Col("id") == 2));
  Must(disk_.table.Optimize({.full = true, .verify = true}));
  EXPECT_THAT(disk_.Rows({.columns = {"spot"}, .filter = Col("id") == 1}), ElementsAre(HasSubstr("3e40")));
  if (GetParam() == "parquet") {
    const auto footer = parquet::ParquetFileReader::OpenFile(DataFiles(disk_).at(0)->file.path)->metadata();
    EXPECT_THAT(footer->schema()->ToString(), testing::Not(HasSubstr("later")));
    EXPECT_THAT(footer->schema()->Column(2)->logical_type()->ToString(), HasSubstr("Geometry(crs=srid:4326"));
    EXPECT_THAT(footer->schema()->Column(3)->logical_type()->ToString(), HasSubstr("karney"));
  }
  Must(disk_.table.Alter(
      {RetypeColumn{"later", Must(ParseType("INT"))}, RetypeColumn{"r.later", Must(ParseType("DATE"))}}));
  EXPECT_THAT(disk_.Rows({.columns = {"id", "later", "r"}}), ElementsAre("1, NULL, (NULL, 5)", "3, NULL, NULL"));
}

TEST_P(ForeignTypes, RefuseValuesThatTheyCannotHold) {
  disk_.Write("id: (1)");
  const auto files = disk_.Files();
  EXPECT_THAT(ErrorText(WriteRows(disk_.table, "later: (x)")), HasSubstr("only nulls"));
  EXPECT_THAT(ErrorText(WriteRows(disk_.table, R"(r: ('{"later": "x"}'))")), HasSubstr("r.later"));
  EXPECT_THAT(ErrorText(WriteRows(disk_.table, "spot: ('POINT (30 10)')")), HasSubstr("not WKB"));
  EXPECT_THAT(ErrorText(WriteRows(disk_.table, "spot: ('" + kPoint + "00')")), HasSubstr("not WKB"));
  EXPECT_THAT(ErrorText(WriteRows(disk_.table, R"(area: ('["\\x0107000000ffffffff"]'))")), HasSubstr("not WKB"));
  EXPECT_THAT(ErrorText(disk_.table.Update({}, {{"later", Operand("x")}})), HasSubstr("only nulls"));
  EXPECT_EQ(disk_.Files(), files);
}

TEST(NestedDefaults, FillOldRowsAndInputAndOutliveCommits) {
  const IcebergOnDisk disk("id INT with format-version=3", {"(1)"});
  Must(disk.table.Alter({AddColumn{"", Must(ParseSchema("p ROW<x INT DEFAULT 7, y INT>"))[0]},
                         AddColumn{"", Must(ParseSchema("l ARRAY<BYTES>"))[0]},
                         AddColumn{"", Must(ParseSchema("m MAP<INT, DATE>"))[0]}}));
  disk.Edit(R"("name":"p",)", R"("name":"p","initial-default":{},"write-default":{},)");
  disk.Edit(R"("name":"l",)", R"("name":"l","initial-default":["61",null],"write-default":[],)");
  disk.Edit(R"("name":"m",)", R"("name":"m","initial-default":{"keys":[4],"values":["2026-01-02"]},)");
  Must(disk.table.Alter({RenameColumn{"p.x", "east"}}));
  disk.Write("id: (2)");
  disk.Write(R"(id, p: (3, '{"y": 1}') (4, NULL))");
  EXPECT_THAT(disk.Rows(), ElementsAre("1, (7, NULL), [\\x61, NULL], {4: 2026-01-02}", "2, (7, NULL), [], NULL",
                                       "3, (7, 1), [], NULL", "4, NULL, [], NULL"));
}

TEST(IcebergOptimizing, RefusesAFileThatIsListedTwice) {
  const IcebergOnDisk disk("v INT", {"(1)", "(2)"});
  const auto again =
      std::make_shared<const iceberg::ManifestEntry>(iceberg::ManifestEntry{.file = DataFiles(disk)[0]->file});
  NewFiles none(disk.context);
  Must(iceberg::CommitSnapshots(
      disk.Store(), "main", [&](auto& builder) { return builder.Add({.added = {again}}); }, none));
  EXPECT_THAT(ErrorText(disk.table.Optimize({.full = true})), HasSubstr("twice"));
  EXPECT_THAT(disk.Rows(), SizeIs(3));
}

TEST(IcebergOptimizing, KeepsTheRowIdsThatACommitGivesMeanwhile) {
  const IcebergOnDisk disk("v INT", {"(1)", "(2)"});
  Must(disk.table.Alter({SetOption{"format-version", "3"}}));
  const ScanOptions lineage{.columns = {"v", "_row_id"}};
  Lines given;
  Must(disk.table.Optimize({.full = true, .progress = [&](int64_t /*done*/, int64_t /*total*/) {
                              if (!given.empty()) return;
                              disk.Write("(3)");
                              given = disk.Rows(lineage);
                            }}));
  EXPECT_THAT(DataFiles(disk), SizeIs(1));
  EXPECT_EQ(disk.Rows(lineage), given);
}

TEST(IcebergOptimizing, DoesNotCommitOutputThatWasCleanedAway) {
  const IcebergOnDisk disk("p INT partition by p", {"(1) (2)", "(1) (2)"});
  const auto result = disk.table.Optimize({.full = true, .progress = [&](int64_t done, int64_t total) {
                                             if (done < total) return;
                                             disk.clock->now += int64_t{7} * 86'400'000;
                                             disk.Age();
                                             Must(disk.table.Clean());
                                           }});
  EXPECT_THAT(ErrorText(result), HasSubstr("removed before its commit"));
  EXPECT_THAT(disk.Rows(), SizeIs(4));
}

TEST(IcebergUpserts, ReachRowsThatAnotherEngineMovesToANewPartitioning) {
  const IcebergOnDisk disk("id INT primary key id partition by id", {"(1)"});
  const CommitMessages messages = Must(PrepareRows(disk.table, "-D(1)"));
  Must(disk.table.Alter({SetPartitioning{{"bucket(2, id)"}}}));
  Must(disk.table.Commit(messages));
  const iceberg::Store store = disk.Store();
  const int32_t spec_id = Must(iceberg::LiveFiles::LoadAll(store, store.Head())).deletes.at(0)->file.spec_id;
  EXPECT_TRUE(store.metadata().FindSpec(spec_id)->unpartitioned());
}

TEST(IcebergCommits, RefuseRowsWhosePartitionColumnWasDropped) {
  const IcebergOnDisk disk("v INT, p INT partition by p");
  const CommitMessages messages = Must(PrepareRows(disk.table, "(1, 1)"));
  Must(disk.table.Alter({SetPartitioning{}, DropColumn{"p"}}));
  EXPECT_THAT(ErrorText(disk.table.Commit(messages)), HasSubstr("lost the column"));
}

}  // namespace
}  // namespace limno

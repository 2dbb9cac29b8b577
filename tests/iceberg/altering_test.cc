#include <gmock/gmock.h>

#include "support/iceberg_on_disk.h"

namespace limno {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

DataType Type(std::string_view text) { return Must(ParseType(text)); }
Field Named(std::string_view text) { return Must(ParseSchema(text))[0]; }

std::string Columns(const IcebergOnDisk& disk) {
  Lines columns;
  for (const Field& field : Must(disk.table.Definition()).schema) {
    columns.push_back(field.name + " " + ToString(field.type));
  }
  return Join(columns);
}

std::string Spec(const IcebergOnDisk& disk) {
  const iceberg::Store store = disk.Store();
  Lines fields;
  for (const auto& field : store.metadata().spec().fields) {
    fields.push_back(std::format("{} {} {}", field.id, field.name, iceberg::ToString(field.transform)));
  }
  return Join(fields);
}

void ExpectRefused(const IcebergOnDisk& disk, const std::vector<std::pair<TableChange, std::string>>& cases) {
  const auto files = disk.Files();
  for (const auto& [change, message] : cases) {
    EXPECT_THAT(ErrorText(disk.table.Alter({SetOption{"owner", "sales"}, change})), HasSubstr(message));
  }
  EXPECT_EQ(disk.Files(), files);
}

TEST(Creating, WidensWhatIcebergLacks) {
  const IcebergOnDisk disk(
      "a TINYINT, b CHAR(3), c VARBINARY(9), d TIME, e TIMESTAMP(3), f MULTISET<SMALLINT>, g BINARY(2) primary key A");
  EXPECT_EQ(Columns(disk),
            "a INT NOT NULL, b STRING, c BYTES, d TIME(6), e TIMESTAMP(6), f MAP<INT NOT NULL, INT NOT NULL>, "
            "g BINARY(2)");
  const TableDefinition definition = Must(disk.table.Definition());
  EXPECT_THAT(definition.primary_key, ElementsAre("a"));
  EXPECT_EQ(definition.options, (RawOptions{{"format-version", "2"}, {"write.parquet.compression-codec", "zstd"}}));
  EXPECT_EQ(disk.Files(),
            (std::set{disk.root + "/metadata/v1.metadata.json", disk.root + "/metadata/version-hint.text"}));
  EXPECT_EQ(CreateIceberg(disk.root, "a INT").error().kind, ErrorKind::kAlreadyExists);
}

TEST(Creating, TakesItsOwnDefinitionBack) {
  const TempDirectory directory;
  const TableDefinition given{
      .schema = Must(ParseSchema("id BIGINT, at TIMESTAMP(9), `a desc` STRING, r ROW<`x.y` INT>")),
      .partition_by = {"BUCKET( 16 , id)", "days(at)", "truncate(4, `a desc`)", "r.x.y"},
      .options = {{"format-version", "3"}},
      .format = "iceberg",
      .sort_by = {"id desc", "hour(at) asc nulls last", "a desc", "r.x.y DESC NULLS FIRST"}};
  const TableDefinition first = Must(Must(Table::Create(directory / "a", given)).Definition());
  const TableDefinition second = Must(Must(Table::Create(directory / "b", first)).Definition());
  EXPECT_THAT(second.partition_by, ElementsAre("bucket(16, id)", "day(at)", "truncate(4, a desc)", "r.x.y"));
  EXPECT_THAT(second.sort_by, ElementsAre("id DESC", "hour(at) NULLS LAST", "a desc", "r.x.y DESC NULLS FIRST"));
  EXPECT_EQ(second.options.at("format-version"), "3");
}

TEST(Creating, RefusesByName) {
  const TempDirectory directory;
  for (const auto& [definition, message] : std::vector<std::pair<std::string, std::string>>{
           {"a TIMESTAMP(9)", "format-version=3"},
           {"a TIME(9)", "no TIME finer"},
           {"a ROW<b INT>, `a.b` INT", "two columns named \"a.b\""},
           {"a DOUBLE primary key a", "no DOUBLE in a key"},
           {"a INT primary key a, a", "named twice"},
           {"a INT primary key a with format-version=1", "needs format-version 2"},
           {"a INT, b INT primary key a partition by b", "\"b\" is not in the primary key"},
           {"a INT partition by day(a)", "column \"a\""},
           {"a DATE partition by week(a)", "no transform \"week\""},
           {"a DATE partition by day(a), month(a)", "repeats"},
           {"a INT partition by bucket(a)", "takes a number"},
           {"a ARRAY<INT> partition by a.element", "inside a collection"},
           {"a INT with format-version=4", "format-version"},
           {"a INT with write.format.defualt=orc", "did you mean \"write.format.default\""},
           {"a INT with write.delete.mode=fast", "neither copy-on-write nor merge-on-read"},
           {"a INT with write.parquet.compression-codec=rar", "rar"},
           {"a INT with write.data.path=here", "not an absolute path"},
           {"a INT with write.metadata.metrics.column.b=full", "no column \"b\""},
           {"a INT with write.metadata.metrics.column.a=some", "not a statistics mode"},
           {"a INT with uuid=1", "not an option"}}) {
    EXPECT_THAT(ErrorText(CreateIceberg(directory / "t", definition)), HasSubstr(message)) << definition;
  }
  EXPECT_THAT(Must(LocalFileSystem()->List(directory.path())), IsEmpty());
}

TEST(Altering, KeepsRowsWithTheirColumns) {
  const IcebergOnDisk disk("a INT NOT NULL, b STRING, c FLOAT, d DECIMAL(4, 1)", {"(1, oak, 0.5, 2.5)"});
  Must(disk.table.Alter({RenameColumn{"a", "id"}, DropColumn{"b"}, AddColumn{"", Named("b STRING")},
                         RetypeColumn{"id", Type("BIGINT")}, RetypeColumn{"c", Type("DOUBLE")},
                         RetypeColumn{"d", Type("DECIMAL(30, 1)")}, MoveColumn{"d", ""}, MoveColumn{"id", "b"}}));
  EXPECT_EQ(Columns(disk), "d DECIMAL(30, 1), c DOUBLE, b STRING, id BIGINT");
  EXPECT_THAT(disk.Rows(), ElementsAre("2.5, 0.5, NULL, 1"));
  EXPECT_EQ(disk.Store().metadata().schemas.size(), 2);
}

TEST(Altering, ReachesNestedFields) {
  const IcebergOnDisk disk("m MAP<INT, ROW<x INT, y INT>>, l ARRAY<INT NOT NULL>");
  Must(disk.table.Alter({AddColumn{"m.value", Named("z ARRAY<TINYINT>")}, DropColumn{"m.value.x"},
                         MoveColumn{"m.value.y", "z"}, RetypeColumn{"l.element", Type("BIGINT")}}));
  EXPECT_EQ(Columns(disk), "m MAP<INT NOT NULL, ROW<`z` ARRAY<INT>, `y` INT>>, l ARRAY<BIGINT>");
  EXPECT_EQ(disk.Store().metadata().last_column_id, 9);
}

TEST(Altering, RefusesWhatIcebergForbids) {
  const IcebergOnDisk disk(
      "id INT, p DATE, s BIGINT, n DECIMAL(9, 2), m MAP<INT, ROW<x INT>> primary key id, p partition by day(p)");
  Must(disk.table.Alter({SetSortOrder{{"s"}}}));
  ExpectRefused(disk, {{AddColumn{"", Named("s INT")}, "two columns named \"s\""},
                       {AddColumn{"", Named("p_day INT")}, "partition field"},
                       {AddColumn{"", Named("x INT NOT NULL")}, "needs a default"},
                       {AddColumn{"", {.name = "x", .type = Type("INT"), .write_default = "1"}}, "format-version=3"},
                       {AddColumn{"m", Named("x INT")}, "not a ROW"},
                       {DropColumn{"id"}, "primary key"},
                       {DropColumn{"s"}, "sorted by it"},
                       {DropColumn{"m.value"}, "part of a collection"},
                       {DropColumn{"m.value.x"}, "the only one"},
                       {DropColumn{"nn"}, "no column \"nn\""},
                       {RenameColumn{"n", "s"}, "two columns named \"s\""},
                       {RenameColumn{"n", ""}, "no name"},
                       {RetypeColumn{"s", Type("INT")}, "BIGINT cannot become INT"},
                       {RetypeColumn{"n", Type("DECIMAL(10, 3)")}, "cannot become"},
                       {RetypeColumn{"p", Type("TIMESTAMP")}, "cannot become"},
                       {RetypeColumn{"s", Type("BIGINT NOT NULL")}, "may hold nulls"},
                       {RetypeColumn{"id", Type("INT")}, "stays NOT NULL"},
                       {RetypeColumn{"m.key", Type("BIGINT")}, "key cannot change"},
                       {MoveColumn{"s", "s"}, "after itself"},
                       {SetPartitioning{{"s"}}, "not in the primary key"},
                       {SetSortOrder{{"m"}}, "no order"},
                       {SetOption{"format-version", "1"}, "cannot be lowered"},
                       {SetOption{"format-version"}, "cannot be removed"},
                       {SetOption{"gc.enabled", "no"}, "neither true nor false"},
                       {SetOption{"schema.name-mapping.default", "{"}, "schema.name-mapping.default"},
                       {SetOption{"ownr"}, "did you mean \"owner\""}});
  Must(disk.table.Alter({RetypeColumn{"id", Type("BIGINT")}}));
  EXPECT_THAT(Columns(disk), HasSubstr("id BIGINT NOT NULL"));
}

TEST(Altering, Version3HasDefaultsAndWidensDates) {
  const IcebergOnDisk disk("a DATE, p DATE partition by p", {"(2024-03-01, 2024-03-02)"});
  Must(disk.table.Alter({SetOption{"format-version", "3"}, RetypeColumn{"a", Type("TIMESTAMP")},
                         AddColumn{"", {.name = "f", .type = Type("FLOAT NOT NULL"), .write_default = "0.1"}}}));
  Must(disk.table.Alter({RetypeColumn{"f", Type("DOUBLE NOT NULL")}}));
  EXPECT_THAT(disk.Rows({.columns = {"f"}}), ElementsAre("0.10000000149011612"));
  EXPECT_THAT(disk.Rows({.columns = {"a"}}), ElementsAre(HasSubstr("2024-03-01T00:00:00")));
  EXPECT_FALSE(disk.Store().metadata().properties.contains("format-version"));
  ExpectRefused(disk, {{RetypeColumn{"p", Type("TIMESTAMP")}, "other partition values"},
                       {AddColumn{"", {.name = "x", .type = Type("INT"), .write_default = "oak"}}, "not a number"},
                       {AddColumn{"", {.name = "x", .type = Type("DOUBLE"), .write_default = "NaN"}}, "cannot store"},
                       {AddColumn{"", {.name = "x", .type = Type("BINARY(2)"), .write_default = "a"}}, "2 bytes"}});
}

TEST(Altering, PartitionFieldsKeepTheirIds) {
  const IcebergOnDisk disk("a INT, b DATE, a_trunc INT partition by a, month(b)");
  Must(disk.table.Alter({SetPartitioning{{"truncate(8, a)", "month(b)"}}}));
  EXPECT_EQ(Spec(disk), "1002 a_trunc_8 truncate[8], 1001 b_month month");
  Must(disk.table.Alter({SetPartitioning{{"a", "month(b)"}}}));
  EXPECT_EQ(disk.Store().metadata().spec_id, 0);
}

TEST(Altering, Version1LeavesVoidsInItsSpec) {
  const IcebergOnDisk disk("a INT, b DATE partition by a, month(b) with format-version=1");
  Must(disk.table.Alter({SetPartitioning{{"bucket(2, a)", "month(b)"}}}));
  EXPECT_EQ(Spec(disk), "1000 a void, 1001 b_month month, 1002 a_bucket bucket[2]");
  Must(disk.table.Alter({SetPartitioning{{"a"}}}));
  EXPECT_EQ(Spec(disk), "1000 a void, 1001 b_month void, 1002 a_bucket void, 1003 a_1003 identity");
  EXPECT_THAT(Must(disk.table.Definition()).partition_by, ElementsAre("a"));
}

TEST(Altering, KeepsAColumnWhileFilesArePartitionedByIt) {
  const IcebergOnDisk disk("a INT, p INT, q INT partition by p", {"(1, 2, 3)"});
  ExpectRefused(disk, {{DropColumn{"p"}, "partition spec has it"}});
  Must(disk.table.Alter({SetPartitioning{{"q"}}}));
  ExpectRefused(disk, {{DropColumn{"p"}, "older files are partitioned by it"}});
  Must(disk.table.Alter({SetPartitioning{}, DropColumn{"q"}}));
  EXPECT_THAT(disk.Rows(), ElementsAre("1, 2"));
}

TEST(Altering, KeepsTheNameMappingAndColumnOptionsInStep) {
  const IcebergOnDisk disk(
      "a INT, r ROW<x INT>, c INT with write.metadata.metrics.column.r.x=full "
      "write.parquet.bloom-filter-enabled.column.c=true "
      R"(schema.name-mapping.default=[{"field-id":1,"names":["a"]}])");
  Must(disk.table.Alter(
      {RenameColumn{"a", "b"}, AddColumn{"", Named("a INT")}, RenameColumn{"r", "s"}, DropColumn{"c"}}));
  EXPECT_EQ(disk.Store().metadata().properties,
            (RawOptions{{"write.metadata.metrics.column.s.x", "full"},
                        {"write.parquet.compression-codec", "zstd"},
                        {"schema.name-mapping.default",
                         R"([{"field-id":1,"names":["a","b"]},)"
                         R"({"field-id":2,"fields":[{"field-id":4,"names":["x"]}],"names":["s"]}])"}}));
}

TEST(Altering, MendsAnOptionThatStopsWrites) {
  const IcebergOnDisk disk("a INT with write.delete.mode=merge-on-read", {"(1)"});
  disk.Edit("merge-on-read", "quick");
  EXPECT_THAT(disk.Rows(), ElementsAre("1"));
  EXPECT_THAT(ErrorText(WriteRows(disk.table, "(2)")), HasSubstr("write.delete.mode"));
  Must(disk.table.Alter({SetOption{"write.delete.mode"}}));
  disk.Write("(2)");
}

TEST(Refs, NameSnapshots) {
  const IcebergOnDisk disk("a INT");
  EXPECT_THAT(ErrorText(disk.table.CreateRef({"early"})), HasSubstr("no snapshot yet"));
  const int64_t first = disk.Write("(1)");
  disk.Write("(2)");
  Must(disk.table.CreateRef({"audit", Ref::Kind::kBranch}));
  Must(disk.table.CreateRef({"first", Ref::Kind::kTag, first, 5}));
  EXPECT_THAT(disk.Rows({.tag = "first"}), ElementsAre("1"));
  const std::vector<Ref> refs = Must(disk.table.Refs());
  ASSERT_EQ(refs.size(), 3);
  EXPECT_EQ(std::tie(refs[1].name, refs[1].snapshot_id, refs[1].max_age_millis), std::tuple("first", first, 5));

  EXPECT_THAT(ErrorText(disk.table.CreateRef({"audit"})), HasSubstr("a branch \"audit\" already"));
  EXPECT_THAT(ErrorText(disk.table.CreateRef({"main"})), HasSubstr("already"));
  EXPECT_THAT(ErrorText(disk.table.CreateRef({" "})), HasSubstr("needs a name"));
  EXPECT_THAT(ErrorText(disk.table.CreateRef({.name = "x", .snapshot_id = 1})), HasSubstr("no snapshot 1"));
  EXPECT_THAT(ErrorText(disk.table.CreateRef({.name = "x", .max_age_millis = 0})), HasSubstr("above 0"));
  EXPECT_THAT(ErrorText(disk.table.DropRef("main", Ref::Kind::kBranch)), HasSubstr("cannot be dropped"));
  EXPECT_THAT(ErrorText(disk.table.DropRef("audit", Ref::Kind::kTag)), HasSubstr("is a branch, not a tag"));
  EXPECT_THAT(ErrorText(disk.table.DropRef("frst", Ref::Kind::kTag)), HasSubstr("did you mean \"first\""));
  Must(disk.table.DropRef("first", Ref::Kind::kTag));
  EXPECT_EQ(Must(disk.table.Refs()).size(), 2);
}

TEST(Refs, MainMovesOnlyAlongItsHistory) {
  const IcebergOnDisk disk("a INT");
  const int64_t first = disk.Write("(1)");
  disk.Commit({iceberg::SetRef{"main", {.snapshot_id = first, .min_snapshots = 9}}});
  Must(disk.table.CreateRef({"audit", Ref::Kind::kBranch}));
  const int64_t audited = disk.Write("(2)", {.branch = "audit"});
  disk.Write("(3)");
  EXPECT_THAT(ErrorText(disk.table.FastForward("audit")), HasSubstr("lacks main's latest"));
  EXPECT_THAT(ErrorText(disk.table.Rollback(audited)), HasSubstr("not in the history"));
  EXPECT_THAT(ErrorText(disk.table.Rollback(1)), HasSubstr("no snapshot 1"));
  disk.clock->now += 1000;
  Must(disk.table.Rollback(first));
  EXPECT_THAT(disk.Rows({.as_of_millis = disk.clock->now}), ElementsAre("1"));
  Must(disk.table.FastForward("audit"));
  EXPECT_THAT(disk.Rows(), ElementsAre("1", "2"));
  EXPECT_EQ(disk.Store().metadata().refs.at("main").min_snapshots, 9);
}

}  // namespace
}  // namespace limno

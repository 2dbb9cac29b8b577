// Iceberg's rules for files, and finding columns by id.
#include <arrow/array/data.h>
#include <gmock/gmock.h>

#include "file/field_ids.h"
#include "file/file_testing.h"
#include "model/evolve.h"
#include "model/value_text.h"

namespace limno {
namespace {

using testing::HasSubstr;

FileOptions Iceberg(std::map<std::string, std::string> metadata = {}) {
  return {.dialect = Dialect::kIceberg, .metadata = std::move(metadata)};
}

// Gives the fields these ids, depth first.
Schema WithIds(std::string_view sql, const std::vector<int32_t>& ids) {
  Schema fields = IcebergSchemaOf(sql);
  const auto renumber = [&](this const auto& self, Schema& children) -> void {
    for (Field& child : children) {
      child.id = ids.at(child.id - 1);
      self(child.type.children);
    }
  };
  renumber(fields);
  return fields;
}

class IcebergFiles : public testing::TestWithParam<FileFormat> {
 protected:
  std::shared_ptr<FileReader> File(Fields fields, std::string_view json, const FileOptions& options = Iceberg()) const {
    return Must(OpenBytes(format_, Must(WriteBytes(format_, fields, RowsOf(fields, json), options)), options));
  }

  std::shared_ptr<FileReader> FileWithoutIds(std::string_view sql, std::string_view json) const {
    return File(Must(ParseSchema(sql)), json);
  }

  static void ExpectRows(FileReader& file, Fields wanted, std::string_view json,
                         const std::vector<MappedField>& mapping = {}) {
    const Schema found = Must(FindById(file, wanted, mapping));
    const Batch stored = Must(ReadAll(file, found)).at(0);
    Batch read{stored.rows};
    for (const Field& field : wanted) {
      const Field* column = FindField(found, field.id);
      read.columns.push_back(Must(
          column == nullptr ? RepeatText(field.initial_default, field.type, read.rows, TestContext())
                            : Evolve(stored.columns[column - found.data()], column->type, field.type, TestContext())));
    }
    ExpectSameRows(RowsOf(wanted, json), {read});
  }

  const FileFormat format_ = GetParam();
};

INSTANTIATE_TEST_SUITE_P(, IcebergFiles, testing::Values(FileFormat::kParquet, FileFormat::kOrc, FileFormat::kAvro),
                         testing::PrintToStringParamName());

TEST_P(IcebergFiles, ColumnsAreFoundByIdWhateverTheirNames) {
  const auto file =
      File(IcebergSchemaOf("a INT, b INT, r ROW<x INT, y STRING>, l ARRAY<ROW<p INT, q INT>>, "
                           "m MAP<STRING, ROW<v INT>>, gone ROW<old ARRAY<INT>>"),
           R"([[1, 2, [3, "y"], [[4, 5], null], [["k", [6]]], [[7, 8]]], [null, 9, null, null, null, null]])");
  const Schema wanted = WithIds(
      "b INT, a INT DEFAULT 5, s ROW<x STRING, y INT DEFAULT 7>, l ARRAY<ROW<p INT>>, "
      "m MAP<STRING, ROW<w INT>>, gone ROW<old INT DEFAULT 4>",
      {1, 20, 3, 5, 21, 6, 7, 9, 10, 11, 12, 13, 14, 22});
  ExpectRows(*file, wanted, R"([[1, 5, ["y", 7], [[5], null], [["k", [6]]], [4]], [null, 5, null, null, null, null]])");
}

TEST_P(IcebergFiles, NarrowerTypesArePromotedAtEveryDepth) {
  const auto file = File(
      IcebergSchemaOf("i INT, f FLOAT, p DECIMAL(9, 2), d DATE, m MAP<FLOAT, ARRAY<DATE>>, k MAP<INT, DECIMAL(3, 1)>"),
      R"([[-1, 0.5, "-1.25", -1, [[1.5, [1, null]]], [[2, "-0.1"]]]])");
  ExpectRows(*file,
             IcebergSchemaOf("i BIGINT, f DOUBLE, p DECIMAL(38, 2), d TIMESTAMP(6), "
                             "m MAP<DOUBLE, ARRAY<TIMESTAMP(9)>>, k MAP<BIGINT, DECIMAL(19, 1)>"),
             R"([[-1, 0.5, "-1.25", "1969-12-31", [[1.5, ["1970-01-02", null]]], [[2, "-0.1"]]]])");
}

TEST_P(IcebergFiles, AMappingGivesIdsOnlyToFilesWithoutAny) {
  constexpr std::string_view kStored = "a INT, m MAP<INT, ROW<x INT, y INT>>, unmapped INT";
  constexpr std::string_view kRows = "[[1, [[2, [3, 4]]], 5]]";
  const std::vector<MappedField> mapping{{6, {"old", "a"}}, {2, {"m"}, {{3, {"key"}}, {4, {"value"}, {{5, {"y"}}}}}}};
  const Schema wanted = IcebergSchemaOf("unmapped INT, n MAP<INT, ROW<z INT>>, c INT");
  ExpectRows(*FileWithoutIds(kStored, kRows), wanted, "[[null, [[2, [4]]], 1]]", mapping);
  ExpectRows(*File(WithIds(kStored, {1, 2, 3, 4, 5, 8, 9}), kRows), wanted, "[[1, [[2, [3]]], null]]", mapping);
}

TEST_P(IcebergFiles, WithoutIdsOrMappingPositionsCount) {
  ExpectRows(*FileWithoutIds("a INT, b STRING, r ROW<x INT>", R"([[1, "b", [2]]])"),
             WithIds("second STRING, third ROW<y INT, z INT>, fourth INT", {2, 3, 7, 8, 4}),
             R"([["b", [2, null], null]])");
}

TEST_P(IcebergFiles, AnyNameIsKept) {
  const Schema fields = IcebergSchemaOf("`a b` INT, a_x20b INT, `1st` ROW<`größe.cm` INT>");
  ExpectRows(*File(fields, "[[1, 2, [3]]]"), fields, "[[1, 2, [3]]]");
}

TEST_P(IcebergFiles, VariantsAreReadByName) {
  const Schema wanted = WithIds("renamed VARIANT", {1, -1, -1});
  const std::string rows = R"([[["\u0001\u0000\u0000", "\u0004"]], [null]])";
  ExpectRows(*File(wanted, rows), wanted, rows);
  const auto swapped = File(WithIds("v ROW<value BYTES, metadata BYTES>", {1, -1, -1}),
                            R"([[["\u0004", "\u0001\u0000\u0000"]], [null]])");
  ExpectRows(*swapped, wanted, rows);
}

TEST_P(IcebergFiles, AFixedOfAnotherLengthIsRefused) {
  for (const char* sql : {"code BINARY(3)", "code UUID"}) {
    const Schema fields = IcebergSchemaOf(sql);
    EXPECT_THAT(ErrorText(WriteBytes(format_, fields, RowsOf(fields, R"([[null], ["ab"]])"), Iceberg())),
                testing::AllOf(HasSubstr("\"code\""), HasSubstr("but one has 2")));
  }
}

TEST_P(IcebergFiles, MillisecondsAreRefused) {
  EXPECT_THAT(ErrorText(CheckWritable(format_, IcebergSchemaOf("r ROW<at TIMESTAMP(3)>"), Iceberg())),
              HasSubstr("TIMESTAMP(3)"));
}

TEST_P(IcebergFiles, MetadataIsKept) {
  const auto file = File(IcebergSchemaOf("id INT"), "[[1]]", Iceberg({{"delete-type", "position"}}));
  EXPECT_EQ(file->metadata().at("delete-type"), "position");
}

TEST(IcebergAvro, TheSchemaIsTheSpecs) {
  const Schema fields = IcebergSchemaOf(
      "partition ROW<> NOT NULL, `a-b` DECIMAL(9, 2), u UUID NOT NULL, z TIMESTAMPTZ(9) NOT NULL, "
      "sizes MAP<INT, BIGINT NOT NULL> NOT NULL, tags MAP<STRING, ARRAY<TIME(6) NOT NULL> NOT NULL> NOT NULL");
  FileOptions options = Iceberg({{"avro.root-name", "manifest_entry"}});
  options.codec = "gzip";
  const Batch batch = RowsOf(fields, R"([[[], "-0.01", "0123456789abcdef", 1, [[1, 2]], []]])");
  const auto file = Must(OpenBytes(FileFormat::kAvro, Must(WriteBytes(FileFormat::kAvro, fields, batch, options))));
  const std::string schema =
      R"({"type":"record","name":"manifest_entry","fields":[)"
      R"({"name":"partition","type":{"type":"record","name":"r1","fields":[]},"field-id":1},)"
      R"({"name":"a_x2Db","type":["null",{"type":"fixed","name":"f2","size":4,"logicalType":"decimal",)"
      R"("precision":9,"scale":2}],"default":null,"iceberg-field-name":"a-b","field-id":2},)"
      R"({"name":"u","type":{"type":"fixed","name":"f3","size":16,"logicalType":"uuid"},"field-id":3},)"
      R"({"name":"z","type":{"type":"long","logicalType":"timestamp-nanos","adjust-to-utc":true},"field-id":4},)"
      R"({"name":"sizes","type":{"type":"array","items":{"type":"record","name":"k6_v7","fields":[)"
      R"({"name":"key","type":"int","field-id":6},{"name":"value","type":"long","field-id":7}]},)"
      R"("logicalType":"map"},"field-id":5},)"
      R"({"name":"tags","type":{"type":"map","values":{"type":"array","items":)"
      R"({"type":"long","logicalType":"time-micros"},"element-id":11},"key-id":9,"value-id":10},"field-id":8}]})";
  EXPECT_EQ(file->metadata(), (std::map<std::string, std::string>{{"avro.codec", "deflate"}, {"avro.schema", schema}}));
  ExpectSameRows(batch, Must(ReadAll(*file, Must(FindById(*file, fields, {})))));
}

TEST(IcebergAvro, MapsOfMetricsAreSkipped) {
  const Schema fields = IcebergSchemaOf(
      "counts MAP<INT, BIGINT NOT NULL>, a INT, bounds MAP<INT, BYTES NOT NULL>, b INT, offsets ARRAY<BIGINT NOT "
      "NULL>");
  for (int seed = 0; seed < 50; ++seed) {
    RandomData random(seed);
    const Batch batch = random.Rows(fields, 60);
    const std::string bytes = Must(WriteBytes(FileFormat::kAvro, fields, batch, Iceberg()));
    ExpectSameRows({batch.rows, {batch.columns[1], batch.columns[3]}},
                   Must(ReadBytes(FileFormat::kAvro, bytes, Schema{fields[1], fields[3]})));
  }
}

}  // namespace
}  // namespace limno

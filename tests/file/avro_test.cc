// Avro against bytes that are put together here, from the specification.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include "file/file_testing.h"

namespace limno {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

constexpr FileFormat kAvro = FileFormat::kAvro;
const std::string kSync = "0123456789abcdef";

std::string Long(int64_t value) {
  uint64_t bits = value < 0 ? (~static_cast<uint64_t>(value) * 2) + 1 : static_cast<uint64_t>(value) * 2;
  std::string bytes;
  for (; bits > 127; bits /= 128) bytes += static_cast<char>(128 + (bits % 128));
  return bytes + static_cast<char>(bits);
}

std::string Text(const std::string& text) { return Long(std::ssize(text)) + text; }

std::string Header(const std::string& fields, const std::string& codec = "null") {
  return "Obj\x01" + Long(2) + Text("avro.codec") + Text(codec) + Text("avro.schema") +
         Text(R"({"type": "record", "name": "r", "namespace": "n", "fields": [)" + fields + "]}") + Long(0) + kSync;
}

std::string Block(int64_t rows, const std::string& bytes) { return Long(rows) + Text(bytes) + kSync; }

void ExpectRead(const std::string& file, std::string_view sql, std::string_view rows) {
  const Schema fields = SchemaOf(sql);
  ExpectSameRows(RowsOf(fields, rows), Must(ReadBytes(kAvro, file, fields)));
}

nlohmann::json WrittenSchema(std::string_view sql) {
  const Schema fields = SchemaOf(sql);
  const std::string file = Must(WriteBytes(kAvro, fields, RowsOf(fields, "[]")));
  std::istringstream rest(file.substr(file.find("{\"type\"")));
  nlohmann::json schema;
  rest >> schema;
  return schema;
}

TEST(Avro, WritesJavasSchema) {
  EXPECT_EQ(WrittenSchema("a TINYINT NOT NULL, p DECIMAL(5, 2) NOT NULL, z TIMESTAMP(6) WITH LOCAL TIME ZONE, "
                          "r ARRAY<ROW<t TIME NOT NULL> NOT NULL> NOT NULL, m MAP<INT, BYTES> NOT NULL, "
                          "s MULTISET<STRING> NOT NULL"),
            nlohmann::json::parse(R"({
    "type": "record", "name": "record", "namespace": "org.apache.paimon.avro.generated", "fields": [
      {"name": "a", "type": "int"},
      {"name": "p", "type": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}},
      {"name": "z", "type": ["null", {"type": "long", "logicalType": "local-timestamp-micros"}], "default": null},
      {"name": "r", "type": {"type": "array", "items": {"type": "record", "name": "record_r", "fields": [
        {"name": "t", "type": {"type": "int", "logicalType": "time-millis"}}]}}},
      {"name": "m", "type": {"type": "array", "logicalType": "map", "items": {
        "type": "record", "name": "record_m", "fields": [
          {"name": "key", "type": ["null", "int"]},
          {"name": "value", "type": ["null", "bytes"], "default": null}]}}},
      {"name": "s", "type": {"type": "map", "values": ["null", "int"]}}]})"));
}

TEST(Avro, WritesTheSpecifiedBytes) {
  const Schema fields =
      SchemaOf("n BIGINT NOT NULL, s STRING, p DECIMAL(5, 2) NOT NULL, f FLOAT NOT NULL, m MAP<STRING, BOOLEAN>");
  const Batch batch = RowsOf(fields, R"([[-64, "é", "1.28", 1, [["k", true]]], [64, null, "-1.28", -2, []]])");
  const std::string file = Must(WriteBytes(kAvro, fields, batch, {.codec = "null"}));
  const std::string first = "\x7f"s + Long(1) + Text("é") + Text("\x00\x80"s) + "\x00\x00\x80\x3f"s + Long(1) +
                            Long(1) + Text("k") + Long(1) + "\x01" + Long(0);
  const std::string second = "\x80\x01"s + Long(0) + Text("\x80") + "\x00\x00\x00\xc0"s + Long(1) + Long(0);
  const std::string sync = file.substr(file.size() - 16);
  EXPECT_THAT(file, testing::EndsWith(sync + Long(2) + Text(first + second) + sync));
}

TEST(Avro, NumbersOfEveryLengthAgreeWithTheSpecification) {
  std::vector<int64_t> numbers{INT64_MIN, INT64_MAX};
  for (int bit = 0; bit < 63; ++bit)
    numbers.insert(numbers.end(), {1LL << bit, (1LL << bit) - 1, -(1LL << bit), ~(1LL << bit)});
  std::string bytes;
  nlohmann::json rows;
  for (const int64_t number : numbers) {
    bytes += Long(number);
    rows.push_back({number});
  }
  ExpectRead(Header(R"({"name": "n", "type": "long"})") + Block(std::ssize(numbers), bytes), "n BIGINT", rows.dump());
  const Schema fields = SchemaOf("n BIGINT NOT NULL");
  EXPECT_THAT(Must(WriteBytes(kAvro, fields, RowsOf(fields, rows.dump()), {.codec = "null"})), HasSubstr(Text(bytes)));
}

TEST(Avro, ReadsFormsThatLimnoDoesNotWrite) {
  const std::string header = Header(R"(
      {"name": "skipped", "type": ["int", {"type": "enum", "name": "e", "symbols": ["A"]}, {"type": "map", "values": "double"}]},
      {"name": "null_last", "type": ["int", "null"]},
      {"name": "fixed", "type": {"type": "fixed", "name": "f", "size": 2, "logicalType": "decimal", "precision": 4, "scale": 1}},
      {"name": "named", "type": "n.f"},
      {"name": "parts", "type": {"type": "array", "items": "int"}},
      {"name": "millis", "type": {"type": "long", "logicalType": "timestamp-millis"}})");
  const std::string first = Long(2) + Long(1) + Text("k") + "12345678" + Long(0) + Long(0) + Long(5) + "\xff\xfe" +
                            "ab" + Long(-2) + Text(Long(1) + Long(2)) + Long(1) + Long(3) + Long(0) + Long(-7);
  const std::string second = Long(1) + Long(0) + Long(1) + "\x01\x00"s + "cd" + Long(0) + Long(7);
  ExpectRead(header + Block(1, first) + Block(0, "") + Block(1, second),
             "null_last BIGINT, fixed DECIMAL(4, 1), named BYTES, parts ARRAY<INT>, millis TIMESTAMP(6)",
             R"([[5, "-0.2", "ab", [1, 2, 3], -7000], [null, "25.6", "cd", [], 7000]])");
}

TEST(Avro, ReadsTheFramingOfDeflateAndSnappy) {
  const std::string fields = R"({"name": "s", "type": "string"})";
  const std::string row = Text("abc");
  ExpectRead(Header(fields, "deflate") + Block(1, "\x01\x04\x00\xfb\xff"s + row), "s STRING", R"([["abc"]])");
  const uint32_t checksum = std::byteswap<uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(row.data()), row.size()));
  const std::string snappy = "\x04\x0c" + row + std::string(reinterpret_cast<const char*>(&checksum), 4);
  ExpectRead(Header(fields, "snappy") + Block(1, snappy), "s STRING", R"([["abc"]])");
  EXPECT_THAT(ErrorText(ReadBytes(kAvro, Header(fields, "snappy") + Block(1, "\x04\x0c" + row + "none"), {})),
              HasSubstr("checksum"));
}

TEST(Avro, NamesWhatItCannotRead) {
  const Schema fields = SchemaOf("l ARRAY<TINYINT>");
  const std::string list = R"({"name": "l", "type": {"type": "array", "items": "int"}})";
  const auto error = [&](const std::string& file) { return ErrorText(ReadBytes(kAvro, file, fields)); };
  EXPECT_THAT(error(Header(list, "xz")), HasSubstr("\"xz\""));
  EXPECT_THAT(error(Header(R"({"name": "next", "type": ["null", "r"]})")), HasSubstr("contains itself"));
  EXPECT_THAT(error(Header(list) + Block(1, Long(1LL << 40) + Long(1))), HasSubstr("a count reaches past its end"));
  EXPECT_THAT(error(Header(list) + Block(1, Long(1) + Long(128) + Long(0))), HasSubstr("too large for its column"));
  EXPECT_THAT(error(Header(list) + Block(1, Long(0) + Long(0))), HasSubstr("more than its rows"));
  EXPECT_THAT(error(Header(list) + Block(1 << 20, Long(0))), HasSubstr("too short for its rows"));
  EXPECT_THAT(error(Header(R"({"name": "l", "type": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}")),
              HasSubstr("levels"));
}

TEST(Avro, NamesWhatItCannotWrite) {
  EXPECT_THAT(ErrorText(CheckWritable(kAvro, SchemaOf("r ROW<t TIMESTAMP(9)>"), {})),
              testing::AllOf(HasSubstr("\"t\""), HasSubstr("TIMESTAMP(9)")));
  EXPECT_THAT(ErrorText(CheckWritable(kAvro, SchemaOf("`unit price` INT"), {})), HasSubstr("\"unit price\""));
}

}  // namespace
}  // namespace limno

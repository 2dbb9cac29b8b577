// What ORC files owe to Java Paimon: field ids, CHAR and time zones.
#include <cstdlib>

#include <gmock/gmock.h>

#include "file/file_testing.h"
#include "file/orc/resources.h"

namespace limno {
namespace {

constexpr FileFormat kOrc = FileFormat::kOrc;
constexpr const char* kInstant = "z TIMESTAMP(3) WITH LOCAL TIME ZONE";
constexpr int64_t kHour = 3600;
constexpr int64_t kNoonIn1890 = -2'510'222'400;
constexpr int64_t kNoonInJuly2024 = 1'719'835'200;

class Orc : public testing::Test {
 protected:
  Orc() {
    if (const char* zone = std::getenv("TZ")) zone_before_ = zone;
  }
  ~Orc() override { zone_before_ ? SetZone(zone_before_->c_str()) : unsetenv("TZ"); }

  static int SetZone(const char* zone) { return setenv("TZ", zone, 1); }

  // Writes one row with the library alone.
  template <typename Fill>
  static std::string OneRowFile(const std::string& schema, const std::string& zone, Fill fill) {
    std::string bytes;
    const auto type = orc::Type::buildTypeFromString(schema);
    const auto output = NewOrcOutput(MemoryOutput(bytes));
    const auto writer = orc::createWriter(*type, output.get(), orc::WriterOptions().setTimezoneName(zone));
    const auto row = writer->createRowBatch(1);
    row->numElements = 1;
    for (orc::ColumnVectorBatch* column : dynamic_cast<orc::StructVectorBatch&>(*row).fields) fill(*column);
    writer->add(*row);
    writer->close();

    return bytes;
  }

  static std::string JavaTimestamps(const std::string& zone, int64_t instant) {
    return OneRowFile("struct<t:timestamp,z:timestamp with local time zone>", zone,
                      [=](orc::ColumnVectorBatch& column) {
                        dynamic_cast<orc::TimestampVectorBatch&>(column).data[0] = instant;
                        dynamic_cast<orc::TimestampVectorBatch&>(column).nanoseconds[0] = 0;
                      });
  }

  static int64_t SecondsIn(const std::string& file, std::string_view column, bool legacy = true) {
    const std::vector<Batch> read = Must(ReadBytes(kOrc, file, SchemaOf(column), {.orc_legacy_instants = legacy}));
    return std::get<int64_t>(ValueAt(*read.at(0).columns[0], 0)) / 1000;
  }

  static Result<std::string> WriteInstant(const std::string& text, bool legacy = true) {
    const Schema fields = SchemaOf(kInstant);
    return WriteBytes(kOrc, fields, RowsOf(fields, "[[\"" + text + "\"]]"), {.orc_legacy_instants = legacy});
  }

 private:
  std::optional<std::string> zone_before_;
};

TEST_F(Orc, FieldsCarryPaimonsIds) {
  const Schema fields = SchemaOf("id INT, m MAP<INT, ARRAY<ROW<x INT>>>");
  const auto input = std::make_shared<MemoryInput>(Must(WriteBytes(kOrc, fields, RowsOf(fields, "[]"))));
  const auto file = orc::createReader(NewOrcInput(input), {});
  std::vector<std::string> ids;
  for (uint64_t i = 1; i <= file->getType().getMaximumColumnId(); ++i) {
    ids.push_back(file->getType().getTypeByColumnId(i)->getAttributeValue("paimon.id"));
  }
  EXPECT_THAT(ids, testing::ElementsAre("0", "1", "536869886", "536871936", "536871937", "2"));
}

TEST_F(Orc, CharLosesItsPadding) {
  std::string text = " é";
  const std::string file = OneRowFile("struct<c:char(5)>", "GMT", [&](orc::ColumnVectorBatch& column) {
    dynamic_cast<orc::StringVectorBatch&>(column).data[0] = text.data();
    dynamic_cast<orc::StringVectorBatch&>(column).length[0] = std::ssize(text);
  });
  const Schema fields = SchemaOf("c CHAR(5)");
  ExpectSameRows(RowsOf(fields, R"([[" é"]])"), Must(ReadBytes(kOrc, file, fields)));
  const Predicate filter = Must(Bind(Col("c") == text, fields));
  EXPECT_EQ(Must(Must(OpenBytes(kOrc, file))->Blocks(filter, fields)).size(), 1);
}

TEST_F(Orc, JavasTimestampsReadTheSameInEveryZone) {
  struct Case {
    const char* zone;
    int64_t wall_clock;
    int64_t offset;
  };
  for (const auto [zone, wall_clock, offset] :
       {Case{"Asia/Shanghai", kNoonIn1890, 8 * kHour}, Case{"Europe/Berlin", kNoonIn1890, kHour},
        Case{"America/New_York", kNoonInJuly2024, -4 * kHour},
        Case{"Asia/Shanghai", kNoonIn1890 + (3652 * 24 * kHour), (8 * kHour) + 343}, Case{"UTC", kNoonIn1890, 0}}) {
    const std::string file = JavaTimestamps(zone, wall_clock - offset);
    for (const char* reader_zone : {"UTC", "Asia/Shanghai", "America/New_York"}) {
      SetZone(reader_zone);
      EXPECT_EQ(SecondsIn(file, "t TIMESTAMP(3)"), wall_clock) << zone;
      EXPECT_EQ(SecondsIn(file, kInstant), wall_clock) << zone;
      EXPECT_EQ(SecondsIn(file, kInstant, /*legacy=*/false), wall_clock - offset) << zone;
    }
  }
}

TEST_F(Orc, LegacyInstantsPassThroughTheWritersZone) {
  SetZone("America/New_York");
  const std::string file = Must(WriteInstant("2024-07-01T12:00Z"));
  EXPECT_EQ(SecondsIn(file, kInstant, /*legacy=*/false), kNoonInJuly2024 + (4 * kHour));
  EXPECT_EQ(SecondsIn(Must(WriteInstant("2024-07-01T12:00Z", /*legacy=*/false)), kInstant, /*legacy=*/false),
            kNoonInJuly2024);
  SetZone("Asia/Shanghai");
  EXPECT_EQ(SecondsIn(file, kInstant), kNoonInJuly2024);
  const Schema fields = SchemaOf(kInstant);
  const Predicate filter = Must(Bind(Col("z") == "2024-07-01 12:00:00", fields));
  EXPECT_EQ(Must(Must(OpenBytes(kOrc, file))->Blocks(filter, fields)).size(), 1);
}

TEST_F(Orc, ALegacyInstantThatTheZoneSkipsIsRefused) {
  SetZone("America/New_York");
  EXPECT_THAT(ErrorText(WriteInstant("2024-03-10T02:30Z")), testing::HasSubstr("orc.timestamp-ltz.legacy.type=false"));
  EXPECT_EQ(SecondsIn(Must(WriteInstant("2024-03-10T03:00Z")), kInstant), 1'710'039'600);
  EXPECT_EQ(SecondsIn(Must(WriteInstant("2024-11-03T01:30Z")), kInstant), 1'730'597'400);
}

TEST_F(Orc, AnUnknownZoneIsNamed) {
  SetZone("Mars/Olympus");
  EXPECT_THAT(ErrorText(WriteInstant("2024-07-01T12:00Z")), testing::HasSubstr("Mars/Olympus"));
}

}  // namespace
}  // namespace limno

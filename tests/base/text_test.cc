#include "base/text.h"

#include <set>

#include <arrow/status.h>
#include <gmock/gmock.h>

#include "support/testing.h"

namespace limno {
namespace {

using testing::ElementsAre;

TEST(Text, SplitsAndJoins) {
  EXPECT_THAT(SplitList(" a , b,,c "), ElementsAre("a", "b", "", "c"));
  EXPECT_THAT(SplitList(" \t"), ElementsAre());
  EXPECT_EQ(Join(SplitList("a;b", ';')), "a, b");
  EXPECT_EQ(Lower("AZ@[É"), "az@[É");
}

TEST(Text, SuggestsOnlyNearWords) {
  const std::vector<std::string> words{"bucket", "bucket-key", "file.format"};
  EXPECT_EQ(NearestWord("BUKCET", words), "bucket");
  EXPECT_EQ(NearestWord("fileformt", words), "file.format");
  EXPECT_EQ(DidYouMean("bucket_key", words), "; did you mean \"bucket-key\"?");
  EXPECT_EQ(DidYouMean("basket", words), "");
}

TEST(Text, ParsesQuantities) {
  EXPECT_EQ(Must(ParseInteger(" -9223372036854775808 ")), INT64_MIN);
  EXPECT_EQ(Must(ParseByteSize("4096")), 4096);
  EXPECT_EQ(Must(ParseByteSize("128 mb")), 128 << 20);
  EXPECT_EQ(Must(ParseByteSize("2GiB")), int64_t{2} << 30);
  EXPECT_EQ(Must(ParseDuration("250")), 250);
  EXPECT_EQ(Must(ParseDuration("5min")), 300'000);
  for (const char* text : {"", "1.5", "1x", "9223372036854775808"}) {
    EXPECT_EQ(ErrorText(ParseInteger(text)), std::format("\"{}\" is not a whole number", text));
  }
  for (const char* text : {"", "mb", "-1", "1 2", "1 parsec", "9999999999tb"}) {
    EXPECT_EQ(ErrorText(ParseByteSize(text)), std::format("\"{}\" is not a size such as 512MiB", text));
  }
}

TEST(Text, UuidsAreDistinctAndOfVersionFour) {
  std::set<std::string> ids;
  while (ids.size() < 200) ASSERT_TRUE(ids.insert(NewUuid()).second);
  EXPECT_THAT(
      ids, testing::Each(testing::MatchesRegex("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")));
}

TEST(Errors, SurviveArrowAndExceptions) {
  const Error carried = FromArrowStatus(ToArrowStatus({ErrorKind::kConflict, "lost"}));
  EXPECT_EQ(carried.kind, ErrorKind::kConflict);
  EXPECT_EQ(carried.message, "lost");
  EXPECT_EQ(Catching(ErrorKind::kIo, []() -> Status { throw std::bad_alloc(); }).error().kind, ErrorKind::kOutOfMemory);
  EXPECT_EQ(ErrorText(Naming("a.csv", Naming("a.csv", Status(Invalid("empty"))))), "a.csv: empty");
}

}  // namespace
}  // namespace limno

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "paimon/wire/java_formats.h"
#include "support/memory_file_system.h"
#include "support/random_data.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno::paimon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kKeyed = "id INT, p STRING, v STRING  primary key id, p  partition by p  with ";

class RoundTripTest : public testing::Test {
 protected:
  Table Create(std::string_view options, const std::string& location = "/table", std::string_view columns = kKeyed) {
    return Must(Table::Create(location, Must(ParseDefinition(std::format("{}{}", columns, options))), context_));
  }

  static std::string Prepare(const Table& table, std::string_view rows, const WriteOptions& options = {}) {
    return Must(table.SerializeMessages(Must(PrepareRows(table, rows, options))));
  }

  static Result<CommitResult> Commit(const Table& table, std::string_view bytes, const CommitOptions& options = {}) {
    return table.Commit(LIMNO_TRY(table.ParseMessages(bytes)), options);
  }

  static Lines ReadThroughBytes(const Table& table, const ScanOptions& options) {
    ScanPlan plan = Must(table.Plan(options));
    for (auto& split : plan.splits) split = Must(table.ParseSplit(Must(table.SerializeSplit(*split))));
    return Must(ReadLines(table, plan));
  }

  // As Java would send them, without Limno's note and its checksum.
  static Committable JavaMessages(std::string_view bytes) {
    return {.messages = Must(DecodeCommittable(bytes)).messages};
  }
  static JavaSplit FirstJavaSplit(const Table& table) {
    JavaSplit split = Must(DecodeSplit(Must(table.SerializeSplit(*Must(table.Plan()).splits.at(0)))));
    split.note.reset();
    return split;
  }

  std::shared_ptr<MemoryFileSystem> files_ = std::make_shared<MemoryFileSystem>();
  Context context_{ContextOptions{.threads = 1, .file_system = files_}};
};

TEST_F(RoundTripTest, TablesEndUpTheSameWithAndWithoutBytes) {
  for (const std::string options : {"bucket=2 num-sorted-run.compaction-trigger=2", "dynamic-bucket.target-row-num=3",
                                    "bucket=1 deletion-vectors.enabled=true", "bucket=2 changelog-producer=input"}) {
    SCOPED_TRACE(options);
    const Table direct = Create(options, "/direct " + options);
    const Table sent = Create(options, "/sent " + options);
    Must(WriteRows(direct, "(1..200, a, first)"));
    Must(Commit(sent, Prepare(sent, "(1..200, a, first)")));
    // Both are written before either is committed.
    const std::array rows{"(3..5, a, second) (201, a, second) (1, b, second)",
                          "(5..7, a, third) -D(3, a, x) (201, a, third)"};
    const std::array messages{Must(PrepareRows(direct, rows[0])), Must(PrepareRows(direct, rows[1]))};
    const std::array bytes{Prepare(sent, rows[0]), Prepare(sent, rows[1])};
    for (size_t i = 0; i < rows.size(); ++i) {
      EXPECT_EQ(Must(sent.SerializeMessages(Must(sent.ParseMessages(bytes[i])))), bytes[i]);
      EXPECT_EQ(Must(Commit(sent, bytes[i])).snapshot_id, Must(direct.Commit(messages[i])).snapshot_id);
    }
    for (const ScanOptions& scan : {ScanOptions{}, {.snapshot = 2}, {.since_snapshot = 1, .changes = true}}) {
      EXPECT_EQ(ReadThroughBytes(sent, scan), Must(ScanLines(direct, scan)));
    }
  }
}

TEST_F(RoundTripTest, MessagesKeepWhatTheyOverwriteAndTheirBranch) {
  const Table table = Create("bucket=1");
  Must(WriteRows(table, "(1, a, old) (2, b, old) (3, c, old)"));
  Must(table.CreateRef({.name = "side", .kind = Ref::Kind::kBranch, .snapshot_id = 1}));
  const WriteOptions options{
      .overwrite = true, .branch = "side", .overwrite_where = Col("p") == "a" || !(Col("p") != "b")};
  Must(Commit(table, Prepare(table, "(4, a, new)", options)));
  EXPECT_THAT(ReadThroughBytes(table, {.branch = "side"}), ElementsAre("3, 'c', 'old'", "4, 'a', 'new'"));
  EXPECT_EQ(Must(table.Count()), 3);
}

TEST_F(RoundTripTest, SplitsKeepTheSchemaThatTheyWerePlannedWith) {
  const Table table = Create("bucket=1");
  Must(WriteRows(table, "(1, a, one) (2, a, two)"));
  Must(table.Alter({DropColumn{"v"}}));
  EXPECT_THAT(ReadThroughBytes(table, {.filter = Col("v") == "two", .snapshot = 1}), ElementsAre("2, 'a', 'two'"));
}

TEST_F(RoundTripTest, ASecondCopyNeitherRepeatsNorRemovesRows) {
  const Table table = Create("bucket=-1", "/table", "id INT  with ");
  const std::string bytes = Prepare(table, "(1)");
  Must(Commit(table, bytes, {.user = "stream", .identifier = 1}));
  EXPECT_TRUE(Must(Commit(table, bytes, {.user = "stream", .identifier = 1})).repeated);
  EXPECT_THAT(ErrorText(Commit(table, bytes)), HasSubstr("was committed before"));
  EXPECT_THAT(Must(ScanLines(table)), ElementsAre("1"));
}

TEST_F(RoundTripTest, AnAbortRemovesTheFilesAndNoCopyCanBeCommitted) {
  const Table table = Create("num-sorted-run.compaction-trigger=1 file-index.bloom-filter.columns=v");
  Must(WriteRows(table, "(1, a, kept)"));
  const std::set<std::string> before = files_->Paths();
  const std::string bytes = Prepare(table, "(2, a, dropped)");
  Must(table.Abort(Must(table.ParseMessages(bytes))));
  EXPECT_EQ(files_->Paths(), before);
  EXPECT_THAT(ErrorText(Commit(table, bytes)), HasSubstr("does not exist"));
}

TEST_F(RoundTripTest, MessagesOfAnotherTableAreRefused) {
  const Table table = Create("bucket=1");
  const std::string bytes = Prepare(Create("bucket=2", "/other"), "(1, a, x)");
  EXPECT_THAT(ErrorText(table.ParseMessages(bytes)), HasSubstr("not for the table at /table"));
  EXPECT_THAT(ErrorText(Commit(table, EncodeCommittable(JavaMessages(bytes)))), HasSubstr("does not exist"));
}

TEST_F(RoundTripTest, PathsStayInTheTablesOwnPlaces) {
  const Table table = Create("bucket=1 data-file.external-paths=file:/far");
  const std::string bytes = Prepare(table, "(1, a, x)");
  Must(Commit(table, bytes));
  const std::vector<std::function<void(DataFile&)>> edits{
      [](DataFile& file) { file.name = "../../../other/data.parquet"; },
      [](DataFile& file) { file.extra_files = {"../../schema/schema-0"}; },
      [](DataFile& file) { file.external_path = "file:/farther/" + file.name; },
      [](DataFile& file) { file.external_path = "file:/far/../other/" + file.name; },
      [](DataFile& file) { file.external_path = "file:/far/another-name"; },
  };
  for (const auto& edit : edits) {
    Committable committable = JavaMessages(bytes);
    edit(committable.messages.at(0).data.added.at(0));
    EXPECT_THAT(ErrorText(table.ParseMessages(EncodeCommittable(committable))), HasSubstr(" is not "));
    JavaSplit split = FirstJavaSplit(table);
    edit(split.data.files.at(0));
    EXPECT_THAT(ErrorText(table.ParseSplit(Must(EncodeSplit(split)))), HasSubstr(" is not "));
  }
  JavaSplit split = FirstJavaSplit(table);
  split.data.vectors = {VectorLocation{"/other/vectors"}};
  EXPECT_THAT(ErrorText(table.ParseSplit(Must(EncodeSplit(split)))), HasSubstr("are not those of the table"));
}

TEST_F(RoundTripTest, NewerVersionsAreRefusedByNumber) {
  const Table table = Create("bucket=1");
  std::string messages = EncodeCommittable(JavaMessages(Prepare(table, "(1, a, x)")));
  Must(Commit(table, messages));
  std::string split = Must(EncodeSplit(FirstJavaSplit(table)));
  ++messages[16];
  ++split[11];
  EXPECT_EQ(ErrorText(table.ParseMessages(messages)), "Limno reads commit messages up to version 14, not 15");
  EXPECT_EQ(ErrorText(table.ParseSplit(split)), "Limno reads splits up to version 9, not 10");
}

TEST_F(RoundTripTest, DamagedBytesGiveErrors) {
  const Table table = Create("deletion-vectors.enabled=true file-index.bitmap.columns=v");
  Must(WriteRows(table, "(1..200, a, old)"));
  const std::string messages = Prepare(table, "(1, a, new)");
  Must(Commit(table, messages));
  const std::string split = Must(table.SerializeSplit(*Must(table.Plan()).splits.at(0)));
  const std::string java_messages = EncodeCommittable(JavaMessages(messages));
  const std::string java_split = Must(EncodeSplit(FirstJavaSplit(table)));
  RandomData random(1);
  const auto damaged = [&](std::string bytes) {
    char& byte = bytes[random.Between(0, std::ssize(bytes) - 1)];
    byte = static_cast<char>(byte ^ random.Pick<int64_t>({1, 0x7f, 0x80, 0xff}));
    return bytes;
  };
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    ASSERT_FALSE(table.ParseMessages(damaged(messages)).ok());
    ASSERT_FALSE(table.ParseSplit(damaged(split)).ok());
    ASSERT_FALSE(table.ParseMessages(java_messages.substr(0, random.Between(0, std::ssize(java_messages) - 1))).ok());
    ASSERT_FALSE(table.ParseSplit(java_split.substr(0, random.Between(0, std::ssize(java_split) - 2))).ok());
    // Java's bytes have no checksum, so a changed statistic passes.
    refused += !table.ParseMessages(damaged(java_messages)).ok();
    const auto parsed = table.ParseSplit(damaged(java_split));
    refused +=
        !parsed.ok() || !ReadLines(table, {.table_schema = Must(table.Definition()).schema, .splits = {*parsed}}).ok();
  }
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace limno::paimon

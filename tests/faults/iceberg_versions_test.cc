#include <filesystem>

#include <gmock/gmock.h>

#include "faults/watched_file_system.h"
#include "io/files.h"
#include "support/iceberg_on_disk.h"

namespace limno {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using Kind = FileOperation::Kind;

constexpr std::string_view kUuid = "12345678-03fe-4693-9a96-a0705ddf69c1";

void ExpectReadOnly(const IcebergOnDisk& disk, const Table& table, const std::string& message) {
  disk.Age();
  const auto files = disk.Files();
  EXPECT_THAT(ErrorText(WriteRows(table, "(9)")), HasSubstr(message));
  EXPECT_THAT(ErrorText(table.Alter({SetOption{"owner", "sales"}})), HasSubstr(message));
  EXPECT_THAT(ErrorText(table.CreateRef({"tag"})), HasSubstr(message));
  EXPECT_THAT(ErrorText(table.Optimize({.full = true})), HasSubstr(message));
  EXPECT_THAT(ErrorText(table.Expire({.older_than_millis = 0})), HasSubstr(message));
  EXPECT_THAT(ErrorText(table.Clean()), HasSubstr(message));
  EXPECT_EQ(disk.Files(), files);
}

Lines MetadataFiles(const IcebergOnDisk& disk) {
  Lines names;
  for (const fs::path path : disk.Files()) {
    if (path.extension() == ".json") names.push_back(path.filename());
  }
  return names;
}

/// Our handle to a table, which runs `action` once when it is about to create a version, or has just done so.
struct Racing {
  Racing(const IcebergOnDisk& disk, bool after, const std::function<Status()>& action)
      : table(Must(Table::Open(disk.root, Context({.threads = 1, .file_system = watched, .clock = disk.clock})))) {
    (after ? watched->after : watched->before) =
        Once([](const FileOperation& operation) { return operation.kind == Kind::kCreateIfAbsent; },
             [action](const FileOperation&) { return action(); });
  }

  std::shared_ptr<WatchedFileSystem> watched = std::make_shared<WatchedFileSystem>(LocalFileSystem());
  Table table;
};

TEST(IcebergVersions, TheNewestIsFoundWhateverTheHintSays) {
  const IcebergOnDisk disk("a INT", {"(1)", "(2)"});
  const std::string hint = disk.root + "/metadata/version-hint.text";
  EXPECT_EQ(Must(ReadFile(disk.context.file_system(), hint)), "3");
  for (const char* text : {"1", "99", "", "v2"}) {
    disk.Put(hint, text);
    EXPECT_THAT(disk.Rows(), ElementsAre("1", "2")) << text;
  }
  fs::remove(hint);
  const std::string checksum = disk.Put("metadata/.version-hint.text.crc");
  disk.Write("(3)");
  EXPECT_EQ(Must(ReadFile(disk.context.file_system(), hint)), "4");
  EXPECT_FALSE(fs::exists(checksum));
}

TEST(IcebergVersions, ACatalogsTableIsReadOnly) {
  const IcebergOnDisk disk("a INT", {"(1)", "(2)"});
  const auto stem = [](int number) { return std::format("{:05}-{}", number, kUuid); };
  for (int number = 3; number > 0; --number) {
    fs::rename(std::format("{}/metadata/v{}.metadata.json", disk.root, number),
               std::format("{}/metadata/{}.metadata.json", disk.root, stem(number - 1)));
    EXPECT_THAT(disk.Rows(), ElementsAre("1", "2"));
    ExpectReadOnly(disk, disk.table, stem(2) + ".metadata.json and is read-only");
  }
  disk.Put("metadata/version-hint.text", stem(1) + "\n");
  EXPECT_THAT(disk.Rows(), ElementsAre("1"));
}

TEST(IcebergVersions, AMetadataFileIsReadOnly) {
  const IcebergOnDisk disk("a INT", {"(1)", "(2)"});
  const Table table = Must(Table::Open(disk.root + "/metadata/v2.metadata.json"));
  EXPECT_THAT(Must(ScanLines(table)), ElementsAre("1"));
  ExpectReadOnly(disk, table, "v2.metadata.json and is read-only");
}

TEST(IcebergVersions, ACopyIsReadOnlyAndNeverReadsTheOriginal) {
  const IcebergOnDisk disk("a INT", {"(1)", "(2)"});
  const std::string copy = disk.directory / "copy";
  fs::copy(disk.root, copy, fs::copy_options::recursive);
  EXPECT_THAT(ErrorText(ScanLines(Must(Table::Open(copy)))), HasSubstr("--relocate"));
  const Table table = Must(Table::Open(copy, {}, {.relocate = true}));
  ExpectReadOnly(disk, table, "away from its recorded location");
  fs::remove_all(disk.root);
  EXPECT_THAT(Must(ScanLines(table)), ElementsAre("1", "2"));
}

TEST(IcebergVersions, APartOfAnotherTableIsReadOnly) {
  const IcebergOnDisk view("a INT", {"(1)"});
  view.Put("_delta_log/0.json");
  ExpectReadOnly(view, view.table, "view of a Delta table");
  const IcebergOnDisk store("a INT", {"(1)"});
  store.Commit({iceberg::SetProperties{{{"table-format", "mixed_iceberg"}}}});
  ExpectReadOnly(store, store.table, "Mixed table");
}

TEST(IcebergVersions, TheLogIsTrimmedAndItsFilesGoOnlyIfAsked) {
  const IcebergOnDisk disk("a INT with write.metadata.previous-versions-max=2", {"(1)", "(2)", "(3)"});
  EXPECT_EQ(MetadataFiles(disk).size(), 4);
  Must(disk.table.Alter({SetOption{"write.metadata.delete-after-commit.enabled", "true"},
                         SetOption{"write.metadata.compression-codec", "gzip"}}));
  disk.Write("(4)");
  EXPECT_THAT(MetadataFiles(disk),
              ElementsAre("v1.metadata.json", "v4.metadata.json", "v5.gz.metadata.json", "v6.gz.metadata.json"));
  EXPECT_EQ(disk.Store().metadata().metadata_log.at(1).path, disk.root + "/metadata/v5.gz.metadata.json");
  EXPECT_EQ(disk.Rows().size(), 4);
}

TEST(IcebergVersions, NewFilesGoWhereThePropertiesSay) {
  const IcebergOnDisk disk("a INT with write.object-storage.enabled=true");
  const std::string hash = "/[01]{4}/[01]{4}/[01]{4}/[01]{8}";
  EXPECT_THAT(disk.Store().NewDataPath("a=1", ".orc"), MatchesRegex(".*/orders/data" + hash + "/a=1/[-0-9a-f]+.orc"));
  Must(disk.table.Alter({SetOption{"write.object-storage.partitioned-paths", "false"}}));
  EXPECT_THAT(disk.Store().NewDataPath("a=1", ".orc"), MatchesRegex(".*/orders/data" + hash + "-[-0-9a-f]+.orc"));
  Must(disk.table.Alter({SetOption{"write.data.path", "/shared/"}, SetOption{"write.metadata.path", "/lists"}}));
  EXPECT_THAT(disk.Store().NewDataPath("", ".orc"), MatchesRegex("/shared" + hash + "/db/orders/[-0-9a-f]+.orc"));
  EXPECT_THAT(disk.Store().NewMetadataPath("snap-", ".avro"), MatchesRegex("/lists/snap-[-0-9a-f]+.avro"));
}

TEST(IcebergVersions, ALostRaceIsMadeAgainOnTheWinner) {
  const IcebergOnDisk disk("a INT");
  const auto add = [](const char* name) { return AddColumn{"", {.name = name, .type = {.id = TypeId::kInt}}}; };
  Must(Racing(disk, false, [&] { return disk.table.Alter({add("b")}); }).table.Alter({add("c")}));
  const Schema schema = Must(disk.table.Definition()).schema;
  EXPECT_THAT(FieldNames(schema), ElementsAre("a", "b", "c"));
  EXPECT_EQ(schema.back().id, 3);
}

TEST(IcebergVersions, JavasRenameOverOurVersionLosesNeitherCommit) {
  const IcebergOnDisk disk("a INT", {"(1)", "(2)"});
  const std::string ours = disk.root + "/metadata/v3.metadata.json";
  const std::string held = disk.directory / "held";
  const std::string temporary = std::format("{}/metadata/{}.metadata.json", disk.root, kUuid);
  fs::rename(ours, held);
  const Racing racing(disk, true, [&] {
    fs::rename(held, temporary);
    return Status();
  });
  disk.clock->while_asleep = [&] {
    if (fs::exists(temporary)) fs::rename(temporary, ours);
  };
  Must(WriteRows(racing.table, "(3)"));
  EXPECT_THAT(disk.Rows(), ElementsAre("1", "2", "3"));
}

TEST(IcebergVersions, ANumberThatWasUsedAndFreedIsNoCommit) {
  for (const bool base_stays : {false, true}) {
    const IcebergOnDisk disk("a INT with write.metadata.previous-versions-max=1", {"(1)"});
    const Racing racing(disk, false, [&] {
      for (const char* row : {"(2)", "(3)", "(4)"}) disk.Write(row);
      if (!base_stays) fs::remove(disk.root + "/metadata/v2.metadata.json");
      fs::remove(disk.root + "/metadata/v3.metadata.json");
      return Status();
    });
    EXPECT_THAT(ErrorText(WriteRows(racing.table, "(9)")), HasSubstr("it is unknown whether"));
    EXPECT_THAT(disk.Rows(), ElementsAre("1", "2", "3", "4"));
  }
}

TEST(IcebergVersions, ACommitThatOthersBuiltOnStands) {
  const IcebergOnDisk disk("a INT", {"(1)"});
  const Racing racing(disk, true, [&] {
    disk.Write("(3)");
    return Status();
  });
  Must(WriteRows(racing.table, "(2)"));
  EXPECT_THAT(disk.Rows(), ElementsAre("1", "2", "3"));
}

TEST(IcebergVersions, AnotherTableInTheSamePlaceTakesNoCommit) {
  const IcebergOnDisk disk("a INT");
  const iceberg::Store old = disk.Store();
  fs::remove_all(disk.root);
  Must(CreateIceberg(disk.root, "a INT"));
  const auto change = [](const auto&, auto&) { return iceberg::Change{.updates = {iceberg::RemoveRef{"x"}}}; };
  EXPECT_THAT(ErrorText(iceberg::CommitChange(old, change)), HasSubstr("replaced by another"));
}

}  // namespace
}  // namespace limno

#include <filesystem>

#include <gmock/gmock.h>

#include "faults/watched_file_system.h"
#include "support/iceberg_on_disk.h"
#include "support/memory_file_system.h"

namespace limno {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = FileOperation::Kind;

constexpr int64_t kDay = 86'400'000;
const ExpireOptions kAll{.older_than_millis = 0};

// A handle that runs `action` before its first operation of this kind on a path that has `part` in it.
Table Hooked(const IcebergOnDisk& disk, Kind kind, const std::string& part, const WatchedFileSystem::Hook& action) {
  const auto watched = std::make_shared<WatchedFileSystem>(LocalFileSystem());
  Table table = Must(Table::Open(disk.root, Context({.threads = 1, .file_system = watched, .clock = disk.clock})));
  watched->before = Once([=](const FileOperation& op) { return op.kind == kind && op.path.contains(part); }, action);
  return table;
}

Lines DataFiles(const IcebergOnDisk& disk) {
  Lines files;
  for (const std::string& path : disk.Files()) {
    if (path.ends_with(".parquet")) files.push_back(path);
  }
  return files;
}

std::string PutStatistics(const IcebergOnDisk& disk, int64_t id, bool of_partitions) {
  std::string path = disk.Put(std::format("metadata/{}-{}.stats", id, of_partitions));
  const std::string json = std::format(R"({{"snapshot-id": {}, "statistics-path": "{}"}})", id, path);
  disk.Commit({iceberg::SetStatistics{{id, path, json}, of_partitions}});
  return path;
}

void MarkAsFlinks(const IcebergOnDisk& disk, int64_t id) {
  const std::string start = std::format(R"("snapshot-id":{},"summary":{{)", id);
  disk.Edit(start, start + R"("flink.job-id":"j","flink.max-committed-checkpoint-id":"7",)");
}

TEST(IcebergExpiry, KeepsWhatTagsAndBranchesNeed) {
  const IcebergOnDisk disk("a INT");
  std::vector<int64_t> ids;
  for (int i = 1; i <= 20; ++i) {
    ids.push_back(disk.Write(std::format("({})", i), {.overwrite = i % 4 == 0}));
    if (i == 3) Must(disk.table.CreateRef({"three"}));
    if (i == 6) Must(disk.table.CreateRef({"six", Ref::Kind::kBranch}));
  }
  const int64_t branch_head = disk.Write("(60)", {.branch = "six"});
  const std::string kept_statistics = PutStatistics(disk, ids[2], false);
  const std::string old_statistics = PutStatistics(disk, ids[0], true);
  const auto files = disk.Files();
  const ExpireOptions options{.keep_last = 2, .older_than_millis = 0};

  const Table failing = Hooked(disk, Kind::kOpen, disk.Store().metadata().Head("three")->manifest_list, DiskError);
  EXPECT_THAT(ErrorText(failing.Expire(options)), HasSubstr("the disk failed"));
  const CleanResult planned = Must(disk.table.Expire({2, 0, true}));
  EXPECT_EQ(disk.Files(), files);

  const CleanResult done = Must(disk.table.Expire(options));
  EXPECT_EQ(std::tie(done.files, done.snapshot_ids), std::tie(planned.files, planned.snapshot_ids));
  EXPECT_THAT(disk.SnapshotIds(), ElementsAre(ids[2], ids[5], ids[18], ids[19], branch_head));
  EXPECT_THAT(disk.Rows({.tag = "three"}), ElementsAre("1", "2", "3"));
  EXPECT_THAT(disk.Rows({.branch = "six"}), ElementsAre("4", "5", "6", "60"));
  EXPECT_THAT(disk.Rows({.snapshot = ids[18]}), ElementsAre("16", "17", "18", "19"));
  EXPECT_EQ(DataFiles(disk).size(), 3 + 4 + 4 + 1);
  EXPECT_TRUE(fs::exists(kept_statistics));
  EXPECT_FALSE(fs::exists(old_statistics));
  EXPECT_THAT(Must(disk.table.Clean({.older_than_millis = 0})).files, IsEmpty());
}

TEST(IcebergExpiry, AgeCountsFromWhenASnapshotStoppedBeingTheLatest) {
  const IcebergOnDisk disk("a INT");
  const int64_t idle = disk.Write("(1)");
  disk.clock->now += 30 * kDay;
  const int64_t undone = disk.Overwrite("(2)");
  disk.clock->now += 5 * kDay - 1;
  EXPECT_THAT(Must(disk.table.Expire()).snapshot_ids, IsEmpty());
  disk.clock->now += 30 * kDay;
  Must(disk.table.Rollback(idle));
  EXPECT_THAT(Must(disk.table.Expire()).snapshot_ids, IsEmpty());
  disk.clock->now += 5 * kDay;
  EXPECT_THAT(Must(disk.table.Expire()).snapshot_ids, ElementsAre(undone));
  EXPECT_THAT(disk.Rows(), ElementsAre("1"));
  EXPECT_EQ(DataFiles(disk).size(), 1);
}

TEST(IcebergExpiry, ObeysTheRetentionOfTheTableAndOfRefs) {
  const IcebergOnDisk disk("a INT with history.expire.min-snapshots-to-keep=2 snapshot.keep.min-count=3");
  const int64_t first = disk.Write("(1)");
  Must(disk.table.CreateRef({.name = "brief", .max_age_millis = kDay}));
  for (const char* row : {"(2)", "(3)", "(4)", "(5)"}) disk.Write(row);
  EXPECT_EQ(Must(disk.table.Expire(kAll)).snapshot_ids.size(), 1);
  disk.clock->now += kDay;
  EXPECT_THAT(Must(disk.table.Expire(kAll)).snapshot_ids, ElementsAre(first));
  EXPECT_EQ(Must(disk.table.Refs()).size(), 1);
  disk.Commit({iceberg::SetRef{"main", {.snapshot_id = disk.SnapshotIds().back(), .min_snapshots = 2}}});
  EXPECT_EQ(Must(disk.table.Expire({1, 0})).snapshot_ids.size(), 1);
  EXPECT_EQ(disk.Rows().size(), 5);
  EXPECT_THAT(ErrorText(disk.table.Expire({.keep_last = 0})), HasSubstr("at least 1"));
  EXPECT_THAT(ErrorText(disk.table.Expire({.older_than_millis = -1})), HasSubstr("negative"));
}

TEST(IcebergExpiry, KeepsAStreamingJobsLastCommitAndAllAfterIt) {
  const IcebergOnDisk disk("a INT", {"(1)", "(2)", "(3)", "(4)"});
  const std::vector<int64_t> ids = disk.SnapshotIds();
  MarkAsFlinks(disk, ids[0]);
  MarkAsFlinks(disk, ids[1]);
  EXPECT_THAT(Must(disk.table.Expire(kAll)).snapshot_ids, ElementsAre(ids[0]));
  disk.clock->now += 7 * kDay;
  EXPECT_THAT(Must(disk.table.Expire(kAll)).snapshot_ids, ElementsAre(ids[1], ids[2]));
}

TEST(IcebergExpiry, KeepsWhatARivalCameToNeedMeanwhile) {
  const IcebergOnDisk disk("a INT");
  const int64_t first = disk.Write("(1)");
  const int64_t second = disk.Overwrite("(2)");
  disk.Overwrite("(3)");
  const auto tag = [&](const FileOperation&) { return disk.table.CreateRef({.name = "late", .snapshot_id = first}); };
  EXPECT_THAT(Must(Hooked(disk, Kind::kCreateIfAbsent, "", tag).Expire(kAll)).snapshot_ids, ElementsAre(second));
  EXPECT_THAT(disk.Rows({.tag = "late"}), ElementsAre("1"));
  EXPECT_EQ(DataFiles(disk).size(), 2);
}

TEST(IcebergExpiry, RemovesNothingUnlessItsCommitIsCertain) {
  const IcebergOnDisk disk("a INT", {"(1)"});
  disk.Overwrite("(2)");
  const auto watched = std::make_shared<WatchedFileSystem>(LocalFileSystem());
  watched->before = [](const FileOperation& op) { return op.kind == Kind::kCreateIfAbsent ? DiskError(op) : Status(); };
  const auto files = disk.Files();
  const Table table = Must(Table::Open(disk.root, Context({.file_system = watched, .clock = disk.clock})));
  EXPECT_THAT(ErrorText(table.Expire(kAll)), HasSubstr("unknown"));
  EXPECT_EQ(disk.Files(), files);
}

TEST(IcebergExpiry, RemovesOnlyInItsOwnFolders) {
  const IcebergOnDisk disk("a INT");
  Must(CreateIceberg(disk.root + "/inner", "a INT"));
  for (const std::string& folder :
       {disk.directory / "former", disk.root + "/inner/data", disk.directory / "declared"}) {
    Must(disk.table.Alter({SetOption{"write.data.path", folder}}));
    disk.Write("(1)");
  }
  disk.Overwrite("(2)");
  Must(disk.table.Expire(kAll));
  EXPECT_THAT(DataFiles(disk), ElementsAre(HasSubstr("/inner/"), HasSubstr("/declared/"), HasSubstr("/former/")));
  EXPECT_THAT(disk.Rows(), ElementsAre("2"));
}

TEST(IcebergCleaning, RemovesOnlyOldStrays) {
  for (const std::string version : {"2", "3"}) {
    const IcebergOnDisk disk("a INT, _p INT primary key a, _p partition by _p with format-version=" + version +
                                 " write.delete.mode=merge-on-read",
                             {"(1, 0) (2, 0) (3, 1)", "(1, 0) -D(3, 1)"});
    Must(disk.table.Delete(Must(ParseFilter("a = 2"))));
    Must(disk.table.CreateRef({"side", Ref::Kind::kBranch}));
    PutStatistics(disk, disk.Write("(4, 2)", {.branch = "side"}), false);
    PutStatistics(disk, disk.SnapshotIds()[0], true);
    for (const char* path : {"notes.txt", "hive/part-0", "data/_temporary/part-0", "data/.hidden", "data/t/data/x"}) {
      disk.Put(path);
    }
    Must(CreateIceberg(disk.root + "/data/t", "a INT"));
    const std::string checksum = disk.Put("data/_p=0/.stray.parquet.crc");
    const Lines strays{disk.Put("data/_p=0/stray.parquet"), disk.Put("metadata/.staged-1"),
                       disk.Put("metadata/m.avro")};
    disk.Age();
    const CommitMessages pending = Must(PrepareRows(disk.table, "(5, 0)"));
    auto files = disk.Files();

    EXPECT_THAT(ErrorText(disk.table.Clean({.older_than_millis = -1})), HasSubstr("future"));
    EXPECT_THAT(Must(disk.table.Clean({.older_than_millis = 8 * kDay})).files, IsEmpty());
    EXPECT_EQ(Must(disk.table.Clean({.dry_run = true})).files, strays);
    EXPECT_EQ(disk.Files(), files);
    EXPECT_EQ(Must(disk.table.Clean()).files, strays);
    for (const std::string& path : strays) files.erase(path);
    files.erase(checksum);
    EXPECT_EQ(disk.Files(), files);
    Must(disk.table.Commit(pending));
    EXPECT_THAT(disk.Rows(), ElementsAre("1, 0", "5, 0"));
  }
}

TEST(IcebergCleaning, KeepsFilesOfUnknownAge) {
  const auto files = std::make_shared<MemoryFileSystem>();
  const Table table = Must(CreateIceberg("/t", "a INT", Context({.file_system = files})));
  Must(files->Replace("/t/data/stray.parquet", "x"));
  EXPECT_THAT(Must(table.Clean({.older_than_millis = 0})).files, IsEmpty());
  EXPECT_TRUE(files->Paths().contains("/t/data/stray.parquet"));
}

TEST(IcebergCleaning, RemovesMetadataFilesThatLeftTheLog) {
  const IcebergOnDisk disk("a INT with write.metadata.previous-versions-max=1", {"(1)", "(2)"});
  disk.Age();
  EXPECT_THAT(Must(disk.table.Clean()).files, ElementsAre(disk.root + "/metadata/v1.metadata.json"));
}

TEST(IcebergCleaning, MatchesAllSpellingsOfAPath) {
  const IcebergOnDisk disk("a INT");
  const std::string link = disk.directory / "link";
  fs::create_directory_symlink(disk.root, link);
  for (const std::string& root : {"file:" + disk.root, "file://" + disk.root, link, disk.root + "/metadata/..//."}) {
    Must(disk.table.Alter({SetOption{"write.data.path", root + "/data"}}));
    disk.Write("(1)");
  }
  const std::string moved = DataFiles(disk)[0];
  fs::rename(moved, moved + ".target");
  fs::create_symlink(moved + ".target", moved);
  fs::create_directory_symlink(disk.directory.path(), disk.root + "/data/loop");
  disk.Put("../neighbour");
  const std::string stray = disk.Put("data/stray");
  disk.Age();
  EXPECT_THAT(Must(Must(Table::Open("file:" + link)).Clean()).files, ElementsAre(stray));
  EXPECT_EQ(disk.Rows().size(), 4);
}

TEST(IcebergCleaning, StopsAtAMismatch) {
  const IcebergOnDisk disk("a INT");
  Must(disk.table.Alter({SetOption{"write.data.path", disk.directory / "mount"}}));
  disk.Write("(1)");
  fs::copy(disk.directory / "mount", disk.root + "/data");
  disk.Age();
  EXPECT_THAT(ErrorText(disk.table.Clean()), HasSubstr("may be another path of"));
  EXPECT_EQ(DataFiles(disk).size(), 2);

  const IcebergOnDisk renamed("a INT", {"(1)"});
  fs::rename(DataFiles(renamed)[0], renamed.root + "/data/other.parquet");
  renamed.Age();
  EXPECT_THAT(ErrorText(renamed.table.Clean()), HasSubstr("lacks it"));
  EXPECT_EQ(DataFiles(renamed).size(), 1);
}

TEST(IcebergCleaning, SharedFilesStopItAndExpiry) {
  const IcebergOnDisk other("a INT");
  for (const std::string trouble : {"gc.enabled", "another table"}) {
    const IcebergOnDisk disk("a INT", {"(1)"});
    disk.Overwrite("(2)");
    if (trouble == "gc.enabled") Must(disk.table.Alter({SetOption{trouble, "false"}}));
    if (trouble != "gc.enabled") disk.Put("metadata/v1.metadata.json", iceberg::ToJson(other.Store().metadata()));
    disk.Put("data/theirs.parquet");
    disk.Age();
    const auto files = disk.Files();
    EXPECT_THAT(ErrorText(disk.table.Clean()), HasSubstr(trouble));
    EXPECT_THAT(ErrorText(disk.table.Expire(kAll)), HasSubstr(trouble));
    EXPECT_EQ(disk.Files(), files);
    disk.Write("(3)");
  }
}

TEST(IcebergCleaning, SparesWhatIsCommittedWhileItLists) {
  const IcebergOnDisk disk("a INT", {"(1)"});
  const CommitMessages slow = Must(PrepareRows(disk.table, "(2)"));
  disk.Age();
  const Table table = Hooked(disk, Kind::kList, "/orders/data", [&](const FileOperation&) {
    Must(disk.table.Commit(slow));
    return Status();
  });
  EXPECT_THAT(Must(table.Clean()).files, IsEmpty());
  EXPECT_THAT(disk.Rows(), ElementsAre("1", "2"));
}

TEST(IcebergCleaning, SparesWhatAStreamingJobMayStillCommit) {
  const IcebergOnDisk disk("a INT");
  disk.clock->now = Context().clock().NowMillis() - (5 * kDay);
  MarkAsFlinks(disk, disk.Write("(1)"));
  const std::string stray = disk.Put("data/stray");
  disk.Age();
  fs::last_write_time(disk.Put("data/checkpoint"),
                      fs::file_time_type::clock::now() - std::chrono::days(5) - std::chrono::minutes(10));
  EXPECT_THAT(Must(disk.table.Clean()).files, ElementsAre(stray));
}

}  // namespace
}  // namespace limno

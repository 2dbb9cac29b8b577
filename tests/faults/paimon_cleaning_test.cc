// Cleaning, renaming and dropping a Paimon table on a disk.
#include <filesystem>

#include <gmock/gmock.h>

#include "faults/rig.h"
#include "io/files.h"
#include "limno/catalog.h"

namespace limno {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class PaimonOnDisk : public testing::Test {
 protected:
  Table Create(const std::string& definition, const std::string& name = "shop.orders") const {
    return Must(catalog.CreateTable(name, Must(ParseDefinition(definition))));
  }

  static std::string Put(const std::string& path) {
    Must(WriteFile(*LocalFileSystem(), path, "x"));
    return path;
  }

  static Lines FilesIn(const std::string& folder) {
    Lines files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
  }

  void AgeAllFiles() const {
    for (const std::string& path : FilesIn(directory.path())) {
      fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::days(4));
    }
  }

  TempDirectory directory;
  Catalog catalog = Must(Catalog::Open(directory / "warehouse"));
  std::string root = directory / "warehouse/shop.db/orders";
  std::string external = " data-file.external-paths.strategy=round-robin data-file.external-paths=file://";
};

TEST_F(PaimonOnDisk, CleaningTakesOnlyOldStraysInItsOwnFolders) {
  const Table table = Create(
      "id INT, day INT, v STRING  primary key day, id  partition by day  with deletion-vectors.enabled=true "
      "changelog-producer=lookup file-index.bloom-filter.columns=v file-index.in-manifest-threshold=1");
  Must(WriteRows(table, "(1..9, 1, a) (1, 2, a)"));
  Must(WriteRows(table, "(1, 1, b)"));
  Must(table.CreateRef({"side", Ref::Kind::kBranch}));
  Must(WriteRows(table, "(1, 3, c)", {.branch = "side"}));
  Must(Table::Create(root + "/day=1/bucket-0/inner", Must(ParseDefinition("v INT"))));
  Put(root + "/day=1/bucket-0/inner/bucket-0/data-theirs");
  for (const char* name :
       {"/notes.txt", "/day=1/_SUCCESS", "/backup/bucket-0/data-0", "/day=1/bucket-0/x.managed.blob"}) {
    Put(root + name);
  }
  const Lines strays{Put(root + "/day=1/bucket-0/data-stray.parquet"), Put(root + "/index/index-stray"),
                     Put(root + "/manifest/manifest-stray"), Put(root + "/snapshot/.snapshot-9.1f.tmp")};
  AgeAllFiles();
  const CommitMessages fresh = Must(PrepareRows(table, "(1, 4, d)"));
  Lines files = FilesIn(root);

  EXPECT_THAT(ErrorText(table.Clean({.older_than_millis = -1})), HasSubstr("future"));
  EXPECT_EQ(Must(table.Clean({.dry_run = true})).files, strays);
  EXPECT_EQ(FilesIn(root), files);
  EXPECT_EQ(Must(table.Clean()).files, strays);
  std::erase_if(files, [&](const std::string& path) { return std::ranges::contains(strays, path); });
  EXPECT_EQ(FilesIn(root), files);
  Must(table.Commit(fresh));
  EXPECT_EQ(Must(table.Count()), 11);
}

TEST_F(PaimonOnDisk, CleaningStopsIfTheListingLacksALiveFile) {
  const Table table = Create("v INT");
  Must(WriteRows(table, "(1)"));
  const std::string live = FilesIn(root + "/bucket-0").at(0);
  fs::rename(live, live + ".moved");
  AgeAllFiles();
  EXPECT_THAT(ErrorText(table.Clean()), HasSubstr("lacks it"));
  fs::remove(root + "/snapshot/snapshot-1");
  EXPECT_THAT(ErrorText(table.Clean()), HasSubstr("none is found"));
  EXPECT_TRUE(fs::exists(live + ".moved"));
}

TEST_F(PaimonOnDisk, CleaningSparesWhatAStoppedJobMayStillCommit) {
  const auto clock = std::make_shared<FakeClock>();
  clock->now = Context().clock().NowMillis() - (int64_t{5} * 86'400'000);
  const Table table = Create("v INT");
  Must(Must(Table::Open(root, Context({.clock = clock}))).Commit(Must(PrepareRows(table, "(1)")), {"job", 1}));
  Put(root + "/bucket-0/data-of-the-next-checkpoint");
  AgeAllFiles();
  EXPECT_THAT(Must(table.Clean()).files, IsEmpty());
}

TEST_F(PaimonOnDisk, ExpiryRemovesEmptiedDirectoriesIfAsked) {
  const Table table = Create("day INT, v INT  partition by day  with snapshot.clean-empty-directories=true");
  Must(WriteRows(table, "(1, 1)"));
  Must(table.Truncate());
  Must(table.Expire({1, 0}));
  EXPECT_FALSE(fs::exists(root + "/day=1"));
}

TEST_F(PaimonOnDisk, OnlyItsOwnExternalFilesGo) {
  const Table table = Create("v INT  with" + external + (directory / "external"));
  const std::string foreign = Put(directory / "external/bucket-0/data-of-another-table");
  Must(WriteRows(table, "(1)"));
  Must(WriteRows(table, "(2)", {.overwrite = true}));
  Must(table.Alter({SetOption{"data-file.external-paths"}, SetOption{"data-file.external-paths.strategy"}}));
  AgeAllFiles();
  EXPECT_THAT(Must(table.Clean()).files, IsEmpty());
  EXPECT_EQ(FilesIn(directory / "external").size(), 3);
  Must(table.Expire({1, 0}));
  EXPECT_EQ(FilesIn(directory / "external").size(), 2);
  Must(catalog.DropTable("shop.orders"));
  EXPECT_THAT(FilesIn(directory.path()), ElementsAre(foreign));
}

TEST_F(PaimonOnDisk, RenamingMovesTheDirectory) {
  Must(WriteRows(Create("v INT"), "(1)"));
  Create("v INT  with" + external + (directory / "warehouse/shop.db/taken/files"), "shop.taken");
  EXPECT_EQ(KindOfError(catalog.RenameTable("shop.orders", "shop.taken")), ErrorKind::kAlreadyExists);
  EXPECT_EQ(KindOfError(catalog.RenameTable("shop.absent", "shop.other")), ErrorKind::kNotFound);
  EXPECT_THAT(ErrorText(catalog.RenameTable("shop.taken", "shop.other")), HasSubstr("full paths"));
  Must(catalog.RenameTable("shop.orders", "archive.sales"));
  EXPECT_THAT(Must(catalog.ListTables()), ElementsAre("archive.sales", "shop.taken"));
  EXPECT_THAT(Must(ScanLines(Must(catalog.OpenTable("archive.sales")))), ElementsAre("1"));
}

TEST_F(PaimonOnDisk, DroppingLeavesOtherTablesAndWhatLinksPointTo) {
  const Table table = Create("v INT  with gc.enabled=false");
  Must(WriteRows(table, "(1)"));
  Must(table.CreateRef({"side", Ref::Kind::kBranch}));
  Must(Table::Create(root + "/inner", Must(ParseDefinition("v INT"))));
  const std::string outside = Put(directory / "outside/file");
  fs::create_directory_symlink(directory / "outside", root + "/link");
  fs::create_directory_symlink(root, directory / "warehouse/shop.db/alias");
  const std::string rival = Put(root + "/metadata/v1.metadata.json");

  EXPECT_THAT(ErrorText(catalog.DropTable("shop.orders")), HasSubstr("Iceberg"));
  fs::remove(rival);
  EXPECT_THAT(ErrorText(catalog.DropTable("shop.alias")), HasSubstr("is a link"));
  EXPECT_THAT(ErrorText(catalog.DropTable("shop.orders")), HasSubstr("gc.enabled"));
  EXPECT_EQ(Must(table.Count()), 1);

  Must(table.Alter({SetOption{"gc.enabled"}}));
  EXPECT_THAT(ErrorText(catalog.DropTable("shop.orders")), HasSubstr("the branch \"side\" has gc.enabled"));
  Must(Must(Table::Open(root, {}, {.branch = "side"})).Alter({SetOption{"gc.enabled"}}));
  Must(catalog.DropTable("shop.orders"));
  EXPECT_THAT(FilesIn(directory.path()), ElementsAre(outside, root + "/inner/schema/schema-0"));
}

}  // namespace
}  // namespace limno

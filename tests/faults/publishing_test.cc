// What can go wrong around the one operation that makes a commit: the creation of its snapshot file.

#include <gtest/gtest.h>

#include "base/text.h"
#include "faults/rig.h"
#include "io/files.h"

namespace limno {
namespace {

// Commits as Java Paimon does on a disk: it writes a temporary file, sees that the snapshot's name is free, and renames
// the file over whatever has that name by then.
class RenamingRival {
 public:
  RenamingRival(const Rig& rig, const std::string& rows) : store_(*rig.store) {
    const Rig copy(store_.Copy());
    copy.Write(rows);
    CopyContent(*copy.store, store_);
    target_ = copy.files.SnapshotPath(copy.files.LatestSnapshot());
    contents_ = Must(ReadFile(*copy.store, target_));
    temporary_ = std::string(kLocation) + "/snapshot/." + FileName(target_) + "." + NewUuid() + ".tmp";
  }

  void WriteTemporaryFile() { Must(WriteFile(store_, temporary_, contents_)); }
  bool CanRename() const { return Must(store_.Exists(temporary_)); }
  const std::string& temporary() const { return temporary_; }

  void Rename() {
    if (!CanRename()) return;
    Must(store_.Replace(target_, contents_));
    Must(store_.Remove(temporary_));
  }

 private:
  MemoryFileSystem& store_;
  std::string target_;
  std::string temporary_;
  std::string contents_;
};

class Publishing : public testing::Test {
 protected:
  Result<CommitResult> WriteOurRow() const { return WriteRows(table_, "(2, ours)"); }

  void ExpectRows(const Lines& rows) const {
    EXPECT_EQ(rig_.Rows(), rows);
    rig_.ExpectTidy();
  }

  void ExpectBothCommits(const Result<CommitResult>& result) const {
    EXPECT_EQ(Must(result).snapshot_id, 3);
    ExpectRows({"1, 'base'", "2, 'ours'", "3, 'theirs'"});
  }

  void ExpectOurCommitAlone(const Result<CommitResult>& result) const {
    EXPECT_EQ(Must(result).snapshot_id, 2);
    ExpectRows({"1, 'base'", "2, 'ours'"});
  }

  void RemoveSnapshot(int64_t id) const { Must(rig_.store->Remove(rig_.files.SnapshotPath(id))); }

  Rig rig_{"id INT, v STRING", {"(1, base)"}};
  Table table_ = rig_.Ours();
};

TEST_F(Publishing, RetriesWithTheSameDataFileWhenTheNameIsTaken) {
  const CommitMessages messages = Must(PrepareRows(table_, "(2, ours)"));
  rig_.BeforeOurSnapshot([&] { rig_.Write("(3, theirs)"); });
  rig_.watched->after = [](const FileOperation& operation) {
    EXPECT_FALSE(operation.path.contains("/bucket-")) << operation.Describe();
    return Status();
  };
  ExpectBothCommits(table_.Commit(messages));
}

TEST_F(Publishing, GivesUpCleanlyWhenItAlwaysLoses) {
  rig_.files.SetOption("commit.max-retries", "3");
  int attempts = 0;
  rig_.watched->before = [&](const FileOperation& operation) {
    if (operation.CreatesSnapshot()) rig_.Write("(3, " + std::to_string(++attempts) + ")");
    return Status();
  };
  EXPECT_EQ(KindOfError(WriteOurRow()), ErrorKind::kConflict);
  ExpectRows({"1, 'base'", "3, '1'", "3, '2'", "3, '3'", "3, '4'"});
}

TEST_F(Publishing, YieldsToATemporaryFile) {
  RenamingRival rival(rig_, "(3, theirs)");
  rival.WriteTemporaryFile();
  rig_.clock->while_asleep = [&] { rival.Rename(); };
  rig_.BeforeOurSnapshot([&] { EXPECT_FALSE(rival.CanRename()); });
  ExpectBothCommits(WriteOurRow());
}

TEST_F(Publishing, NoticesARenameRightAfterOurs) {
  RenamingRival rival(rig_, "(3, theirs)");
  rig_.BeforeOurSnapshot([&] { rival.WriteTemporaryFile(); });
  rig_.AfterOurSnapshot([&] { rival.Rename(); });
  ExpectBothCommits(WriteOurRow());
}

TEST_F(Publishing, WaitsForARenameThatIsStillToCome) {
  RenamingRival rival(rig_, "(3, theirs)");
  rig_.BeforeOurSnapshot([&] { rival.WriteTemporaryFile(); });
  rig_.clock->while_asleep = [&] { rival.Rename(); };
  ExpectBothCommits(WriteOurRow());
}

TEST_F(Publishing, DoesNotBuildOnASnapshotThatIsAboutToBeReplaced) {
  RenamingRival rival(rig_, "(3, theirs)");
  rig_.Write("(4, replaced)");
  rival.WriteTemporaryFile();
  rig_.clock->while_asleep = [&] { rival.Rename(); };
  EXPECT_EQ(Must(WriteOurRow()).snapshot_id, 3);
  rival.Rename();
  EXPECT_EQ(rig_.Rows(), (Lines{"1, 'base'", "2, 'ours'", "3, 'theirs'"}));
}

TEST_F(Publishing, NoticesARenameAtTheEndOfTheWait) {
  RenamingRival rival(rig_, "(3, theirs)");
  rig_.watched->before = [&, staged = false](const FileOperation& operation) mutable {
    if (operation.CreatesSnapshot() && !std::exchange(staged, true)) rival.WriteTemporaryFile();
    if (operation.kind == FileOperation::Kind::kRemove && operation.path == rival.temporary()) rival.Rename();
    return Status();
  };
  ExpectBothCommits(WriteOurRow());
}

TEST_F(Publishing, RemovesTheTemporaryFileOfAStalledRival) {
  for (const bool there_first : {true, false}) {
    const Rig rig(rig_.store->Copy());
    RenamingRival rival(rig, "(3, theirs)");
    there_first ? rival.WriteTemporaryFile() : rig.BeforeOurSnapshot([&] { rival.WriteTemporaryFile(); });
    EXPECT_EQ(Must(WriteRows(rig.Ours(), "(2, ours)")).snapshot_id, 2);
    EXPECT_FALSE(rival.CanRename());
    EXPECT_EQ(rig.Rows(), (Lines{"1, 'base'", "2, 'ours'"}));
  }
}

TEST_F(Publishing, IsInDoubtWhileARivalCanStillRename) {
  RenamingRival rival(rig_, "(3, theirs)");
  rig_.AfterOurSnapshot([&] { rival.WriteTemporaryFile(); });
  rig_.watched->before = [&](const FileOperation& operation) {
    return operation.path == rival.temporary() ? DiskError(operation) : Status();
  };
  EXPECT_EQ(KindOfError(WriteOurRow()), ErrorKind::kCommitUnknown);
  EXPECT_EQ(rig_.files.Missing(), std::set<std::string>());
}

TEST_F(Publishing, RecognisesItsSnapshotAfterALostReply) {
  rig_.watched->after = Once(&FileOperation::CreatesSnapshot, DiskError);
  ExpectOurCommitAlone(WriteOurRow());
}

TEST_F(Publishing, RecognisesItsSnapshotBelowALaterOne) {
  rig_.watched->after = Once(&FileOperation::CreatesSnapshot, [&](const FileOperation& operation) {
    rig_.Write("(3, theirs)");
    return DiskError(operation);
  });
  EXPECT_EQ(Must(WriteOurRow()).snapshot_id, 2);
  ExpectRows({"1, 'base'", "2, 'ours'", "3, 'theirs'"});
}

// A store's client may send a request twice, and report the second answer.
TEST_F(Publishing, RecognisesAConflictWithItsOwnRequest) {
  const auto send_twice = [](const Rig& rig) {
    rig.watched->before = [&rig](const FileOperation& operation) {
      if (!operation.contents.empty()) Must(rig.store->CreateIfAbsent(operation.path, operation.contents));
      return Status();
    };
  };
  send_twice(rig_);
  ExpectOurCommitAlone(WriteOurRow());
  const Rig empty(std::make_shared<MemoryFileSystem>());
  send_twice(empty);
  EXPECT_EQ(ErrorText(Table::Create(kLocation, Must(ParseDefinition("id INT")), empty.context)), "succeeded");
}

TEST_F(Publishing, WaitsForARenameAfterAConflictWithItsOwnRequest) {
  RenamingRival rival(rig_, "(3, theirs)");
  rig_.watched->before = Once(&FileOperation::CreatesSnapshot, [&](const FileOperation& operation) {
    rival.WriteTemporaryFile();
    Must(rig_.store->CreateIfAbsent(operation.path, operation.contents));
    return Status();
  });
  rig_.clock->while_asleep = [&] { rival.Rename(); };
  ExpectBothCommits(WriteOurRow());
}

TEST_F(Publishing, KeepsItsFilesForARequestThatLandsLate) {
  std::vector<FileOperation> in_flight;
  rig_.watched->before = [&](const FileOperation& operation) -> Status {
    if (!operation.CreatesSnapshot()) return {};
    return DiskError(in_flight.emplace_back(operation));
  };
  EXPECT_EQ(KindOfError(WriteOurRow()), ErrorKind::kCommitUnknown);
  for (const FileOperation& request : in_flight) {
    const Rig later(rig_.store->Copy());
    ASSERT_TRUE(Must(later.store->CreateIfAbsent(request.path, request.contents)));
    EXPECT_EQ(later.Rows(), (Lines{"1, 'base'", "2, 'ours'"}));
  }
}

TEST_F(Publishing, DeletesNothingAfterOneWrongNotFound) {
  for (const bool reply_lost : {false, true}) {
    const Rig rig(rig_.store->Copy());
    const auto looks_for_ours = [&](const FileOperation& operation) {
      return !operation.Changes() && operation.path == rig.files.SnapshotPath(2) && rig.files.LatestSnapshot() == 2;
    };
    rig.watched->before = Once(looks_for_ours, [](const FileOperation& operation) {
      return Error{ErrorKind::kNotFound, operation.path + " is not there"};
    });
    if (reply_lost) rig.watched->after = Once(&FileOperation::CreatesSnapshot, DiskError);
    const Result<CommitResult> result = WriteRows(rig.Ours(), "(2, ours)");
    EXPECT_TRUE(result.ok() || result.error().kind == ErrorKind::kCommitUnknown) << ErrorText(result);
    EXPECT_EQ(rig.Rows(), (Lines{"1, 'base'", "2, 'ours'"}));
  }
}

TEST_F(Publishing, CommittingMessagesAgainNeitherRepeatsNorLosesRows) {
  const CommitMessages messages = Must(PrepareRows(table_, "(2, ours)"));
  Must(table_.Commit(messages));
  SCOPED_TRACE(ErrorText(table_.Commit(messages)));
  ExpectRows({"1, 'base'", "2, 'ours'"});
}

TEST_F(Publishing, IsInDoubtIfItsNumberWasUsedAndExpired) {
  rig_.BeforeOurSnapshot([&] {
    rig_.Write("(3, theirs)");
    rig_.Write("(4, theirs)");
    RemoveSnapshot(1);
    RemoveSnapshot(2);
  });
  EXPECT_EQ(KindOfError(WriteOurRow()), ErrorKind::kCommitUnknown);
  EXPECT_EQ(rig_.Rows(), (Lines{"1, 'base'", "3, 'theirs'", "4, 'theirs'"}));
  EXPECT_EQ(rig_.files.Missing(), std::set<std::string>());
}

TEST_F(Publishing, IsInDoubtIfItsBaseWasRolledBack) {
  rig_.Write("(3, undone)");
  rig_.BeforeOurSnapshot([&] {
    RemoveSnapshot(2);
    rig_.Write("(4, theirs)");
  });
  EXPECT_EQ(KindOfError(WriteOurRow()), ErrorKind::kCommitUnknown);
  EXPECT_EQ(rig_.files.Missing(), std::set<std::string>());
}

TEST_F(Publishing, AHandleSeesASnapshotNumberThatWasUsedAgain) {
  Must(WriteOurRow());
  EXPECT_EQ(Must(ScanLines(table_)), (Lines{"1, 'base'", "2, 'ours'"}));
  RemoveSnapshot(2);
  rig_.Write("(3, theirs)");
  EXPECT_EQ(Must(ScanLines(table_, {.snapshot = 2})), (Lines{"1, 'base'", "3, 'theirs'"}));
  EXPECT_EQ(Must(WriteOurRow()).snapshot_id, 3);
  EXPECT_EQ(rig_.Rows(), (Lines{"1, 'base'", "2, 'ours'", "3, 'theirs'"}));
}

TEST_F(Publishing, AHandleSeesANewTableAtItsLocation) {
  EXPECT_EQ(Must(ScanLines(table_)), Lines{"1, 'base'"});
  const CommitMessages for_old_table = Must(PrepareRows(table_, "(2, ours)"));
  for (const std::string& path : rig_.store->Paths()) Must(rig_.store->Remove(path));
  Must(Table::Create(kLocation, Must(ParseDefinition("day DATE")), rig_.rival_context));
  rig_.Write("(2024-03-01)");
  EXPECT_EQ(Must(ScanLines(table_)), Lines{"2024-03-01"});
  EXPECT_EQ(KindOfError(table_.Commit(for_old_table)), ErrorKind::kConflict);
  ExpectRows({"2024-03-01"});
}

TEST_F(Publishing, IgnoresWrongHints) {
  rig_.Write("(3, theirs)");
  for (const char* hint : {"1", "7", "", "garbage"}) {
    SCOPED_TRACE(hint);
    const Rig rig(rig_.store->Copy());
    for (const char* name : {"/snapshot/LATEST", "/snapshot/EARLIEST"})
      Must(rig.store->Replace(kLocation + std::string(name), hint));
    EXPECT_EQ(Must(WriteRows(rig.Ours(), "(2, ours)")).snapshot_id, 3);
    EXPECT_EQ(rig.Kinds(), "APPEND, APPEND, APPEND");
  }
}

TEST_F(Publishing, RefusesNewerFormatVersions) {
  for (const char* file : {"snapshot/snapshot-1", "schema/schema-0"}) {
    const Rig rig(rig_.store->Copy());
    const Table table = rig.Ours();
    rig.files.SetField(file, "version", "99");
    for (const auto& error : {ScanLines(table).error(), WriteRows(table, "(2, ours)").error()}) {
      EXPECT_EQ(error.kind, ErrorKind::kUnsupported);
      EXPECT_TRUE(error.message.contains("version 99")) << error.message;
    }
    EXPECT_EQ(rig.store->Paths(), rig_.store->Paths());
  }
}

}  // namespace
}  // namespace limno

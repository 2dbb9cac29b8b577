#include "faults/rig.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "io/files.h"
#include "support/iceberg_files.h"

namespace limno {
namespace {

WatchedFileSystem::Hook AtSnapshot(std::function<void()> action) {
  return Once(&FileOperation::CreatesSnapshot, [action = std::move(action)](const FileOperation&) {
    action();
    return Status();
  });
}

bool IsIceberg(const Rig& rig) {
  return Must(rig.store->Exists(kLocation + std::string("/metadata/v1.metadata.json")));
}

}  // namespace

Rig::Rig(std::shared_ptr<MemoryFileSystem> files, int threads)
    : store(std::move(files)), context({.threads = threads, .file_system = watched, .clock = clock}) {}

Rig::Rig(const std::string& definition, const Lines& writes) : Rig(std::make_shared<MemoryFileSystem>()) {
  Must(Table::Create(kLocation, Must(ParseDefinition(definition)), rival_context));
  for (const std::string& rows : writes) Write(rows);
}

void Rig::Write(const std::string& rows, const WriteOptions& options) const { Must(WriteRows(Rival(), rows, options)); }

std::string Rig::Kinds() const {
  Lines kinds;
  for (const SnapshotInfo& snapshot : Must(Rival().History())) kinds.push_back(snapshot.kind);
  return Join(kinds);
}

int64_t Rig::LatestSnapshot() const {
  return IsIceberg(*this) ? IcebergFiles(store, kLocation).latest_snapshot : files.LatestSnapshot();
}

std::set<std::string> Rig::Missing() const {
  return IsIceberg(*this) ? IcebergFiles(store, kLocation).missing : files.Missing();
}

std::set<std::string> Rig::Strays() const {
  return IsIceberg(*this) ? IcebergFiles(store, kLocation).strays : files.Strays();
}

void Rig::ExpectTidy() const {
  EXPECT_EQ(Missing(), std::set<std::string>());
  EXPECT_EQ(Strays(), std::set<std::string>());
}

void Rig::BeforeOurSnapshot(std::function<void()> action) const { watched->before = AtSnapshot(std::move(action)); }

void Rig::AfterOurSnapshot(std::function<void()> action) const { watched->after = AtSnapshot(std::move(action)); }

void Rig::CommitFilesOf(const Rig& donor) const {
  // A placeholder commit makes a snapshot on the right base, whose delta is then swapped for the donor's.
  const std::set<std::string> earlier = store->Paths();
  Write("(0, 0)");
  CopyContent(*donor.store, *store);
  const std::string snapshot = "snapshot/" + FileName(files.SnapshotPath(files.LatestSnapshot()));
  const std::string delta = donor.files.SnapshotField(donor.files.LatestSnapshot(), "deltaManifestList");
  files.SetField(snapshot, "deltaManifestList", '"' + delta + '"');
  files.SetField(snapshot, "deltaManifestListSize", "null");
  for (const std::string& path : files.Strays()) {
    if (!earlier.contains(path)) Must(store->Remove(path));
  }
}

void Rig::PassOffAsAJob() const {
  constexpr int64_t kMinute = 60'000;
  for (int64_t id = 1; id <= LatestSnapshot(); ++id) {
    const std::string file = "snapshot/snapshot-" + std::to_string(id);
    files.SetField(file, "writerVersion", "null");
    files.SetField(file, "commitUser", R"("flink-7")");
    files.SetField(file, "commitIdentifier", std::to_string(id));
    files.SetField(file, "timeMillis", std::to_string(id * kMinute));
  }
  clock->now = (LatestSnapshot() + 1) * kMinute;
}

void ExpectRowsForGood(const Rig& rig, const Lines& rows) {
  EXPECT_EQ(rig.Rows(), rows);
  EXPECT_EQ(Must(rig.Rival().Count()), std::ssize(rows));
  Must(rig.Rival().Optimize({.full = true}));
  EXPECT_EQ(rig.Rows(), rows);
  rig.ExpectTidy();
}

void CopyContent(MemoryFileSystem& from, MemoryFileSystem& to) {
  for (const std::string& path : from.Paths()) {
    if (!path.contains("/snapshot/")) Must(to.CreateIfAbsent(path, Must(ReadFile(from, path))));
  }
}

}  // namespace limno

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "faults/watched_file_system.h"
#include "support/fake_clock.h"
#include "support/paimon_files.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {

inline constexpr const char* kLocation = "/warehouse/orders";

/// A table in memory with two users: we reach it through hooks and a fake clock, and a rival reaches it directly.
struct Rig {
  /// Takes the files of a table, or none.
  explicit Rig(std::shared_ptr<MemoryFileSystem> files, int threads = 1);
  /// Creates the table, as `ParseDefinition` reads it, and commits each of `writes`.
  explicit Rig(const std::string& definition, const Lines& writes = {});

  Table Ours() const { return Must(Table::Open(kLocation, context)); }
  Table Rival() const { return Must(Table::Open(kLocation, rival_context)); }

  /// Commits as the rival.
  void Write(const std::string& rows, const WriteOptions& options = {}) const;
  Lines Rows() const { return Must(ScanLines(Rival())); }
  /// The kinds of all snapshots, as in `APPEND, COMPACT`.
  std::string Kinds() const;
  /// As in `PaimonFiles`, for a table of either format.
  int64_t LatestSnapshot() const;
  std::set<std::string> Missing() const;
  std::set<std::string> Strays() const;
  /// Expects every file that the table refers to, and no other.
  void ExpectTidy() const;

  /// Runs `action` when we are about to create our next snapshot file, or have just done so.
  void BeforeOurSnapshot(std::function<void()> action) const;
  void AfterOurSnapshot(std::function<void()> action) const;

  /// Commits the files of the last commit of `donor`, a table of the same definition, with the sequence numbers that
  /// they have there, as an engine does that never renumbers. The table must be `write-only`, and take `(0, 0)`.
  void CommitFilesOf(const Rig& donor) const;

  /// Makes snapshot N look like the checkpoint that Java's job "flink-7" made at minute N, and moves our clock past
  /// them.
  void PassOffAsAJob() const;

  std::shared_ptr<MemoryFileSystem> store;
  std::shared_ptr<WatchedFileSystem> watched = std::make_shared<WatchedFileSystem>(store);
  std::shared_ptr<FakeClock> clock = std::make_shared<FakeClock>();
  Context context;
  Context rival_context{{.threads = 1, .file_system = store, .clock = std::make_shared<FakeClock>()}};
  PaimonFiles files{store, kLocation};
};

/// Expects these rows before and after a full compaction, and a tidy table.
void ExpectRowsForGood(const Rig& rig, const Lines& rows);

/// Copies the data, index and manifest files that `to` lacks.
void CopyContent(MemoryFileSystem& from, MemoryFileSystem& to);

template <typename T>
std::optional<ErrorKind> KindOfError(const Result<T>& result) {
  return result.ok() ? std::nullopt : std::optional(result.error().kind);
}

}  // namespace limno

#pragma once

#include <deque>
#include <set>

#include "cases/script.h"
#include "limno/follower.h"
#include "support/fake_clock.h"
#include "support/memory_file_system.h"
#include "support/table_text.h"

namespace limno {

/// Carries out the commands of one run of a script.
class Session {
 public:
  explicit Session(Options variant) : variant_(std::move(variant)) {}

  std::set<std::string> Files() const { return store_->Paths(); }
  Result<Lines> Run(const Command& command);
  /// Expects that the table has every file that it refers to, and no other.
  void ExpectTidy() const;
  /// Whether the order of what the command prints is promised.
  bool OrderCounts(const Command& command) const;

 private:
  Status Create(const std::string& arguments);
  Status SetUnchecked(const std::string& arguments) const;
  Result<Lines> RunOn(const Table& table, const std::string& name, std::string arguments);
  Result<Lines> Remove(const Table& table, const std::string& name, std::string arguments) const;
  Result<Lines> Follow(const Table& table, const std::string& name, const std::string& arguments);
  Status Change(const Table& table, const std::string& name, std::string arguments) const;
  Result<Lines> Read(const Table& table, const std::string& name, const std::string& arguments) const;
  Result<ScanOptions> ParseScan(std::string text) const;

  /// Gives new snapshots their numbers.
  void NoteSnapshots(const Table& table);
  std::optional<int64_t> IdOf(const std::optional<std::string>& number) const;
  void ReplaceIds(Lines& lines) const;

  Options variant_;
  std::shared_ptr<FakeClock> clock_ = std::make_shared<FakeClock>();
  std::shared_ptr<MemoryFileSystem> store_ = std::make_shared<MemoryFileSystem>(clock_);
  Context context_{{.threads = 2, .file_system = store_, .clock = clock_}};
  std::string location_;
  std::string branch_;
  std::unique_ptr<Follower> follower_;
  std::deque<CommitMessages> prepared_;
  bool may_have_orphans_ = false;
  int tables_ = 0;
  bool iceberg_ = variant_.at("format").starts_with("iceberg");
  /// The ids of an Iceberg table's snapshots, in the order that they were made.
  std::vector<int64_t> ids_;
};

}  // namespace limno

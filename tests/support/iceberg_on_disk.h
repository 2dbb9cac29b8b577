#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "iceberg/metadata/change.h"
#include "support/fake_clock.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {

/// An Iceberg table in a temporary directory, with a clock that a test moves.
struct IcebergOnDisk {
  /// Creates the table, as `ParseDefinition` reads it, and commits each of `writes`.
  explicit IcebergOnDisk(const std::string& definition, const Lines& writes = {});

  /// These return the new snapshot's id, which is a second later than the last one's time.
  int64_t Write(const std::string& rows, const WriteOptions& options = {}) const;
  int64_t Overwrite(const std::string& rows) const { return Write(rows, {.overwrite = true}); }
  Lines Rows(const ScanOptions& options = {}) const { return Must(ScanLines(table, options)); }

  iceberg::Store Store() const { return Must(iceberg::Store::Open({root, false, context})); }
  /// Commits what only another engine would.
  void Commit(std::vector<iceberg::Update> updates) const;
  /// Replaces text in the newest metadata file.
  void Edit(const std::string& from, const std::string& to) const;
  std::vector<int64_t> SnapshotIds() const;

  /// Writes a file at a path relative to the table's directory, and returns its whole path.
  std::string Put(const std::string& path, std::string_view contents = "x") const;
  /// All in the temporary directory.
  std::set<std::string> Files() const;
  /// Makes each of them a week old.
  void Age() const;

  TempDirectory directory;
  std::string root = directory / "db/orders";
  std::shared_ptr<FakeClock> clock = std::make_shared<FakeClock>();
  Context context{{.threads = 1, .clock = clock}};
  Table table;
};

Result<Table> CreateIceberg(const std::string& root, const std::string& definition, const Context& context = {});

}  // namespace limno

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "limno/scan.h"
#include "paimon/metadata/snapshot.h"
#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// A table's directory at one snapshot and schema. It serves one operation, so that nothing in it outlives a rollback
/// or a table that is dropped and made again. Copies are cheap. Thread-safe.
class Store {
 public:
  /// At the newest snapshot and the newest schema.
  static Result<Store> Open(std::string root, Context context);
  /// At the snapshot that `options` ask for, with the schema that it had.
  Result<Store> Travel(const ScanOptions& options) const;

  const std::string& root() const { return shared_->root; }
  const Context& context() const { return shared_->context; }
  const TableSchema& schema() const { return *schema_; }
  /// Null before the first commit.
  const Snapshot* snapshot() const { return snapshot_.get(); }

  Result<std::shared_ptr<const TableSchema>> SchemaAt(int64_t id) const;
  Result<Snapshot> SnapshotAt(int64_t id) const;
  /// Rising.
  Result<std::vector<int64_t>> SnapshotIds() const;
  /// The number in `snapshot/<name>`, which may be stale or missing.
  std::optional<int64_t> Hint(std::string_view name) const;

  /// `prefix`, then a part that no other file has.
  std::string NewName(std::string_view prefix) const;

 private:
  struct Shared {
    std::string root;
    Context context;
    std::string uuid;
    std::atomic<int64_t> names = 0;
    std::mutex mutex;
    std::map<int64_t, std::shared_ptr<const TableSchema>> schemas;
  };

  Result<std::optional<Snapshot>> LatestSnapshot() const;
  Result<Snapshot> SnapshotAsOf(int64_t millis) const;
  Result<Snapshot> Find(const ScanOptions& options) const;

  std::shared_ptr<Shared> shared_;
  std::shared_ptr<const TableSchema> schema_;
  std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace limno::paimon

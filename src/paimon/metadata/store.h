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

class ManifestCache;

/// One branch of a table.
struct Address {
  std::string root;
  Context context;
  /// Empty is the main one.
  std::string branch;
  /// May be null.
  std::shared_ptr<ManifestCache> manifests;

  /// "main" and the empty name are the main branch.
  Result<Address> OnBranch(std::string_view name) const;
  /// The directory of the branch's schemas, snapshots, tags, consumers and changelogs.
  std::string branch_root() const { return branch.empty() ? root : root + "/branch/branch-" + branch; }
};

/// A table's directory at one snapshot and schema. It serves one operation, so that nothing in it outlives a rollback
/// or a table that is dropped and made again. Copies are cheap. Thread-safe.
class Store {
 public:
  /// At the newest snapshot and the newest schema.
  static Result<Store> Open(Address address);
  /// At the snapshot that `options` ask for, with the schema that it had.
  Result<Store> Travel(const ScanOptions& options) const;
  /// At another snapshot, with the same schema.
  Store At(Snapshot snapshot) const;
  /// At the same snapshot, with another schema.
  Result<Store> WithSchema(int64_t id) const;

  const Address& address() const { return shared_->address; }
  const std::string& root() const { return address().root; }
  std::string branch_root() const { return address().branch_root(); }
  const Context& context() const { return address().context; }
  const TableSchema& schema() const { return *schema_; }
  /// Null before the first commit.
  const Snapshot* snapshot() const { return snapshot_.get(); }

  Result<std::shared_ptr<const TableSchema>> SchemaAt(int64_t id) const;
  Result<Snapshot> SnapshotAt(int64_t id) const;
  /// Rising.
  Result<std::vector<int64_t>> SnapshotIds() const;
  /// The numbers of the branch's files `<kind>/<kind>-<number>`, rising.
  Result<std::vector<int64_t>> ListNumbered(std::string_view kind) const;
  /// The number in `snapshot/<name>`, which may be stale or missing.
  std::optional<int64_t> Hint(std::string_view name) const;

  /// `prefix`, then a part that no other file has.
  std::string NewName(std::string_view prefix) const;

 private:
  struct Shared {
    Address address;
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

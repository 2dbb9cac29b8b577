#pragma once

#include <memory>
#include <string>

#include "iceberg/metadata/properties.h"
#include "limno/table.h"

namespace limno::iceberg {

/// Where a table was opened.
struct TableAddress {
  /// A resolved path: the table's directory, or a metadata file.
  std::string path;
  bool relocate = false;
  Context context;
  /// What calls read and commit to unless they name another. Empty is the main one.
  std::string branch;
};

/// One version of a table's metadata, and where its files are. Copies are cheap. Thread-safe.
///
/// Metadata has *recorded* paths, which are compared as strings and never respelled. `Resolve` gives the path to open.
class Store {
 public:
  /// Only to be assigned to.
  Store() = default;
  /// The newest version. Fails with `kNotFound` if there is no Iceberg table, and fails if the table is away from its
  /// recorded location and is not being relocated.
  static Result<Store> Open(const TableAddress& address);
  /// The same place with other metadata, which has not been committed.
  Result<Store> With(TableMetadata metadata) const;
  /// The same place with the metadata of the next version, which is in `file`.
  Store Next(TableMetadata metadata, std::string file, std::string contents) const;
  /// The newest version. It is not parsed again if it is still this one.
  Result<Store> Reopen() const;
  /// Whether the file that it was read from is still there, with the same bytes.
  Result<bool> IsIntact() const;

  const TableAddress& address() const;
  const Context& context() const { return address().context; }
  /// The table's directory, resolved.
  const std::string& root() const;
  const TableMetadata& metadata() const;
  /// The branch that the table was opened on, and its latest snapshot, which may be null.
  std::string_view branch() const { return address().branch.empty() ? kMainBranch : address().branch; }
  const Snapshot* Head() const { return metadata().Head(branch()); }
  /// The resolved path of the file that it was read from.
  const std::string& metadata_file() const;
  /// The number in that file's name.
  int64_t version() const;
  /// Those that only writing needs are checked by `CheckChangeable`.
  const Settings& settings() const;

  Result<std::string> Resolve(std::string_view recorded) const;

  /// Fails, saying why, unless this directory is the table's one pointer and is Limno's to commit to and delete in.
  Status CheckOwned() const;
  /// Also fails if a property has a value that Limno cannot act on.
  Status CheckChangeable() const;
  /// Also fails unless Limno can write the present schema, spec and sort order.
  Status CheckWritable() const;

  /// Recorded paths that no other file has. `partition_path` may be empty, and `suffix` is such as `-deletes.parquet`.
  /// They obey `write.data.path`, `write.metadata.path` and the object-storage layout.
  std::string NewDataPath(std::string_view partition_path, std::string_view suffix) const;
  std::string NewMetadataPath(std::string_view prefix, std::string_view suffix) const;

 private:
  struct State;
  static Result<Store> Load(const TableAddress& address, const Store* known);
  explicit Store(State state);

  std::shared_ptr<const State> state_;
  bool is_draft_ = false;
};

/// Fails unless Limno can write files with the present schema, spec, sort order and properties.
Status CheckDefinition(const TableMetadata& metadata);

/// Whether a resolved path is a directory with Iceberg metadata files, or is named like one of those.
Result<bool> IsTable(const std::string& path, const Context& context);

}  // namespace limno::iceberg

#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "paimon/metadata/snapshot_files.h"

namespace limno::paimon {

/// A snapshot, tag or long-lived changelog: a file that keeps others from being removed.
struct Holder {
  std::string path;
  /// At the snapshot that the file has.
  Store store;
  /// It needs the files of its changes, but not those of its rows.
  bool is_changelog = false;

  const Snapshot& snapshot() const { return *store.snapshot(); }
};

/// `kind` is "snapshot" or "changelog".
Result<Holder> ReadHolder(const Store& store, std::string_view kind, int64_t id);
/// Those of one branch, snapshots first. Fails with `kNotFound` if its snapshots changed so that some may be missed.
Result<std::vector<Holder>> ReadHolders(const Store& store);

/// The names of the files that holders need. Names are compared and not paths, because engines may spell the directory
/// of a partition differently, and a table never uses a name twice.
class Reach {
 public:
  using Visit = std::function<Status(const std::string& path)>;

  /// Fails if a manifest of the holder's rows cannot be read.
  Status Add(const Holder& holder, const Visit& on_new_file = {});
  /// Passes over manifests that are gone.
  Status AddRemains(const Holder& holder, const Visit& on_new_file);
  /// Adds the holders of all branches, but for those at these paths.
  Status AddTable(const Store& store, const std::unordered_set<std::string>& except = {});

  const std::unordered_set<std::string>& names() const { return names_; }

 private:
  class Walk;

  Status AddBranches(const Store& store, const std::unordered_set<std::string>& except);

  std::unordered_set<std::string> names_;
  /// The delta lists of the snapshots whose rows have been added.
  std::unordered_set<std::string> added_;
  /// The path of the snapshot after the one that was added last. Of its rows, only those in its delta can be new.
  std::string successor_;
  /// The manifests of the last snapshot that was read whole, most of which the next one shares.
  std::map<std::string, Files> recent_;
};

}  // namespace limno::paimon

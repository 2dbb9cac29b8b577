#pragma once

#include <functional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "iceberg/metadata/manifest.h"
#include "table/cleaner.h"

// The files that snapshots need, for expiry and cleaning.
namespace limno::iceberg {

struct Reached {
  /// As recorded.
  std::vector<std::string> lists;
  std::vector<ManifestFile> manifests;
};

/// Whether a list or manifest that is gone is an error, or reaches nothing.
enum class IfMissing { kFail, kSkip };

/// Remembers the manifest lists and manifests that it has met, so that each is read once.
class Reach {
 public:
  /// Reads the snapshots' lists, and returns what is new.
  Result<Reached> Extend(const Store& store, std::span<const Snapshot> snapshots, IfMissing missing = IfMissing::kFail);

 private:
  std::unordered_set<std::string> met_;
};

/// Gives `visit` the resolved paths of the lists, the manifests and their live files, one call at a time.
Status VisitFiles(const Store& store, const Reached& reached, const std::function<Status(const std::string&)>& visit,
                  IfMissing missing = IfMissing::kFail);

/// Fails unless the table's files are its own to remove.
Result<Cleaner> NewCleaner(const Store& store);
/// Fails unless a metadata file belongs to the same table as `store`.
Status CheckSameTable(const Store& store, const std::string& metadata_file);

}  // namespace limno::iceberg

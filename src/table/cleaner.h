#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "limno/context.h"

namespace limno {

/// Decides which of a table's files go, in any format. A file goes only if it was proposed, was not spared afterwards,
/// and is the table's own. Paths are resolved ones, and are compared however they are spelled.
///
/// A file is the table's own if it lies below its directory or a folder that it declares, and not below the directory
/// of another table. After any error, nothing may be removed.
class Cleaner {
 public:
  static Result<Cleaner> For(const std::string& root, std::span<const std::string> declared_folders,
                             const Context& context);

  Status Propose(const std::string& path);
  /// Proposes the files at any depth in a folder, but for hidden ones. Passes over a folder that is not below the
  /// table's directory, as other tables may use it too.
  Status ProposeAllIn(const std::string& folder);

  Status Spare(const std::string& path);
  /// For a file that certainly exists. Fails if the listing of its folder lacked it, and so cannot be trusted.
  Status SpareListed(const std::string& path);

  /// Spares the files of these names, in whichever directory. For a format whose files have unique names.
  void SpareNamed(const std::unordered_set<std::string>& names);

  /// The proposed files that are the table's own and were not spared, sorted. Fails if one of them may be a file that
  /// was spared under another path.
  Result<std::vector<std::string>> Unneeded();
  /// Those of `paths` that were last written at or before the cut-off. One of unknown age is not among them.
  Result<std::vector<std::string>> WrittenBy(std::span<const std::string> paths, int64_t cut_off_millis) const;
  Status Remove(std::span<const std::string> paths) const;
  /// Removes the directories below the table's that the removal of these files has left empty.
  Status RemoveEmptied(std::span<const std::string> paths) const;

 private:
  explicit Cleaner(Context context) : context_(std::move(context)) {}

  Result<std::string> Canonical(const std::string& path);
  Result<bool> IsOwn(const std::string& directory);

  Context context_;
  std::string root_;
  std::vector<std::string> declared_;
  std::set<std::string> listed_folders_;
  /// Whether each file that was proposed or listed may still go.
  std::unordered_map<std::string, bool> files_;
  /// The paths of spared files that no listing had, by name.
  std::unordered_map<std::string, std::string> unlisted_;
  std::unordered_map<std::string, std::string> real_directories_;
  std::unordered_map<std::string, bool> own_directories_;
};

/// Removes a table's directory with all in it, the entry `last` at the end, so that an interrupted call can be repeated
/// while that shows a table. Leaves the directories of other tables. Removes links, but not what they point to, and
/// refuses a directory that is itself one. The caller has checked that the table shares no files (`gc.enabled`).
Status RemoveTableDirectory(const std::string& root, std::string_view last, const Context& context);
/// Fails if the directory is a link.
Status CheckNoLink(const std::string& directory, const Context& context);
Result<bool> HasIcebergMetadata(const std::string& directory, const Context& context);

/// The time that the store gives to a file written now in `directory`. Empty if it keeps no times.
Result<std::optional<int64_t>> StoreTime(const std::string& directory, const Context& context);

/// Hadoop keeps a checksum beside each file on a local disk, and refuses a file that no longer matches it.
std::string ChecksumPath(const std::string& path);
Status RemoveWithChecksum(const std::string& path, const Context& context);

}  // namespace limno

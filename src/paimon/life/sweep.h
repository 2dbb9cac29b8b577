#pragma once

#include <span>
#include <string>
#include <vector>

#include "paimon/life/reach.h"
#include "table/cleaner.h"

namespace limno::paimon {

/// Fails if the branch has `gc.enabled=false`.
Status CheckUnshared(const Store& store);
/// Fails if any branch forbids removing files.
Result<Cleaner> NewCleaner(const Store& store);
/// The local folders that any of the branch's schemas names for files outside the usual ones.
Result<std::vector<std::string>> DeclaredFolders(const Store& store);

/// Hadoop would refuse the file if its old checksum stayed.
Status ReplaceWithoutChecksum(const std::string& path, const std::string& content, const Context& context);

/// Removes the files that only some holders need, in three steps: plan, remove the holders, finish.
///
/// So a crash leaves only files that nothing refers to. And whoever copies a holder, and then finds the original still
/// there, knows that `Finish` will see the copy.
class Sweep {
 public:
  /// `coming` are holders that will be there by the time of `Finish`. Reads all that the table needs.
  static Result<Sweep> Plan(const Store& store, std::span<const Holder> going, std::span<const Holder> coming = {});

  Result<std::vector<std::string>> Unneeded() { return cleaner_.Unneeded(); }
  /// Returns the files that it removed.
  Result<std::vector<std::string>> Finish();

 private:
  Sweep(Store store, Cleaner cleaner) : store_(std::move(store)), cleaner_(std::move(cleaner)) {}

  Store store_;
  Cleaner cleaner_;
  Reach kept_;
};

/// Calls `remove`, which removes the holders, and then removes their files. If the table is damaged or its files may
/// not be removed, they are left for cleaning.
Status DropHolders(const Store& store, const Result<std::vector<Holder>>& going, const std::function<Status()>& remove);

}  // namespace limno::paimon

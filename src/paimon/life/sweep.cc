#include "paimon/life/sweep.h"

#include <algorithm>

#include "base/try.h"
#include "io/files.h"
#include "paimon/features.h"
#include "paimon/life/options.h"
#include "paimon/metadata/holds.h"
#include "paimon/metadata/paths.h"

namespace limno::paimon {

Result<std::vector<std::string>> DeclaredFolders(const Store& store) {
  std::vector<std::string> folders;
  for (const int64_t id : LIMNO_TRY(store.ListNumbered("schema"))) {
    const auto schema = LIMNO_TRY(store.SchemaAt(id));
    std::vector<std::string> named = ExternalRoots(schema->options);
    const auto of_indexes = schema->raw_options.find("global-index.external-path");
    if (of_indexes != schema->raw_options.end()) named.push_back(of_indexes->second);
    for (const std::string& location : named) {
      const Result<std::string> folder = ResolveLocation(location);
      if (folder.ok() && !std::ranges::contains(folders, *folder)) folders.push_back(*folder);
    }
  }
  return folders;
}

Status ReplaceWithoutChecksum(const std::string& path, const std::string& content, const Context& context) {
  LIMNO_TRY(context.file_system().Remove(ChecksumPath(path)));
  return context.file_system().Replace(path, content);
}

Status CheckUnshared(const Store& store) {
  if (LIMNO_TRY(LifeOptionsOf(store.schema())).may_remove_files) return {};
  const std::string& branch = store.address().branch;
  return Unsupported("{} has gc.enabled=false, so its files may be shared",
                     branch.empty() ? "the table" : std::format("the branch \"{}\"", branch));
}

Result<Cleaner> NewCleaner(const Store& store) {
  // Branches share their files, so each of them has a say.
  std::vector<std::string> names{"main"};
  names.append_range(LIMNO_TRY(ListBranches(store.address())));
  std::vector<std::string> declared;
  for (const std::string& name : names) {
    const Result<Store> branch = Store::Open(LIMNO_TRY(store.address().OnBranch(name)));
    if (IsNotFound(branch) && name != "main") continue;
    LIMNO_TRY(CheckWritable(LIMNO_TRY(branch).schema()));
    LIMNO_TRY(CheckUnshared(*branch));
    declared.append_range(LIMNO_TRY(DeclaredFolders(*branch)));
  }
  return Cleaner::For(store.root(), declared, store.context());
}

Result<Sweep> Sweep::Plan(const Store& store, std::span<const Holder> going, std::span<const Holder> coming) {
  Sweep sweep(store, LIMNO_TRY(NewCleaner(store)));
  if (going.empty()) return sweep;
  std::unordered_set<std::string> paths;
  for (const Holder& holder : going) paths.insert(holder.path);
  LIMNO_TRY(sweep.kept_.AddTable(store, paths));
  for (const Holder& holder : coming) LIMNO_TRY(sweep.kept_.Add(holder));
  Reach all = sweep.kept_;
  const Reach::Visit propose = [&](const std::string& path) { return sweep.cleaner_.Propose(path); };
  for (const Holder& holder : going) LIMNO_TRY(all.AddRemains(holder, propose));
  return sweep;
}

Result<std::vector<std::string>> Sweep::Finish() {
  if (LIMNO_TRY(Unneeded()).empty()) return std::vector<std::string>{};
  LIMNO_TRY(kept_.AddTable(store_));
  cleaner_.SpareNamed(kept_.names());
  std::vector<std::string> files = LIMNO_TRY(Unneeded());
  LIMNO_TRY(cleaner_.Remove(files));
  if (LIMNO_TRY(LifeOptionsOf(store_.schema())).remove_empty_directories) LIMNO_TRY(cleaner_.RemoveEmptied(files));
  return files;
}

Status DropHolders(const Store& store, const Result<std::vector<Holder>>& going,
                   const std::function<Status()>& remove) {
  Result<Sweep> sweep = going.ok() ? Sweep::Plan(store, *going) : going.error();
  if (!sweep.ok() && (sweep.error().kind == ErrorKind::kIo || sweep.error().kind == ErrorKind::kCancelled)) {
    return sweep.error();
  }
  LIMNO_TRY(remove());
  if (sweep.ok()) LIMNO_TRY(Naming("it was dropped, but files are left for cleaning", sweep->Finish()));
  return {};
}

}  // namespace limno::paimon

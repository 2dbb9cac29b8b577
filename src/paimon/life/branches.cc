#include "paimon/life/branches.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "io/files.h"
#include "paimon/life/sweep.h"
#include "paimon/life/tags.h"
#include "paimon/metadata/holds.h"

namespace limno::paimon {
namespace {

Status CopySchema(const Store& store, int64_t id, const Address& to) {
  FileSystem& file_system = store.context().file_system();
  const std::string json = LIMNO_TRY(ReadFile(file_system, NumberedPath(store.address(), "schema", id)));
  if (LIMNO_TRY(file_system.CreateIfAbsent(NumberedPath(to, "schema", id), json))) return {};
  return Fail(ErrorKind::kAlreadyExists, "there is a branch \"{}\" already", to.branch);
}

Status StartAt(const Store& store, const Holder& source, const Address& to) {
  const std::string tag = BaseTagOf(to.branch);
  // One may be left of an earlier branch of this name.
  if (!LIMNO_TRY(PutTag(store, tag, source, std::nullopt)) &&
      LIMNO_TRY(ReadTag(store.address(), tag)).snapshot.delta_list != source.snapshot().delta_list) {
    return Fail(ErrorKind::kAlreadyExists, "there is a tag \"{}\" already; drop it first", tag);
  }
  const std::string json = LIMNO_TRY(SnapshotFileOf({NamedPath(store.address(), "tag", tag), source.store}));
  for (const std::string& path : {NamedPath(to, "tag", tag), NumberedPath(to, "snapshot", source.snapshot().id)}) {
    if (!LIMNO_TRY(store.context().file_system().CreateIfAbsent(path, json))) {
      return Fail(ErrorKind::kConflict, "{} was made meanwhile", path);
    }
  }
  return {};
}

Status CheckUnused(const Store& store, const std::string& name) {
  for (const char* key :
       {"scan.fallback-branch", "scan.primary-branch", "scan.fallback-snapshot-branch", "scan.fallback-delta-branch"}) {
    const RawOptions& options = store.schema().raw_options;
    if (options.contains(key) && Trim(options.at(key)) == name) {
      return Invalid("the branch \"{}\" cannot be dropped while the option {} names it", name, key);
    }
  }
  return {};
}

}  // namespace

std::string BaseTagOf(const std::string& branch) { return "base-of-" + branch; }

Status CreateBranch(const Store& store, const std::string& name, std::optional<int64_t> snapshot_id) {
  if (name.find_first_not_of("0123456789") == std::string::npos) {
    return Invalid("the name of a branch needs more than digits");
  }
  const Address to = LIMNO_TRY(store.address().OnBranch(name));
  for (const char* kind : {"schema", "snapshot"}) {
    if (LIMNO_TRY(ListNamed(to, kind)).empty()) continue;
    return Fail(ErrorKind::kAlreadyExists, "there is a branch \"{}\" already", name);
  }
  const int64_t id = snapshot_id.value_or(store.snapshot() == nullptr ? 0 : store.snapshot()->id);
  std::optional<Holder> source;
  if (id != 0) source = LIMNO_TRY(FindSnapshot(store, id));
  const int64_t last_schema = snapshot_id && source ? source->snapshot().schema_id : store.schema().id;
  const std::vector<int64_t> schemas = LIMNO_TRY(store.ListNumbered("schema"));

  // The first schema claims the name. Until the snapshot is there, the branch is an empty one.
  LIMNO_TRY(CopySchema(store, schemas.at(0), to));
  const auto fill = [&]() -> Status {
    for (const int64_t schema : schemas | std::views::drop(1)) {
      if (schema <= last_schema) LIMNO_TRY(CopySchema(store, schema, to));
    }
    return source ? StartAt(store, *source, to) : Status{};
  };
  Status filled = fill();
  if (!filled.ok()) std::ignore = RemoveBranchFiles(to);
  return filled;
}

Status RemoveBranchFiles(const Address& address) {
  const Context& context = address.context;
  LIMNO_TRY(CheckNoLink(address.branch_root(), context));
  const std::string snapshots = address.branch_root() + "/snapshot";
  LIMNO_TRY(CheckNoLink(snapshots, context));
  // Java believes this hint without looking for its snapshot.
  LIMNO_TRY(RemoveWithChecksum(snapshots + "/LATEST", context));
  std::vector<std::string> ids = LIMNO_TRY(ListNamed(address, "snapshot"));
  std::ranges::stable_sort(ids, {}, &std::string::size);
  for (const std::string& id : ids) LIMNO_TRY(RemoveWithChecksum(NamedPath(address, "snapshot", id), context));
  if (!address.branch.empty()) return RemoveTableDirectory(address.branch_root(), "schema", context);
  for (const char* kind : {"tag", "changelog"}) {
    LIMNO_TRY(RemoveTableDirectory(std::format("{}/{}", address.root, kind), "", context));
  }
  return {};
}

Status DropBranch(const Store& store, const std::string& name) {
  const Address address = LIMNO_TRY(store.address().OnBranch(name));
  LIMNO_TRY(CheckUnused(store, name));
  const auto holders = [&]() -> Result<std::vector<Holder>> { return ReadHolders(LIMNO_TRY(Store::Open(address))); };
  LIMNO_TRY(DropHolders(store, holders(), [&] { return RemoveBranchFiles(address); }));
  std::vector<std::string> others = LIMNO_TRY(ListBranches(address));
  others.emplace_back("main");
  for (const std::string& other : others) {
    const Address parent = LIMNO_TRY(address.OnBranch(other));
    if (!LIMNO_TRY(store.context().file_system().Exists(NamedPath(parent, "tag", BaseTagOf(name))))) continue;
    LIMNO_TRY(DropTag(LIMNO_TRY(Store::Open(parent)), BaseTagOf(name)));
  }
  return {};
}

}  // namespace limno::paimon

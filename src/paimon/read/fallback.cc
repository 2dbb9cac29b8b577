#include "paimon/read/fallback.h"

#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "paimon/features.h"

namespace limno::paimon {
namespace {

Status CheckAlike(const TableSchema& own, const TableSchema& other) {
  const auto same = [](const Field& a, const Field& b) { return a.id == b.id && SameValues(a.type, b.type); };
  if (!std::ranges::equal(own.fields, other.fields, same) ||
      !std::ranges::equal(own.partition, other.partition, same)) {
    return Unsupported("its columns, their field ids or its partition keys differ from the scanned branch's");
  }
  // One read has one setting of each.
  if (own.options.orc_legacy_instants != other.options.orc_legacy_instants ||
      (own.keyed() && other.keyed() && own.options.ignore_delete != other.options.ignore_delete)) {
    return Unsupported("its ignore-delete or orc.timestamp-ltz.legacy.type differs from the scanned branch's");
  }
  return {};
}

Result<std::optional<Store>> Follow(const Store& branch, const Store& scanned, ScanOptions options) {
  if (branch.snapshot() == nullptr) return std::nullopt;
  const bool by_id = std::exchange(options.snapshot, std::nullopt).has_value();
  if (by_id) options.as_of_millis = scanned.snapshot()->time_millis;
  Result<Store> then = branch.Travel(options);
  if (IsNotFound(then) && options.as_of_millis && !by_id) return std::nullopt;
  // Java does so if the branch is younger than the snapshot.
  if (IsNotFound(then) && by_id) then = branch.Travel({.snapshot = 1});
  Store store = LIMNO_TRY(then);
  LIMNO_TRY(CheckReadable(store.schema()));
  LIMNO_TRY(CheckAlike(scanned.schema(), store.schema()));
  return store;
}

}  // namespace

Result<std::optional<Store>> FallbackOf(const Store& latest, const Store& scanned, const ScanOptions& options) {
  const std::string_view name = Trim(latest.schema().options.fallback_branch);
  if (name.empty()) return std::nullopt;
  const Address address = LIMNO_TRY(latest.address().OnBranch(name));
  if (address.branch == latest.address().branch) return std::nullopt;
  const Result<Store> branch = Store::Open(address);
  if (IsNotFound(branch)) return std::nullopt;
  return Naming(std::format("scan.fallback-branch \"{}\"", name), Follow(LIMNO_TRY(branch), scanned, options));
}

}  // namespace limno::paimon

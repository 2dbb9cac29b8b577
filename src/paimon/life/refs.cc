#include "paimon/life/refs.h"

#include <algorithm>

#include "base/try.h"
#include "model/characters.h"
#include "paimon/life/branches.h"
#include "paimon/life/move_head.h"
#include "paimon/life/tags.h"
#include "paimon/metadata/holds.h"

namespace limno::paimon {
namespace {

std::string_view Noun(Ref::Kind kind) { return kind == Ref::Kind::kTag ? "tag" : "branch"; }

Status CheckExists(const Address& address, const std::string& name, Ref::Kind kind) {
  const Address owner = kind == Ref::Kind::kTag ? address : LIMNO_TRY(address.OnBranch(""));
  const std::vector<std::string> names = LIMNO_TRY(ListNamed(owner, Noun(kind)));
  if (std::ranges::contains(names, name)) return {};
  return Fail(ErrorKind::kNotFound, "there is no {} \"{}\"{}", Noun(kind), name, DidYouMean(name, names));
}

}  // namespace

Result<std::vector<Ref>> RefsOf(const Address& address) {
  std::vector<Ref> refs;
  for (const Tag& tag : LIMNO_TRY(ListTags(address))) {
    refs.push_back({tag.name, Ref::Kind::kTag, tag.snapshot.id, tag.retained_millis});
  }
  std::vector<std::string> branches = LIMNO_TRY(ListBranches(address));
  branches.emplace_back("main");
  for (const std::string& name : branches) {
    const Store branch = LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(name))));
    if (branch.snapshot() != nullptr) {
      refs.push_back({name, Ref::Kind::kBranch, branch.snapshot()->id});
    } else if (name != "main") {
      refs.push_back({name, Ref::Kind::kBranch});
    }
  }
  std::ranges::stable_sort(refs, {}, &Ref::name);
  return refs;
}

Status CreateRef(const Address& address, const Ref& ref) {
  const std::string_view noun = Noun(ref.kind);
  const auto is_special = [](char c) { return c == '/' || static_cast<uint8_t>(c) < 0x20; };
  if (Trim(ref.name).empty() || !IsUtf8(ref.name) || std::ranges::any_of(ref.name, is_special)) {
    return Invalid("a {} needs a name in UTF-8, without a / or control characters", noun);
  }
  if (ref.max_age_millis.value_or(1) <= 0) return Invalid("the age of a {} must be above 0", noun);
  const Store store = LIMNO_TRY(Store::Open(address));
  if (ref.kind == Ref::Kind::kBranch) {
    if (ref.max_age_millis) return Unsupported("a branch of a Paimon table has no age at which it expires");
    return CreateBranch(store, ref.name, ref.snapshot_id);
  }
  if (!ref.snapshot_id && store.snapshot() == nullptr) {
    return Fail(ErrorKind::kNotFound, "the table has no snapshot yet for the tag to name");
  }
  const Holder source = LIMNO_TRY(FindSnapshot(store, ref.snapshot_id ? *ref.snapshot_id : store.snapshot()->id));
  const auto retained = ref.max_age_millis ? ref.max_age_millis : LIMNO_TRY(LifeOptionsOf(store.schema())).tag_millis;
  if (LIMNO_TRY(PutTag(store, ref.name, source, retained))) return {};
  return Fail(ErrorKind::kAlreadyExists, "there is a tag \"{}\" already", ref.name);
}

Status DropRef(const Address& address, const std::string& name, Ref::Kind kind) {
  const bool is_tag = kind == Ref::Kind::kTag;
  if (!is_tag && (name == "main" || name.empty())) return Invalid("the main branch cannot be dropped");
  LIMNO_TRY(CheckExists(address, name, kind));
  const Store store = LIMNO_TRY(Store::Open(is_tag ? address : LIMNO_TRY(address.OnBranch(""))));
  return is_tag ? DropTag(store, name) : DropBranch(store, name);
}

Status FastForward(const Address& address, const std::string& branch) {
  if (branch != "main") LIMNO_TRY(CheckExists(address, branch, Ref::Kind::kBranch));
  const Store store = LIMNO_TRY(Store::Open(address));
  return MoveForward(store, LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(branch)))));
}

Status Rollback(const Address& address, int64_t snapshot_id) {
  return MoveBack(LIMNO_TRY(Store::Open(address)), snapshot_id);
}

}  // namespace limno::paimon

// The commands on tags, branches and the main branch's head.
#include <algorithm>

#include "base/try.h"
#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/terminal.h"

namespace limno::cli {
namespace {

Status ManageRef(const Call& call, Ref::Kind kind) {
  const std::string_view noun = kind == Ref::Kind::kTag ? "tag" : "branch";
  const Table table = LIMNO_TRY(call.OpenTable());
  if (!call.ref_name) {
    std::vector<Ref> refs = LIMNO_TRY(table.Refs());
    std::erase_if(refs, [&](const Ref& ref) { return ref.kind != kind; });
    return PrintRefs(call, noun, refs);
  }
  const std::string name = Printable(*call.ref_name);
  if (call.drop) {
    LIMNO_TRY(table.DropRef(*call.ref_name, kind));
    return Report(std::format("Dropped the {} {}\n", noun, name));
  }
  if (call.fast_forward) {
    LIMNO_TRY(table.FastForward(*call.ref_name));
    return Report(std::format("Moved main forward to the head of {}\n", name));
  }
  LIMNO_TRY(table.CreateRef({*call.ref_name, kind, call.snapshot, call.max_age_millis}));
  return Report(std::format("Created the {} {}\n", noun, name));
}

}  // namespace

Status Tag(const Call& call) { return ManageRef(call, Ref::Kind::kTag); }
Status Branch(const Call& call) { return ManageRef(call, Ref::Kind::kBranch); }

Status Rollback(const Call& call) {
  LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Rollback(*call.snapshot));
  return Report(std::format("Rolled {} back to snapshot {}\n", Printable(call.table), *call.snapshot));
}

}  // namespace limno::cli

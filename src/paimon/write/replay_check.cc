#include "paimon/write/replay_check.h"

#include <algorithm>

#include "base/try.h"

namespace limno::paimon {

ReplayCheck::ReplayCheck(CommitOptions options, std::span<const Message* const> messages)
    : options_(std::move(options)) {
  if (!messages.empty()) base_ = std::ranges::min(messages, {}, &Message::base_snapshot)->base_snapshot;
}

Result<bool> ReplayCheck::IsRepeat(const Store& store, NewFiles& new_files) {
  if (options_.user.empty() || store.snapshot() == nullptr) return false;
  const int64_t latest = store.snapshot()->id;
  for (int64_t id = latest, known = std::min(std::exchange(searched_, latest), latest - 1); id > known; --id) {
    const Result<Snapshot> found = id == latest ? *store.snapshot() : store.SnapshotAt(id);
    if (IsNotFound(found) && id <= base_.value_or(id)) return false;
    const bool ours = found.ok() && found->commit_user == options_.user;
    if (found.ok() && !ours) continue;
    if (ours && found->commit_identifier < options_.identifier) return false;
    // Files that were made after that commit are certainly not in it.
    if (!base_ || id > *base_) new_files.Keep();
    if (ours) return true;
    if (id <= base_.value_or(0)) return found.error();
    return Fail(ErrorKind::kCommitUnknown,
                "it is unknown whether commit {} of \"{}\" was made before, as snapshot {} cannot be read: {}. Nothing "
                "was committed now",
                options_.identifier, options_.user, id, IsNotFound(found) ? "it has expired" : found.error().message);
  }
  return false;
}

}  // namespace limno::paimon

#pragma once

#include "paimon/write/message.h"

namespace limno::paimon {

/// Tells whether a stream's commit was made before, from the last snapshot of its user.
class ReplayCheck {
 public:
  ReplayCheck(CommitOptions options, std::span<const Message* const> messages);

  /// Reads only snapshots that earlier calls did not. Fails with `kCommitUnknown` if those that would tell have
  /// expired. Where the messages' files may be part of the table, `new_files` lets go of them.
  Result<bool> IsRepeat(const Store& store, NewFiles& new_files);

 private:
  CommitOptions options_;
  /// The oldest snapshot that a message was written against.
  std::optional<int64_t> base_;
  int64_t searched_ = 0;
};

}  // namespace limno::paimon

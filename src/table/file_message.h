#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "limno/writer.h"
#include "table/new_files.h"

namespace limno {

/// What the commit messages of all formats have.
struct FileMessage : CommitMessage {
  std::string root;
  bool overwrite = false;
  /// All files that were made for it.
  std::vector<std::string> paths;
  /// It was made from bytes, of which another copy may have been committed. So only an abort removes its files.
  bool copied = false;
  /// Set by the first commit or abort, after which the files are no longer the message's.
  mutable std::atomic<bool> settled = false;
};

/// Passes the messages' files to `new_files`. Fails unless they can be committed together to the table at `root`.
Status ClaimFiles(const std::string& root, const CommitMessages& messages, NewFiles& new_files);

/// The same, for the messages of one format.
template <typename Message>
Result<std::vector<const Message*>> ClaimMessages(const std::string& root, const CommitMessages& messages,
                                                  NewFiles& new_files) {
  if (Status claimed = ClaimFiles(root, messages, new_files); !claimed.ok()) return claimed.error();
  std::vector<const Message*> ours;
  for (const auto& any : messages) {
    ours.push_back(dynamic_cast<const Message*>(any.get()));
    if (ours.back() == nullptr) return Error{ErrorKind::kConflict, "the table at " + root + " was replaced"};
  }
  return ours;
}

/// See `Table::Abort`.
Status AbortMessages(const std::string& root, const CommitMessages& messages, const Context& context);

}  // namespace limno

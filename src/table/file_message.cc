#include "table/file_message.h"

#include "base/try.h"

namespace limno {
namespace {

Result<std::vector<const FileMessage*>> MessagesOf(const std::string& root, const CommitMessages& messages) {
  std::vector<const FileMessage*> ours;
  for (const std::shared_ptr<const CommitMessage>& any : messages) {
    const auto* message = dynamic_cast<const FileMessage*>(any.get());
    if (message == nullptr || message->root != root)
      return Invalid("a commit message is not for the table at {}", root);
    ours.push_back(message);
  }
  return ours;
}

}  // namespace

Status ClaimFiles(const std::string& root, const CommitMessages& messages, NewFiles& new_files) {
  const std::vector<const FileMessage*> ours = LIMNO_TRY(MessagesOf(root, messages));
  Status usable;
  for (const FileMessage* message : ours) {
    if (message->settled.exchange(true)) {
      usable = Invalid("a commit message was committed or aborted before");
      continue;
    }
    if (message->overwrite != ours[0]->overwrite) usable = Invalid("one commit cannot both overwrite and append");
    if (!message->copied) new_files.Adopt(message->paths);
  }
  return usable;
}

Status AbortMessages(const std::string& root, const CommitMessages& messages, const Context& context) {
  NewFiles new_files(context);
  for (const FileMessage* message : LIMNO_TRY(MessagesOf(root, messages))) {
    if (!message->settled.exchange(true)) new_files.Adopt(message->paths);
  }
  return new_files.Remove();
}

}  // namespace limno

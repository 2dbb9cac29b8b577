#include "iceberg/write/message.h"

#include "iceberg/metadata/wire.h"

namespace limno::iceberg {

constexpr std::string_view kKind = "commit message";

void VisitParts(Like<Literal> auto& literal, auto& visit) { visit(literal.kind, literal.text); }

void VisitParts(Like<Expression> auto& filter, auto& visit) {
  visit(filter.op, filter.column, filter.literals, filter.children);
}

void VisitParts(Like<Message> auto& message, auto& visit) {
  visit(message.overwrite, message.table_uuid, message.branch, message.schema_id, message.spec_id,
        message.started_millis, message.overwrite_where, message.writer_number, message.writer_count, message.data,
        message.deletes);
}

Result<std::string> SerializeMessages(const Store& store, const CommitMessages& messages) {
  Packer pack(kKind, store.metadata());
  pack(std::ssize(messages));
  for (const auto& any : messages) {
    const auto* message = dynamic_cast<const Message*>(any.get());
    if (message == nullptr || message->root != store.address().path) {
      return Invalid("a commit message is not for the table at {}", store.root());
    }
    message->copied = true;
    pack(*message);
  }
  return std::move(pack).Finish();
}

Result<CommitMessages> ParseMessages(const Store& store, std::string_view bytes) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<CommitMessages> {
    Unpacker unpack(kKind, store.metadata(), bytes);
    CommitMessages messages;
    ptrdiff_t count = 0;
    for (unpack(count); count > 0; --count) {
      const auto message = std::make_shared<Message>();
      unpack(*message);
      message->root = store.address().path;
      message->copied = true;
      for (const Entries* files : {&message->data, &message->deletes}) {
        for (const Entry& entry : *files) message->paths.push_back(LIMNO_TRY(store.Resolve(entry->file.path)));
      }
      messages.push_back(message);
    }
    return messages;
  });
}

}  // namespace limno::iceberg

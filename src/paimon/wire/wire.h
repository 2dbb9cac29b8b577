#pragma once

#include <span>

#include "paimon/write/message.h"

// Splits and commit messages as bytes that Java Paimon reads and writes too. See `Table::SerializeSplit`.
namespace limno::paimon {

Result<std::string> SerializeSplit(const Split& split);
Result<std::shared_ptr<const Split>> ParseSplit(const Address& address, std::string_view bytes);
Result<std::string> SerializeMessages(const Address& address, const CommitMessages& messages);
Result<CommitMessages> ParseMessages(const Address& address, std::string_view bytes);

/// Bytes can be parsed any number of times. Fails if the messages' files are gone, or are in the table already.
Status CheckCopies(std::span<const Message* const> messages, SnapshotFiles& files);

}  // namespace limno::paimon

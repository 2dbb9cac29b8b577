#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

Result<std::string> SerializeSplit(const Split& split);
Result<std::shared_ptr<const Split>> ParseSplit(const Address& address, std::string_view bytes);
Result<std::string> SerializeMessages(const Address& address, const CommitMessages& messages);
Result<CommitMessages> ParseMessages(const Address& address, std::string_view bytes);

}  // namespace limno::paimon

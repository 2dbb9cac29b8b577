#include "paimon/wire/wire.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<std::string> SerializeSplit(const Split& split) { return Unsupported("NOT BUILT YET: SerializeSplit"); }
Result<std::shared_ptr<const Split>> ParseSplit(const Address& address, std::string_view bytes) {
  return Unsupported("NOT BUILT YET: ParseSplit");
}
Result<std::string> SerializeMessages(const Address& address, const CommitMessages& messages) {
  return Unsupported("NOT BUILT YET: SerializeMessages");
}
Result<CommitMessages> ParseMessages(const Address& address, std::string_view bytes) {
  return Unsupported("NOT BUILT YET: ParseMessages");
}

}  // namespace limno::paimon

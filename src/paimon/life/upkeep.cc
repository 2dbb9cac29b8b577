#include "paimon/life/upkeep.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<CleanResult> Expire(const Address& address, const ExpireOptions& options) {
  return Unsupported("NOT BUILT YET: Expire");
}
Result<CleanResult> Clean(const Address& address, const CleanOptions& options) {
  return Unsupported("NOT BUILT YET: Clean");
}
Status MoveTable(const Address& address, const std::string& location) {
  return Unsupported("NOT BUILT YET: MoveTable");
}
Status DropTable(const Address& address) { return Unsupported("NOT BUILT YET: DropTable"); }
Status AfterCommit(const Address& address, const TableSchema& schema) { return {}; }

}  // namespace limno::paimon

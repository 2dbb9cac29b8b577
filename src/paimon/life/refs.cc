#include "paimon/life/refs.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<std::vector<Ref>> RefsOf(const Address& address) { return Unsupported("NOT BUILT YET: RefsOf"); }
Status CreateRef(const Address& address, const Ref& ref) { return Unsupported("NOT BUILT YET: CreateRef"); }
Status DropRef(const Address& address, const std::string& name, Ref::Kind kind) {
  return Unsupported("NOT BUILT YET: DropRef");
}
Status FastForward(const Address& address, const std::string& branch) {
  return Unsupported("NOT BUILT YET: FastForward");
}
Status Rollback(const Address& address, int64_t snapshot_id) { return Unsupported("NOT BUILT YET: Rollback"); }

}  // namespace limno::paimon

#include "paimon/life/alter.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Status Alter(const Address& address, std::span<const TableChange> changes) {
  return Unsupported("NOT BUILT YET: Alter");
}

}  // namespace limno::paimon

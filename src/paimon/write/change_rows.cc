#include "paimon/write/change_rows.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<ChangeResult> ChangeRows(const Address& address, const Expression& filter,
                                std::span<const Assignment> assignments) {
  return Unsupported("NOT BUILT YET: ChangeRows");
}

}  // namespace limno::paimon

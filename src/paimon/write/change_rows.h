#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

/// See `TableFormat::ChangeRows`.
Result<ChangeResult> ChangeRows(const Address& address, const Expression& filter,
                                std::span<const Assignment> assignments);

}  // namespace limno::paimon

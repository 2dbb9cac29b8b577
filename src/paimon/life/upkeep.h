#pragma once

#include "paimon/metadata/store.h"

namespace limno::paimon {

Result<CleanResult> Expire(const Address& address, const ExpireOptions& options);
Result<CleanResult> Clean(const Address& address, const CleanOptions& options);
Status MoveTable(const Address& address, const std::string& location);
Status DropTable(const Address& address);
/// Makes the automatic tags that are due, and expires what the table's own options ask for. `schema` is a recent one.
Status AfterCommit(const Address& address, const TableSchema& schema);

}  // namespace limno::paimon

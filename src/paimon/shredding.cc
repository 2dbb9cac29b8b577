#include "paimon/shredding.h"

#include "base/try.h"

namespace limno::paimon {

#pragma GCC diagnostic ignored "-Wunused-parameter"
Result<std::shared_ptr<const Shredding>> ShreddingOf(const TableSchema& schema) { return nullptr; }

}  // namespace limno::paimon

#pragma once

#include <orc/Statistics.hh>
#include <orc/Type.hh>

#include "model/statistics.h"

namespace limno {

/// What can be trusted of a stripe's statistics for the top-level column `stored`, which has `rows` rows.
/// `in_utc` says that no timestamp of the stripe has passed through another zone.
ColumnStats ToColumnStats(const orc::Statistics& stripe, const orc::Type& stored, const DataType& type, int64_t rows,
                          bool in_utc);

}  // namespace limno

#pragma once

#include "table/job_stream.h"
#include "table/table_format.h"

namespace limno {

/// The fields that a scan returns.
Result<Schema> Project(const ScanPlan& plan);
/// Starts reading some fields of the rows that a scan returns.
Result<std::unique_ptr<JobStream>> Start(const TableFormat& format, const ScanPlan& scan, Schema fields, bool ordered);

}  // namespace limno

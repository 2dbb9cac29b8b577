#pragma once

#include <functional>
#include <memory>

#include "table/job_stream.h"
#include "table/read_plan.h"

namespace limno {

/// Starts reading. Files are opened as the stream is consumed.
std::unique_ptr<JobStream> Read(ReadPlan plan, const Context& context);

/// Reads the plan and passes on its rows, joining small batches.
Status ReadInto(ReadPlan plan, const std::function<Status(const RowSource&)>& sink, const Context& context);

}  // namespace limno

#pragma once

#include <functional>
#include <memory>

#include "table/job_stream.h"
#include "table/read_plan.h"

namespace limno {

/// Starts reading. Files are opened as the stream is consumed.
std::unique_ptr<JobStream> Read(ReadPlan plan, const Context& context);

/// The same, but nothing starts before the first batch is asked for. A job may read it.
BatchStream ReadLazily(ReadPlan plan, const Context& context);
BatchStream StreamOf(Batch batch);

/// Reads the plan and passes on its rows, joining small batches.
Status ReadInto(ReadPlan plan, const std::function<Status(const RowSource&)>& sink, const Context& context);

}  // namespace limno

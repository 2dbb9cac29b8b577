#pragma once

#include "limno/arrow.h"
#include "model/schema.h"
#include "table/job_stream.h"

namespace limno {

/// The batches have `fields`.
Result<ArrowArrayStream> ExportStream(Fields fields, std::unique_ptr<JobStream> batches, const Context& context);

}  // namespace limno

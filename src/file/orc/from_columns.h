#pragma once

#include <span>

#include <orc/Vector.hh>

#include "file/file_format.h"
#include "file/orc/java_zone.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// Fills the library's vectors for the schema that `ToOrcSchema` gives. Strings still lie in the batch afterwards.
/// An instant is stored as the one at which the clocks of `legacy` show its value. Throws.
void FromColumns(const Batch& batch, Fields fields, Dialect dialect, JavaZone& legacy, orc::ColumnVectorBatch& out);

}  // namespace limno

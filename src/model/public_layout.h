#pragma once

#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// The same rows with the types that `ToPublicArrow` gives. Only UUIDs and variants are touched.
Result<Batch> PublicLayout(Batch batch, Fields fields, const Context& context);
/// The way back. It checks variants.
Result<Batch> EngineLayout(Batch batch, Fields fields, const Context& context);

}  // namespace limno

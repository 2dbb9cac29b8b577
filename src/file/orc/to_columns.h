#pragma once

#include <vector>

#include <orc/Type.hh>

#include "file/orc/java_zone.h"
#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// ORC stores every timestamp as an instant. Its value is what the clocks of one of these zones showed then.
struct StripeZones {
  /// For timestamps without a zone.
  JavaZone writer;
  /// For instants. It is UTC except in Paimon's legacy form.
  JavaZone legacy;
};

/// Copies `fields` out of the rows that the library read. They have passed `CheckOrcReadable`. Throws.
std::vector<Column> ToColumns(const orc::ColumnVectorBatch& rows, const orc::Type& stored, Fields fields,
                              StripeZones& zones, const Context& context);

}  // namespace limno

#pragma once

#include <vector>

#include <orc/Type.hh>

#include "file/orc/java_zone.h"
#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// What the timestamps of one stripe need beyond the library's work. UTC changes nothing.
struct StripeZones {
  /// Of a Java writer, for timestamps without a zone.
  JavaZone writer;
  /// The zone whose wall clock holds the true value of an instant.
  JavaZone legacy;
};

/// Copies `fields` out of the rows that the library read. They have passed `CheckOrcReadable`. Throws.
std::vector<Column> ToColumns(const orc::ColumnVectorBatch& rows, const orc::Type& stored, Fields fields,
                              StripeZones& zones, const Context& context);

}  // namespace limno

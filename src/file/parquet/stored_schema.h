#pragma once

#include <memory>

#include "model/schema.h"

namespace parquet::schema {
class Node;
}

namespace limno {

/// The Parquet schema that Java Paimon gives these fields.
std::shared_ptr<parquet::schema::Node> ToParquetSchema(Fields fields);

}  // namespace limno

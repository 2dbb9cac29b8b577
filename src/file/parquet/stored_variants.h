#pragma once

#include "limno/types.h"

namespace parquet::schema {
class Node;
}

namespace limno {

/// `FileReader::StoredType` for a column of a Parquet file. What does not fit `type` is left for the reader to refuse.
/// Throws.
DataType WithStoredVariants(DataType type, const parquet::schema::Node& stored);

}  // namespace limno

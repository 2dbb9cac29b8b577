#pragma once

#include <memory>

#include "file/file_format.h"

namespace parquet::schema {
class Node;
}

namespace limno {

/// The Parquet schema that the dialect's Java library gives these fields. Types that Paimon lacks are as in Iceberg.
/// Throws.
std::shared_ptr<parquet::schema::Node> ToParquetSchema(Fields fields, Dialect dialect);

/// The node of a list's elements, given the repeated node in the list.
const parquet::schema::Node& ElementOf(const parquet::schema::Node& repeated);

/// Of the children of a group.
std::vector<StoredField> DescribeParquetFields(const parquet::schema::Node& group);

}  // namespace limno

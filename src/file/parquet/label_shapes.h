#pragma once

#include <parquet/schema.h>

#include "file/file_format.h"

namespace limno {

/// The schema with the logical types of the geometries and geographies that `options` name. See file/shapes.h. Throws.
parquet::schema::NodePtr LabelShapes(const parquet::schema::NodePtr& node, const FileOptions& options);

}  // namespace limno

#pragma once

#include <format>
#include <optional>
#include <string>

#include "file/file_format.h"

// Iceberg's geometries and geographies, which Limno holds as bytes, and which Parquet and ORC label.
namespace limno {

/// The key in `FileOptions::metadata` that makes a field of bytes one. Its value is Iceberg's spelling of the type,
/// such as `geography(srid:4326, karney)`.
inline std::string ShapeKey(int32_t field_id) { return std::format("limno.shape.{}", field_id); }

struct Shape {
  bool is_geography = false;
  /// These two are empty for the default.
  std::string reference_system;
  std::string edges;
};

std::optional<Shape> ShapeOf(const FileOptions& options, int32_t field_id);

}  // namespace limno

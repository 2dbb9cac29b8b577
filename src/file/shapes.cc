#include "file/shapes.h"

#include "base/text.h"

namespace limno {

std::optional<Shape> ShapeOf(const FileOptions& options, int32_t field_id) {
  const auto found = options.metadata.find(ShapeKey(field_id));
  if (found == options.metadata.end()) return std::nullopt;
  std::string_view type = found->second;
  Shape shape{.is_geography = Lower(type).starts_with("geography")};
  if (!type.contains('(') || !type.ends_with(')')) return shape;
  type.remove_prefix(type.find('(') + 1);
  type.remove_suffix(1);
  const size_t comma = shape.is_geography ? type.rfind(',') : std::string_view::npos;
  shape.reference_system = Trim(type.substr(0, comma));
  if (comma != std::string_view::npos) shape.edges = Lower(Trim(type.substr(comma + 1)));
  return shape;
}

}  // namespace limno

#include "file/parquet/label_shapes.h"

#include <algorithm>
#include <array>

#include "base/try.h"
#include "file/shapes.h"

namespace limno {
namespace {

using parquet::LogicalType;

std::shared_ptr<const LogicalType> LogicalTypeOf(const Shape& shape) {
  if (!shape.is_geography) return LogicalType::Geometry(shape.reference_system);
  using enum LogicalType::EdgeInterpolationAlgorithm;
  using Named = std::pair<std::string_view, LogicalType::EdgeInterpolationAlgorithm>;
  static constexpr auto kEdges = std::to_array<Named>({{"", SPHERICAL},
                                                       {"spherical", SPHERICAL},
                                                       {"vincenty", VINCENTY},
                                                       {"thomas", THOMAS},
                                                       {"andoyer", ANDOYER},
                                                       {"karney", KARNEY}});
  const auto* edges = std::ranges::find(kEdges, shape.edges, &Named::first);
  if (edges == kEdges.end()) throw Unsupported("Parquet has no geography with the edges \"{}\"", shape.edges);
  return LogicalType::Geography(shape.reference_system, edges->second);
}

}  // namespace

parquet::schema::NodePtr LabelShapes(const parquet::schema::NodePtr& node, const FileOptions& options) {
  if (options.metadata.empty()) return node;
  if (const auto* group = dynamic_cast<const parquet::schema::GroupNode*>(node.get())) {
    parquet::schema::NodeVector children;
    children.reserve(group->field_count());
    for (int i = 0; i < group->field_count(); ++i) children.push_back(LabelShapes(group->field(i), options));
    const auto logical = node->logical_type()->is_none() ? nullptr : node->logical_type();
    return parquet::schema::GroupNode::Make(node->name(), node->repetition(), children, logical, node->field_id());
  }
  const std::optional<Shape> shape = ShapeOf(options, node->field_id());
  if (!shape) return node;
  return parquet::schema::PrimitiveNode::Make(node->name(), node->repetition(), LogicalTypeOf(*shape),
                                              parquet::Type::BYTE_ARRAY, -1, node->field_id());
}

}  // namespace limno

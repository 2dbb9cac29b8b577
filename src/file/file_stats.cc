#include "file/file_stats.h"

#include <arrow/array/data.h>

#include "base/try.h"
#include "model/nested.h"

namespace limno {

FileStats::FileStats(Fields fields, Dialect dialect, Context context)
    : dialect_(dialect), context_(std::move(context)), columns_(NodesOf(fields)) {}

std::vector<FileStats::Node> FileStats::NodesOf(Fields fields) const {
  std::vector<Node> nodes;
  for (const Field& field : fields) {
    nodes.push_back({.field = &field});
    if (dialect_ == Dialect::kIceberg && field.type.id == TypeId::kRow)
      nodes.back().children = NodesOf(field.type.children);
  }
  return nodes;
}

Status FileStats::Add(Node& node, const Column& column) const {
  node.values.Add(*column);
  for (size_t i = 0; i < node.children.size(); ++i) {
    LIMNO_TRY(Add(node.children[i], LIMNO_TRY(Masked(FieldOf(*column, i), *column, context_))));
  }
  return {};
}

void FileStats::CollectLeaves(const Node& node, WrittenFile& file) {
  const Field& field = *node.field;
  if (!IsNested(field.type) && field.id >= 0) file.leaves[field.id] = {node.values.CountingNans(field.type)};
  for (const Node& child : node.children) CollectLeaves(child, file);
}

WrittenFile FileStats::Finish() const {
  WrittenFile file;
  for (const Node& column : columns_) {
    file.stats.push_back(column.values.stats());
    if (dialect_ == Dialect::kIceberg) CollectLeaves(column, file);
  }
  return file;
}

}  // namespace limno

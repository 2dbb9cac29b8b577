#include "iceberg/metadata/table_metadata.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace limno::iceberg {
namespace {

template <typename T, typename Id>
const T* FindId(const std::vector<T>& items, Id id) {
  // The newest are last, and are asked for most.
  const auto found = std::ranges::find(items.rbegin(), items.rend(), id, &T::id);
  return found == items.rend() ? nullptr : &*found;
}

void AddPaths(Fields fields, const std::string& prefix, std::map<int32_t, std::string>& paths) {
  for (const Field& field : fields) {
    if (field.id < 0) continue;
    paths[field.id] = prefix + field.name;
    if (IsNested(field.type)) AddPaths(field.type.children, prefix + field.name + ".", paths);
  }
}

}  // namespace

bool TableSchema::IsUnknown(int32_t field_id) const {
  const auto type = foreign_types.find(field_id);
  return type != foreign_types.end() && Lower(type->second) == "unknown";
}

bool PartitionSpec::unpartitioned() const {
  return std::ranges::all_of(
      fields, [](const PartitionField& field) { return field.transform.kind == Transform::Kind::kVoid; });
}

std::string_view Snapshot::operation() const {
  const auto found = summary.find("operation");
  return found == summary.end() ? std::string_view() : found->second;
}

const TableSchema& TableMetadata::schema() const { return *FindSchema(schema_id); }
const PartitionSpec& TableMetadata::spec() const { return *FindSpec(spec_id); }
const SortOrder& TableMetadata::sort_order() const { return *FindSortOrder(sort_order_id); }

const TableSchema* TableMetadata::FindSchema(int32_t id) const { return FindId(schemas, id); }
const PartitionSpec* TableMetadata::FindSpec(int32_t id) const { return FindId(specs, id); }
const SortOrder* TableMetadata::FindSortOrder(int32_t id) const { return FindId(sort_orders, id); }
const Snapshot* TableMetadata::FindSnapshot(int64_t id) const { return FindId(snapshots, id); }

const Snapshot* TableMetadata::Head(std::string_view ref) const {
  const auto found = refs.find(ref);
  return found == refs.end() ? nullptr : FindSnapshot(found->second.snapshot_id);
}

const TableSchema* TableMetadata::SchemaWith(int32_t field_id) const {
  if (FindNested(schema().fields, field_id) != nullptr) return &schema();
  const TableSchema* newest = nullptr;
  for (const TableSchema& candidate : schemas) {
    if ((newest == nullptr || candidate.id > newest->id) && FindNested(candidate.fields, field_id) != nullptr) {
      newest = &candidate;
    }
  }
  return newest;
}

std::vector<const Snapshot*> TableMetadata::Ancestry(const Snapshot* snapshot) const {
  std::unordered_map<int64_t, const Snapshot*> unvisited;
  for (const Snapshot& other : snapshots) unvisited.emplace(other.id, &other);
  std::vector<const Snapshot*> ancestry;
  while (snapshot != nullptr) {
    ancestry.push_back(snapshot);
    // Damaged metadata may have a cycle.
    unvisited.erase(snapshot->id);
    const auto parent = snapshot->parent_id ? unvisited.find(*snapshot->parent_id) : unvisited.end();
    snapshot = parent == unvisited.end() ? nullptr : parent->second;
  }
  return ancestry;
}

const Field* FindNested(Fields fields, int32_t id) {
  for (const Field& field : fields) {
    if (field.id == id) return &field;
    if (const Field* child = FindNested(field.type.children, id)) return child;
  }
  return nullptr;
}

std::map<int32_t, std::string> PathsOf(Fields fields) {
  std::map<int32_t, std::string> paths;
  AddPaths(fields, "", paths);
  return paths;
}

}  // namespace limno::iceberg

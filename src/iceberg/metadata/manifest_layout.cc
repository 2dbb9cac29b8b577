#include "iceberg/metadata/manifest_layout.h"

#include "table/records.h"

namespace limno::iceberg {
namespace {

using enum TypeId;

DataType Plain(TypeId id) { return {.id = id, .precision = id == kVarChar || id == kVarBinary ? kUnlimitedLength : 0}; }

Field Optional(int32_t id, std::string_view name, DataType type) { return {id, std::string(name), std::move(type)}; }

Field Required(int32_t id, std::string_view name, DataType type) {
  type.nullable = false;
  return Optional(id, name, std::move(type));
}

DataType RowOf(Fields fields) { return {.id = kRow, .children = {fields.begin(), fields.end()}}; }

DataType ListOf(int32_t element_id, DataType element) {
  return {.id = kArray, .children = {Required(element_id, "element", std::move(element))}};
}

DataType ByColumn(int32_t key_id, TypeId value) {
  return {.id = kMap, .children = {Required(key_id, "key", Plain(kInt)), Required(key_id + 1, "value", Plain(value))}};
}

Schema FileFields(int version, Fields partition) {
  Schema fields;
  const auto add = [&](bool present, Field field) {
    if (present) fields.push_back(std::move(field));
  };
  add(version >= 2, Required(134, "content", Plain(kInt)));
  add(true, Required(100, "file_path", Plain(kVarChar)));
  add(true, Required(101, "file_format", Plain(kVarChar)));
  add(true, Required(kPartitionId, "partition", RowOf(partition)));
  add(true, Required(103, "record_count", Plain(kBigInt)));
  add(true, Required(104, "file_size_in_bytes", Plain(kBigInt)));
  add(version == 1, Required(kBlockSizeId, "block_size_in_bytes", Plain(kBigInt)));
  add(true, Optional(kColumnSizesId, "column_sizes", ByColumn(117, kBigInt)));
  add(true, Optional(109, "value_counts", ByColumn(119, kBigInt)));
  add(true, Optional(110, "null_value_counts", ByColumn(121, kBigInt)));
  add(true, Optional(137, "nan_value_counts", ByColumn(138, kBigInt)));
  add(true, Optional(125, "lower_bounds", ByColumn(126, kVarBinary)));
  add(true, Optional(128, "upper_bounds", ByColumn(129, kVarBinary)));
  add(true, Optional(131, "key_metadata", Plain(kVarBinary)));
  add(true, Optional(kSplitOffsetsId, "split_offsets", ListOf(133, Plain(kBigInt))));
  add(version >= 2, Optional(135, "equality_ids", ListOf(136, Plain(kInt))));
  add(true, Optional(140, "sort_order_id", Plain(kInt)));
  add(version >= 3, Optional(142, "first_row_id", Plain(kBigInt)));
  add(version >= 2, Optional(143, "referenced_data_file", Plain(kVarChar)));
  add(version >= 3, Optional(144, "content_offset", Plain(kBigInt)));
  add(version >= 3, Optional(145, "content_size_in_bytes", Plain(kBigInt)));
  return fields;
}

using Rows = std::vector<const ManifestEntry*>;

// `part` gives a pointer to an entry's value, which may be null.
template <typename Part>
Column PartsToColumn(const Rows& entries, const DataType& type, Part part) {
  std::vector<decltype(part(*entries[0]))> parts;
  parts.reserve(entries.size());
  for (const ManifestEntry* entry : entries) parts.push_back(part(*entry));
  return ToColumn(parts, type);
}

// A list that is empty is stored as null.
template <typename T>
const T* Stored(const T& member) {
  if constexpr (requires { member.data(); } && !std::is_same_v<T, std::string>) {
    if (member.empty()) return nullptr;
  }
  return &member;
}

Column Struct(std::shared_ptr<arrow::DataType> type, size_t rows, std::vector<Column> children) {
  return arrow::ArrayData::Make(std::move(type), static_cast<int64_t>(rows), {nullptr}, std::move(children), 0);
}

template <typename T>
Column MetricsColumn(const Rows& entries, const DataType& type, std::optional<T> ColumnMetrics::* member) {
  std::vector<int32_t> offsets{0};
  std::vector<uint8_t> valid((entries.size() + 7) / 8);
  std::vector<const int32_t*> ids;
  std::vector<const T*> values;
  for (size_t row = 0; row < entries.size(); ++row) {
    for (const ColumnMetrics& metrics : entries[row]->file.metrics) {
      if (!(metrics.*member)) continue;
      ids.push_back(&metrics.id);
      values.push_back(&*(metrics.*member));
    }
    if (!entries[row]->file.metrics.empty()) arrow::bit_util::SetBit(valid.data(), static_cast<int64_t>(row));
    offsets.push_back(static_cast<int32_t>(ids.size()));
  }
  const std::shared_ptr<arrow::DataType> map = ToArrow(type);
  const Column pairs = Struct(map->field(0)->type(), ids.size(),
                              {ToColumn(ids, type.children[0].type), ToColumn(values, type.children[1].type)});
  return arrow::ArrayData::Make(
      map, std::ssize(entries),
      {arrow::Buffer::FromVector(std::move(valid)), arrow::Buffer::FromVector(std::move(offsets))}, {pairs});
}

Column PartitionColumn(const Rows& entries, const DataType& type, Fields partition_fields) {
  std::vector<Column> columns;
  for (const Field& field : type.children) {
    const Field* own = FindField(partition_fields, field.id);
    columns.push_back(PartsToColumn(entries, field.type, [&](const ManifestEntry& entry) {
      return own == nullptr ? nullptr : &entry.file.partition[own - partition_fields.data()];
    }));
  }
  return Struct(ToArrow(type), entries.size(), std::move(columns));
}

Column EntryColumn(const Rows& entries, const Field& field, Fields partition_fields) {
  const DataType& type = field.type;
  if (field.id == kDataFileId) {
    return Struct(ToArrow(type), entries.size(), ToBatch(entries, type.children, partition_fields).columns);
  }
  if (field.id == kPartitionId) return PartitionColumn(entries, type, partition_fields);
  // Version 1 demands a value, which no reader uses.
  static constexpr int64_t kBlockBytes = 64 << 20;
  if (field.id == kBlockSizeId) return ToColumn(std::vector(entries.size(), &kBlockBytes), type);
  Column column;
  VisitEntryMembers([&](int32_t id, auto member) {
    if (id == field.id) column = PartsToColumn(entries, type, [=](const ManifestEntry& e) { return &(e.*member); });
  });
  VisitFileMembers([&](int32_t id, auto member) {
    if (id != field.id) return;
    column = PartsToColumn(entries, type, [=](const ManifestEntry& entry) { return Stored(entry.file.*member); });
  });
  VisitMetricsMembers([&](int32_t id, auto member) {
    if (id == field.id) column = MetricsColumn(entries, type, member);
  });
  return column;
}

}  // namespace

Schema EntryFields(int version, Fields partition) {
  Schema fields{Required(0, "status", Plain(kInt)), Optional(1, "snapshot_id", Plain(kBigInt))};
  if (version >= 2) {
    fields.push_back(Optional(kSequenceId, "sequence_number", Plain(kBigInt)));
    fields.push_back(Optional(4, "file_sequence_number", Plain(kBigInt)));
  }
  fields.push_back(Required(kDataFileId, "data_file", RowOf(FileFields(version, partition))));
  return fields;
}

Schema ListFields(int version) {
  Schema fields{Required(500, "manifest_path", Plain(kVarChar)), Required(501, "manifest_length", Plain(kBigInt)),
                Required(502, "partition_spec_id", Plain(kInt))};
  if (version >= 2) {
    fields.push_back(Required(kManifestContentId, "content", Plain(kInt)));
    fields.push_back(Required(515, "sequence_number", Plain(kBigInt)));
    fields.push_back(Required(516, "min_sequence_number", Plain(kBigInt)));
  }
  fields.push_back(Required(503, "added_snapshot_id", Plain(kBigInt)));
  const auto count = version == 1 ? Optional : Required;
  fields.push_back(count(504, "added_files_count", Plain(kInt)));
  fields.push_back(count(505, "existing_files_count", Plain(kInt)));
  fields.push_back(count(506, "deleted_files_count", Plain(kInt)));
  fields.push_back(count(512, "added_rows_count", Plain(kBigInt)));
  fields.push_back(count(513, "existing_rows_count", Plain(kBigInt)));
  fields.push_back(count(514, "deleted_rows_count", Plain(kBigInt)));
  const Schema summary{Required(509, "contains_null", Plain(kBoolean)), Optional(518, "contains_nan", Plain(kBoolean)),
                       Optional(510, "lower_bound", Plain(kVarBinary)),
                       Optional(511, "upper_bound", Plain(kVarBinary))};
  fields.push_back(Optional(507, "partitions", ListOf(508, RowOf(summary))));
  fields.push_back(Optional(519, "key_metadata", Plain(kVarBinary)));
  if (version >= 3) fields.push_back(Optional(520, "first_row_id", Plain(kBigInt)));
  return fields;
}

Batch ToBatch(const Rows& entries, Fields fields, Fields partition_fields) {
  Batch batch{std::ssize(entries)};
  for (const Field& field : fields) batch.columns.push_back(EntryColumn(entries, field, partition_fields));
  return batch;
}

}  // namespace limno::iceberg

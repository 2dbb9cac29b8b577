#include "iceberg/write/router.h"

#include <algorithm>
#include <ranges>

#include "base/murmur.h"
#include "iceberg/metadata/partition.h"
#include "merge/keys.h"
#include "model/field_path.h"
#include "table/digest.h"

namespace limno::iceberg {
namespace {

class Router final : public RowRouter {
 public:
  Router(Store store, int32_t writer_count) : store_(std::move(store)), writer_count_(writer_count) {
    const TableMetadata& metadata = store_.metadata();
    std::vector<int32_t> ids = metadata.schema().identifier_ids;
    for (const PartitionField& field : metadata.spec().fields) ids.push_back(field.source_id);
    for (const Field& field : metadata.schema().fields) {
      const auto is_inside = [&](int32_t id) { return FindNested({&field, 1}, id) != nullptr; };
      if (std::ranges::any_of(ids, is_inside)) fields_.push_back(field);
    }
  }

  const Schema& schema() const override { return fields_; }

  Result<Routes> Route(const Batch& rows) const override {
    const TableMetadata& metadata = store_.metadata();
    Partitioner partitioner = LIMNO_TRY(Partitioner::For(store_, fields_));
    Routes routes{.partition = {std::from_range, LIMNO_TRY(partitioner.Assign(rows))},
                  .bucket = std::vector<int32_t>(rows.rows, -1)};
    std::vector<int32_t> owners;
    for (const Place& place : partitioner.places()) {
      routes.partitions.push_back(PartitionPath(metadata.spec(), partitioner.partition_fields(), place.partition));
      owners.push_back((Murmur3(routes.partitions.back(), 0) & INT32_MAX) % writer_count_);
    }
    if (!metadata.schema().identifier_ids.empty()) {
      routes.writer = LIMNO_TRY(WritersByKey(metadata.schema(), fields_, rows, writer_count_, store_.context()));
      return routes;
    }
    const bool partitioned = !metadata.spec().unpartitioned();
    routes.writer.resize(rows.rows);
    for (int64_t row = 0; row < rows.rows; ++row) {
      routes.writer[row] =
          partitioned ? owners[routes.partition[row]] : static_cast<int32_t>(row * writer_count_ / rows.rows);
    }
    return routes;
  }

 private:
  Store store_;
  int32_t writer_count_;
  Schema fields_;
};

}  // namespace

Result<Column> Transformed(Fields fields, const Batch& rows, int32_t source_id, const Transform& transform,
                           const Context& context) {
  const std::vector<const Field*> source = AncestryOf(fields, source_id);
  if (source.empty()) return Unsupported("the table's partitioning or sort order uses the dropped field {}", source_id);
  return ApplyTransform(transform, source[0]->type, LIMNO_TRY(ColumnOf(fields, rows, source_id, context)), context);
}

Result<Partitioner> Partitioner::For(const Store& store, Fields fields) {
  Partitioner partitioner(store, fields);
  partitioner.partition_fields_ = LIMNO_TRY(PartitionFields(store.metadata(), store.metadata().spec()));
  return partitioner;
}

Result<std::vector<uint32_t>> Partitioner::Assign(const Batch& rows) {
  const PartitionSpec& spec = store_->metadata().spec();
  const Context& context = store_->context();
  std::vector<uint32_t> numbers(rows.rows);
  if (rows.rows == 0) return numbers;
  if (spec.fields.empty()) {
    places_ = {{spec.id}};
    return numbers;
  }
  std::vector<Column> tuple;
  for (const auto& [field, typed] : std::views::zip(spec.fields, partition_fields_)) {
    const bool is_void = field.transform.kind == Transform::Kind::kVoid;
    tuple.push_back(LIMNO_TRY(is_void ? Repeat({}, typed.type, rows.rows, context)
                                      : Transformed(fields_, rows, field.source_id, field.transform, context)));
  }
  const Column keys = LIMNO_TRY(NormalizeKeys(partition_fields_, tuple, Direction::kAscending, context));
  std::string bytes;
  VisitKeys(*keys, [&]<typename View>(View view) {
    for (int64_t row = 0; row < rows.rows; ++row) {
      const auto key = view[row];
      if (row > 0 && key == view[row - 1]) {
        numbers[row] = numbers[row - 1];
        continue;
      }
      if constexpr (std::is_same_v<View, Words>) {
        bytes.assign(reinterpret_cast<const char*>(&key), sizeof key);
      } else {
        bytes = key;
      }
      const auto [found, is_new] = numbers_.try_emplace(bytes, places_.size());
      numbers[row] = found->second;
      if (!is_new) continue;
      Place& place = places_.emplace_back(spec.id);
      for (const Column& column : tuple) place.partition.push_back(ValueAt(*column, row));
    }
  });
  return numbers;
}

Result<std::vector<int32_t>> WritersByKey(const TableSchema& schema, Fields fields, const Batch& rows,
                                          int32_t writer_count, const Context& context) {
  Batch key{rows.rows};
  for (const int32_t id : schema.identifier_ids) key.columns.push_back(LIMNO_TRY(ColumnOf(fields, rows, id, context)));
  const auto writer_of = [&](uint64_t hash) { return static_cast<int32_t>(((hash >> 32) * writer_count) >> 32); };
  return std::vector<int32_t>(std::from_range, HashRows(key, 0) | std::views::transform(writer_of));
}

Result<std::unique_ptr<RowRouter>> NewRouter(const Store& store, int32_t writer_count) {
  if (writer_count < 1) return Invalid("rows need at least 1 writer, not {}", writer_count);
  LIMNO_TRY(store.CheckWritable());
  return std::make_unique<Router>(store, writer_count);
}

}  // namespace limno::iceberg

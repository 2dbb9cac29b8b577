#pragma once

#include <unordered_map>

#include "iceberg/write/content_writer.h"
#include "table/table_format.h"

namespace limno::iceberg {

/// A transform of the field `source_id`, at any depth in a batch of `fields`.
Result<Column> Transformed(Fields fields, const Batch& rows, int32_t source_id, const Transform& transform,
                           const Context& context);

/// Numbers the partitions of the table's present spec as rows bring them up. For one thread at a time.
class Partitioner {
 public:
  /// `fields` are the first columns of each batch. They and the store outlive it.
  static Result<Partitioner> For(const Store& store, Fields fields);

  /// The position in `places` of each row's partition.
  Result<std::vector<uint32_t>> Assign(const Batch& rows);
  const std::vector<Place>& places() const { return places_; }
  const Schema& partition_fields() const { return partition_fields_; }

 private:
  Partitioner(const Store& store, Fields fields) : store_(&store), fields_(fields) {}

  const Store* store_;
  Fields fields_;
  Schema partition_fields_;
  /// By the normalized key of a partition tuple.
  std::unordered_map<std::string, uint32_t> numbers_;
  std::vector<Place> places_;
};

/// The writer of each row, by its primary key in `schema`. `fields` are those of the batch.
Result<std::vector<int32_t>> WritersByKey(const TableSchema& schema, Fields fields, const Batch& rows,
                                          int32_t writer_count, const Context& context);

/// Rows go by their primary key, or else by their partition, or else in equal stretches.
Result<std::unique_ptr<RowRouter>> NewRouter(const Store& store, int32_t writer_count);

}  // namespace limno::iceberg

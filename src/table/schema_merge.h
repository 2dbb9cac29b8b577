#pragma once

#include <functional>
#include <vector>

#include "limno/table.h"
#include "model/batch.h"
#include "model/schema.h"

namespace limno {

/// A table's columns while they grow to hold some input. Nothing here loses a value of the table or of the input: where
/// no wider type holds both, the column stays as it is, and converting the input names the value that does not fit.
class SchemaMerge {
 public:
  explicit SchemaMerge(TableDefinition table);

  const Schema& schema() const { return schema_; }

  /// Adds the columns and nested fields that the table lacks, as nullable ones.
  Status Add(Fields input);
  /// After `Add`: widens each column to the input's type, where that is a wider one of the same kind.
  void Widen(Fields input);

  /// The schema with a type that takes any value in place of each one that could be widened.
  Schema Loosened() const;
  /// Widens the columns that have a value which does not fit in `rows`, a batch of `Loosened()`.
  Status WidenToFit(const Batch& rows, Fields input, const Context& context);

  bool changed() const { return !ChangesOf(table_.schema).empty(); }
  /// Alters the table, unless it holds all of `schema()` already. Another writer may do the same at once.
  Status Apply(const std::function<Result<TableDefinition>()>& definition,
               const std::function<Status(const std::vector<TableChange>&)>& alter) const;

 private:
  bool IsFixed(const Field& column) const;
  std::vector<TableChange> ChangesOf(Fields table) const;

  TableDefinition table_;
  bool iceberg_;
  Schema schema_;
};

}  // namespace limno

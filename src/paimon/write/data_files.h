#pragma once

#include "paimon/metadata/snapshot_files.h"
#include "table/rolling_writer.h"

namespace limno::paimon {

/// Where new data files go, and what they are.
struct Placement {
  const Partition* partition = nullptr;
  int32_t bucket = 0;
  int32_t total_buckets = 0;
  int32_t level = 0;
  bool compacted = false;
  /// The sequence number of all rows, if they have no column of them.
  std::optional<int64_t> sequence;
  /// False if all rows are inserts.
  bool has_kinds = true;
  bool changelog = false;
  /// In place of the table's prefix and format.
  std::optional<std::string> prefix;
  std::optional<FileFormat> format;
};

/// The fields of rows on their way to files: the table's and, with a primary key, the kind and perhaps the sequence.
Schema RowFields(const TableSchema& schema, bool with_sequence);

/// For rows of `RowFields`. The store's schema is writable.
Result<FileLayout> LayoutOf(const Store& store, const Placement& placement, int64_t block_bytes);

/// The manifest entries of files that were written with that layout.
Result<Files> EntriesOf(const Store& store, const Placement& placement, std::span<const RolledFile> files);

}  // namespace limno::paimon

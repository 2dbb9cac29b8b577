#pragma once

#include <tuple>

#include "paimon/metadata/manifest.h"

// The records that manifests share with serialized splits and commit messages. See table/records.h.
namespace limno::paimon {

inline auto Members(const StoredStats*) {
  using T = StoredStats;
  return std::tuple(&T::min, &T::max, &T::null_counts);
}

inline auto Members(const DataFile*) {
  using T = DataFile;
  return std::tuple(&T::name, &T::bytes, &T::rows, &T::min_key, &T::max_key, &T::key_stats, &T::value_stats,
                    &T::min_sequence, &T::max_sequence, &T::schema_id, &T::level, &T::extra_files, &T::creation_millis,
                    &T::retractions, &T::embedded_index, &T::source, &T::stats_columns, &T::external_path,
                    &T::first_row_id, &T::written_columns, &T::written_column_sequences);
}

inline auto Members(const DeletionRange*) {
  using T = DeletionRange;
  return std::tuple(&T::data_file, &T::offset, &T::length, &T::cardinality);
}

inline auto Members(const GlobalIndex*) {
  using T = GlobalIndex;
  return std::tuple(&T::first_row, &T::last_row, &T::field_id, &T::extra_field_ids, &T::metadata, &T::source_metadata);
}

}  // namespace limno::paimon

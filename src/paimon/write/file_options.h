#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "index/file_index.h"
#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

/// A setting that may differ for changelogs and by level, in a table with a primary key.
struct Overrides {
  std::string changelog;
  std::map<int64_t, std::string> levels;

  const std::string& For(bool is_changelog, int32_t level, const std::string& otherwise) const;
};

/// The options that shape data files, beyond those of `Options`.
struct DataFileOptions {
  Overrides format;
  Overrides codec;
  Overrides stats_mode;
  int64_t columns_with_stats;
  bool codec_in_name;
  int64_t embedded_index_bytes;
  bool read_indexes;
};

std::span<const OptionSpec<DataFileOptions>> FileOptionSpecs();
Result<DataFileOptions> FileOptionsOf(const TableSchema& schema);

/// The file indexes that the table's options ask for. Their columns are positions among the table's.
Result<std::vector<IndexSpec>> IndexesOf(const TableSchema& schema);

/// Fails unless data files can be written as these options and the external paths say.
Status CheckFileOptions(const TableSchema& schema);

}  // namespace limno::paimon

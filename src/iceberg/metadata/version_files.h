#pragma once

#include <optional>
#include <string>
#include <vector>

#include "iceberg/metadata/table_metadata.h"

// The metadata files in a table's `metadata` folder.
namespace limno::iceberg {

inline constexpr std::string_view kVersionHint = "version-hint.text";

struct VersionName {
  std::string file;
  /// Without `.metadata.json` and `.gz`.
  std::string stem;
  /// Whether it is `v<N>`, which is committed by creating it. Others are committed in a catalog.
  bool is_own_pointer = false;
  /// Of `v<N>` or `<N>-<uuid>`. Otherwise -1.
  int64_t number = -1;
};

/// Empty for a file that is hidden or is not named like metadata.
std::optional<VersionName> ParseVersionName(std::string_view file);
/// Whether it is `<uuid>.metadata.json`, which Java is about to rename to the next version.
bool IsUncommitted(std::string_view file);
std::string VersionFileName(int64_t number, bool gzip);

/// Leaves out those that are uncommitted. Rising by number.
Result<std::vector<VersionName>> ListVersions(const std::string& root, const Context& context);

/// The contents of a metadata file, which may be gzip.
Result<TableMetadata> DecodeVersion(std::string_view contents);
Result<std::string> EncodeVersion(const TableMetadata& metadata, bool gzip);

}  // namespace limno::iceberg

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "limno/table.h"

namespace limno::paimon {

/// The parts of a snapshot file that Limno uses or carries forward.
struct Snapshot {
  int64_t id = 0;
  int64_t schema_id = 0;
  std::string base_list;
  std::optional<int64_t> base_list_bytes;
  std::string delta_list;
  std::optional<int64_t> delta_list_bytes;
  std::optional<std::string> changelog_list;
  std::optional<int64_t> changelog_list_bytes;
  std::optional<std::string> index_manifest;
  std::string commit_user;
  /// The greatest value marks a batch commit.
  int64_t commit_identifier = INT64_MAX;
  std::string kind;
  int64_t time_millis = 0;
  int64_t total_rows = 0;
  int64_t delta_rows = 0;
  std::optional<int64_t> changelog_rows;
  std::optional<int64_t> watermark;
  std::optional<std::string> statistics;
  std::optional<int64_t> next_row_id;
  std::optional<std::string> writer_version;

  SnapshotInfo info() const { return {id, time_millis, kind, total_rows}; }
};

/// Tags have the same form.
Result<Snapshot> ParseSnapshotFile(std::string_view json);
std::string ToSnapshotFile(const Snapshot& snapshot);

}  // namespace limno::paimon

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "paimon/metadata/snapshot_files.h"

namespace limno::paimon {

/// Checks that what came as bytes fits a table, and that its paths stay in the table's own places.
class Intake {
 public:
  explicit Intake(Store store) : store_(std::move(store)) {}

  const Store& store() const { return store_; }

  Result<Partition> PartitionOf(const std::string& row) const;
  /// Without a bucket count, they get the table's.
  Result<Files> EntriesOf(const std::string& partition, int32_t bucket, std::optional<int32_t> total_buckets,
                          std::vector<DataFile> files);
  Status Check(const IndexEntry& index);
  static Status CheckName(std::string_view name);
  /// The path, if it is below one of the external paths that the table has or had.
  Result<std::optional<std::string>> External(const std::string& uri);

 private:
  Status Check(const DataFile& file);
  Status CheckPlace(const std::string& name, const std::optional<std::string>& external_path);

  Store store_;
  std::optional<std::vector<std::string>> external_roots_;
};

}  // namespace limno::paimon

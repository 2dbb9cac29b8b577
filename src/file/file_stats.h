#pragma once

#include <vector>

#include "file/file_format.h"

namespace limno {

/// Collects the statistics of a `WrittenFile`, for formats that do not need them for themselves.
class FileStats {
 public:
  /// `fields` outlive it.
  FileStats(Fields fields, Dialect dialect, Context context);

  Status Add(size_t position, const Column& column) { return Add(columns_[position], column); }
  /// With `stats` and `leaves` set.
  WrittenFile Finish() const;

 private:
  struct Node {
    const Field* field;
    StatsCollector values;
    /// Of a row, for Iceberg.
    std::vector<Node> children;
  };

  std::vector<Node> NodesOf(Fields fields) const;
  Status Add(Node& node, const Column& column) const;
  static void CollectLeaves(const Node& node, WrittenFile& file);

  Dialect dialect_;
  Context context_;
  std::vector<Node> columns_;
};

}  // namespace limno

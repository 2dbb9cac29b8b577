#pragma once

#include "iceberg/write/data_writer.h"
#include "iceberg/write/marker.h"
#include "table/rewriter.h"

namespace limno::iceberg {

/// An origin is an input's number above this many bits of a position in it.
inline constexpr int kOriginPositionBits = 40;

/// What a task made.
struct Rewritten final : RewriteOutput {
  struct Input {
    Entry data;
    /// The `IdentityOf` the position deletes that were applied.
    std::string deletes;
  };

  bool full = false;
  /// Rows went to another partitioning.
  bool moved = false;
  std::vector<Input> inputs;
  /// Their traces have each row's origin.
  std::vector<DataWriter::Written> outputs;
  std::vector<Marks> marks;
};

/// Runs a task on the files of `snapshot`, which `by_path` finds. New files get that snapshot's sequence number, so
/// that equality deletes which come later still apply to them.
Result<std::unique_ptr<Rewritten>> RunTask(const Store& store, const Snapshot& snapshot, const LiveFiles& live,
                                           const std::unordered_map<std::string_view, Entry>& by_path,
                                           const RewriteTask& task, const RewriteSettings& settings,
                                           NewFiles& new_files);

}  // namespace limno::iceberg

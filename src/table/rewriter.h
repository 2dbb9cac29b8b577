#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "limno/maintenance.h"
#include "table/new_files.h"

// What optimizing needs of a table format.
namespace limno {

/// One piece of optimizing, as plain data that another process can run.
struct RewriteTask : OptimizeTask {
  int64_t snapshot_id = 0;
  /// The `FileGroup::id`.
  std::string group;
  /// Stored rows in its files.
  int64_t rows = 0;
  /// The names of the files that are written again, and of those that stay and get one list of their deleted rows.
  /// Both are empty where the format proposed the task.
  std::vector<std::string> rewritten;
  std::vector<std::string> marked;
  std::vector<std::string> cluster_by;
  OptimizeOptions::Curve curve = OptimizeOptions::Curve::kZOrder;
  /// It moves rows into other groups, which are best planned once it is committed.
  bool prepares = false;
};

struct FileFacts {
  std::string name;
  int64_t bytes = 0;
  int64_t rows = 0;
  /// By position, as far as metadata tells.
  int64_t deleted_rows = 0;
  /// Whether its deleted rows are not just in one list of its own.
  bool scattered_deletes = false;
  bool has_key_deletes = false;
  /// It was written under an earlier partitioning or sort order, which a full rewrite would change.
  bool outdated = false;
};

/// Files that may be written again together: a partition's or a bucket's.
struct FileGroup {
  std::string id;
  std::string place;
  std::vector<FileFacts> files;
  int64_t key_delete_files = 0;
  int64_t key_delete_rows = 0;
  /// Delete files that apply to no data file.
  int64_t dangling_files = 0;
  /// Where the format has its own strategy: what is due now, and what a full run does.
  std::optional<RewriteTask> due;
  std::optional<RewriteTask> full;
  /// How many files `full` writes again.
  int64_t untidy_files = 0;
};

/// When files are worth writing again, for a format that leaves the choice to the optimizer.
struct SizePolicy {
  int64_t target_bytes = 0;
  int64_t fragment_bytes = 0;
  /// A file above this is large enough.
  int64_t least_bytes = 0;
  int64_t minor_file_count = 0;
  double deleted_ratio = 0;
  bool minor_interval_passed = false;
  bool full_interval_passed = false;
  bool full_rewrites_all = true;
};

struct Survey {
  int64_t snapshot_id = 0;
  std::vector<FileGroup> groups;
  std::optional<SizePolicy> policy;
};

struct RewriteSettings {
  /// The number of tasks that share the context's memory.
  int sharers = 1;
  bool verify = false;
  /// Called with rows as they are done. Thread-safe.
  std::function<void(int64_t)> count_rows = [](int64_t) {};
};

/// What a task made.
struct RewriteOutput {
  virtual ~RewriteOutput() = default;
  int64_t files = 0;
  int64_t bytes = 0;
};

struct LandedRewrites {
  std::optional<int64_t> snapshot_id;
  /// For each output, false if another commit had made it wrong.
  std::vector<bool> landed;
};

/// Optimizes one snapshot of a table.
class Rewriter {
 public:
  virtual ~Rewriter() = default;

  /// Works on any table that can be read.
  virtual Result<Survey> Look() = 0;
  /// Fails, saying why, if the table cannot be changed.
  virtual Status CheckWritable() const = 0;
  /// Thread-safe.
  virtual Result<std::unique_ptr<RewriteOutput>> Run(const RewriteTask& task, const RewriteSettings& settings,
                                                     NewFiles& new_files) const = 0;
  /// Commits onto the table's newest snapshot. `new_files` lets go of the files that must stay.
  virtual Result<LandedRewrites> Commit(std::span<const std::unique_ptr<RewriteOutput>> outputs,
                                        NewFiles& new_files) const = 0;
};

}  // namespace limno

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "file/field_ids.h"
#include "file/file_format.h"
#include "merge/newest.h"

// What to read, in terms that belong to no table format.
namespace limno {

class SpillFile;

class Deletes;
class Extracts;

/// A BIGINT that is `first + step * position`.
struct Counter {
  int64_t first = 0;
  int64_t step = 0;
};

/// One data file.
struct Segment {
  std::string path;
  FileFormat format = FileFormat::kParquet;
  int64_t rows = 0;
  int64_t bytes = 0;
  /// Its columns, with the names and types that they were written with. They are matched to a plan's fields by id, and
  /// fields that have no match take their initial default. Null if the ids are in the file, or come from `mapping`.
  std::shared_ptr<const Schema> stored;
  std::shared_ptr<const std::vector<MappedField>> mapping;
  /// Fields that have one value throughout, by id. They are not read.
  std::map<int32_t, Value> constants;
  /// The values of fields where the file has none, by id.
  std::map<int32_t, Counter> counters;

  /// What delete files call it, and its place among them.
  std::string name;
  int64_t version = 0;
  std::vector<std::shared_ptr<const Deletes>> deletes;
  /// If there are any, only rows that they name are read.
  std::vector<std::shared_ptr<const Deletes>> picks;

  /// Fields that are computed from its VARIANT columns.
  std::shared_ptr<const Extracts> extracts;
  /// Its rows already include what older rows of their keys said. Of such rows, only a key's newest takes part in a
  /// merge.
  bool settled = false;

  /// Statistics show that the plan's filter keeps every row.
  bool passes_filter = false;
  /// Set if the file is a spill file, which it keeps from being removed.
  std::shared_ptr<const SpillFile> spill;
};

/// Files whose keys rise from the first row of the first to the last row of the last.
using SortedRun = std::vector<Segment>;

/// Files that are read together.
struct Section {
  /// Oldest first. Without a rule they are read one after another, and need have no order.
  std::vector<SortedRun> runs;
  std::optional<MergeRule> rule;
};

/// What becomes of a row whose `MergeRule::kind` is a retraction.
enum class Retractions {
  kApply,   ///< It hides the older rows of its key, and is not returned.
  kKeep,    ///< It hides them and is returned.
  kIgnore,  ///< It is as if it were not there.
};

/// Returns the next batch, or nothing at the end.
using BatchStream = std::function<Result<std::optional<Batch>>()>;

struct ReadPlan {
  /// What to return. With no fields, batches hold only a row count.
  Schema fields;
  Predicate filter;
  /// Includes the fields that `filter` tests.
  Schema filter_fields;
  std::vector<Section> sections;
  /// Rows of `filter_fields` that are in memory already.
  std::vector<Batch> batches;
  /// More such rows, made as they are needed.
  std::vector<BatchStream> streams;
  Retractions retractions = Retractions::kApply;
  FileOptions file_options;
  /// Section by section, and by key within one.
  bool ordered = false;
  std::optional<int64_t> limit;
  /// The number of reads and writes that share the context's memory at once.
  int sharers = 1;

  /// Adds a file that is read by itself.
  void Add(Segment segment) { sections.emplace_back().runs.emplace_back().push_back(std::move(segment)); }
};

}  // namespace limno

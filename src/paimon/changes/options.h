#pragma once

#include <span>

#include "paimon/metadata/table_schema.h"

namespace limno::paimon {

enum class IncrementalMode { kAuto, kDelta, kChangelog, kDiff };

/// The table options that say how changes are read.
struct ChangeOptions {
  IncrementalMode mode;
  bool tags_as_snapshots;
  bool follow_overwrites;
  bool follow_append_overwrites;
  bool ignore_progress;
  bool show_sequence;
};

std::span<const OptionSpec<ChangeOptions>> ChangeSpecs();
Result<ChangeOptions> ChangeOptionsOf(const TableSchema& schema);

}  // namespace limno::paimon

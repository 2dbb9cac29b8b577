#include "paimon/changes/options.h"

#include <array>

namespace limno::paimon {
namespace {

constexpr auto kModes = std::to_array<std::string_view>({"auto", "delta", "changelog", "diff"});

constexpr auto kSpecs = std::to_array<OptionSpec<ChangeOptions>>({
    {"incremental-between-scan-mode", "auto",
     "What a scan of changes reads: delta, changelog, diff, or auto for the changelog where one is produced",
     option::Choice<&ChangeOptions::mode, kModes>},
    {"incremental-between-tag-to-snapshot", "false",
     "Reads the changes between two tags commit by commit, and not as their difference",
     option::Flag<&ChangeOptions::tags_as_snapshots>},
    {"streaming-read-overwrite", "false", "Followers of a primary-key table see what overwrites delete and insert",
     option::Flag<&ChangeOptions::follow_overwrites>},
    {"streaming-read-append-overwrite", "false", "Followers of an append table see what overwrites insert",
     option::Flag<&ChangeOptions::follow_append_overwrites>},
    {"consumer.ignore-progress", "false", "A consumer does not continue from its recorded checkpoint",
     option::Flag<&ChangeOptions::ignore_progress>},
    {"table-read.sequence-number.enabled", "false", "$audit_log and $binlog have the column _SEQUENCE_NUMBER",
     option::Flag<&ChangeOptions::show_sequence>},
});

}  // namespace

std::span<const OptionSpec<ChangeOptions>> ChangeSpecs() { return kSpecs; }

Result<ChangeOptions> ChangeOptionsOf(const TableSchema& schema) {
  ChangeOptions options{};
  LIMNO_TRY(ApplyOptions(ChangeSpecs(), schema.raw_options, options));
  return options;
}

}  // namespace limno::paimon

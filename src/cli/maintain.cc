// The commands that keep a table fast and small.
#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "cli/commands.h"
#include "cli/grid.h"
#include "cli/terminal.h"

namespace limno::cli {
namespace {

std::string DescribeTasks(const std::vector<OptimizeTask>& tasks) {
  Grid grid({{"place"}, {"kind"}, {"files", true}, {"size", true}, {"reason"}});
  for (const OptimizeTask& task : tasks) {
    grid.Add({task.place.empty() ? "whole table" : task.place, task.kind, Grouped(task.files),
              ReadableBytes(task.bytes), task.reason});
  }
  return grid.Take();
}

std::string Listed(const std::vector<std::string>& files) {
  std::string text;
  for (const std::string& file : files) text += Printable(file) + '\n';
  return text;
}

}  // namespace

Status Optimize(const Call& call) {
  const Stopwatch stopwatch;
  ProgressBar progress;
  OptimizeOptions options = call.optimize;
  options.dry_run = call.dry_run;
  options.progress = [&](int64_t done, int64_t total) {
    progress.Show("Compacting", done, static_cast<double>(done) / static_cast<double>(std::max<int64_t>(total, 1)));
  };
  const OptimizeResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Optimize(options));
  progress.Erase();
  if (call.dry_run && !result.tasks.empty()) return Print(DescribeTasks(result.tasks), call.context);
  if (!result.snapshot_id) {
    const bool forced = options.full || !options.cluster_by.empty();
    return Report(forced ? "Nothing to compact\n" : "No compaction is due; --full compacts anyway\n");
  }
  const std::string work = result.files_before == 0
                               ? "Rewrote the manifests"
                               : std::format("Compacted {} ({}) into {} ({})", Counted(result.files_before, "file"),
                                             ReadableBytes(result.bytes_before), Grouped(result.files_after),
                                             ReadableBytes(result.bytes_after));
  return Report(std::format("{} in {}: snapshot {}\n", work, stopwatch.text(), *result.snapshot_id));
}

Status Expire(const Call& call) {
  const ExpireOptions options{call.keep_last, call.older_than_millis, call.dry_run};
  const CleanResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Expire(options));
  const std::string what =
      (result.rows > 0 ? Counted(result.rows, "expired row") + ", " : "") +
      (result.partitions.empty() ? "" : Counted(std::ssize(result.partitions), "partition") + ", ") +
      Counted(std::ssize(result.snapshot_ids), "snapshot") + " and " + Counted(std::ssize(result.files), "file");
  if (!call.dry_run) return Report("Removed " + what + '\n');
  std::string text;
  for (const std::string& partition : result.partitions) text += std::format("partition {}\n", Printable(partition));
  for (const int64_t id : result.snapshot_ids) text += std::format("snapshot {}\n", id);
  return Print(text + Listed(result.files) + "Would remove " + what + '\n', call.context);
}

Status Clean(const Call& call) {
  CleanOptions options{.dry_run = call.dry_run};
  options.older_than_millis = call.older_than_millis.value_or(options.older_than_millis);
  const CleanResult result = LIMNO_TRY(LIMNO_TRY(call.OpenTable()).Clean(options));
  const std::string what = Counted(std::ssize(result.files), "stray file");
  if (!call.dry_run) return Report("Removed " + what + '\n');
  return Print(Listed(result.files) + "Would remove " + what + '\n', call.context);
}

}  // namespace limno::cli

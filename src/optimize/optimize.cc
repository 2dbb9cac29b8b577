#include "optimize/optimize.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/tasks.h"
#include "base/text.h"
#include "optimize/choose.h"
#include "table/write_buffer.h"

namespace limno {
namespace {

constexpr int kRounds = 3;

using Outputs = std::vector<std::unique_ptr<RewriteOutput>>;

Result<Outputs> RunAll(const Rewriter& rewriter, std::span<const RewriteTask> tasks, const OptimizeOptions& options,
                       NewFiles& new_files, const Context& context) {
  int64_t total = 0;
  for (const RewriteTask& task : tasks) total += task.rows;
  std::mutex mutex;
  int64_t done = 0;
  Outputs outputs(tasks.size());
  const int width = ConcurrentWrites(tasks.size(), context);
  const auto run = [&](size_t i) -> Status {
    int64_t left = tasks[i].rows;
    const auto count_rows = [&](int64_t rows) {
      const std::lock_guard lock(mutex);
      rows = std::min(rows, left);
      left -= rows;
      if (options.progress) options.progress(done += rows, total);
    };
    outputs[i] = LIMNO_TRY(rewriter.Run(tasks[i], {width, options.verify, count_rows}, new_files));
    count_rows(INT64_MAX);
    return {};
  };
  LIMNO_TRY(ParallelFor(context, tasks.size(), run, width));
  return outputs;
}

void Record(const RewriteTask& task, const RewriteOutput& output, OptimizeResult& result) {
  result.tasks.push_back(task);
  result.files_before += task.files;
  result.bytes_before += task.bytes;
  result.files_after += output.files;
  result.bytes_after += output.bytes;
}

Result<OptimizeResult> RewriteFiles(const TableFormat& table, const OptimizeOptions& options) {
  OptimizeResult result;
  std::set<std::string> lost;
  bool prepared = false;
  for (int round = 0; round < kRounds + static_cast<int>(prepared); ++round) {
    const std::unique_ptr<Rewriter> rewriter = LIMNO_TRY(table.NewRewriter(std::nullopt));
    if (!options.dry_run) LIMNO_TRY(rewriter->CheckWritable());
    const Survey survey = LIMNO_TRY(rewriter->Look());
    std::vector<RewriteTask> tasks = ChooseTasks(survey, options);
    if (!lost.empty()) std::erase_if(tasks, [&](const RewriteTask& task) { return !lost.contains(task.group); });
    if (options.dry_run) {
      for (const RewriteTask& task : tasks) Record(task, {}, result);
    }
    if (options.dry_run || tasks.empty()) return result;

    const bool prepares = round == 0 && std::ranges::any_of(tasks, &RewriteTask::prepares);
    if (prepares) std::erase_if(tasks, [](const RewriteTask& task) { return !task.prepares; });
    prepared |= prepares;
    NewFiles new_files(table.context());
    const Outputs outputs = LIMNO_TRY(RunAll(*rewriter, tasks, options, new_files, table.context()));
    const auto [snapshot_id, landed] = LIMNO_TRY(rewriter->Commit(outputs, new_files));
    if (snapshot_id) result.snapshot_id = snapshot_id;
    lost.clear();
    for (size_t i = 0; i < tasks.size(); ++i) {
      if (landed[i]) Record(tasks[i], *outputs[i], result);
      if (!landed[i]) lost.insert(tasks[i].group);
    }
    if (prepares) lost.clear();
    if (lost.empty() && !prepares) return result;
  }
  return Fail(ErrorKind::kConflict, "{} of {} were not compacted, as other commits changed them {} times",
              Counted(std::ssize(lost), "part"), table.location(), kRounds);
}

}  // namespace

Result<OptimizeResult> Optimize(const TableFormat& table, const OptimizeOptions& options) {
  OptimizeResult result = LIMNO_TRY(RewriteFiles(table, options));
  if (!options.rewrite_manifests || options.dry_run) return result;
  if (const std::optional<int64_t> id = LIMNO_TRY(table.RewriteManifests())) result.snapshot_id = id;
  return result;
}

}  // namespace limno

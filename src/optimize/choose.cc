#include "optimize/choose.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/text.h"

namespace limno {
namespace {

// A group's files by what they need.
struct Classes {
  Classes(const FileGroup& group, const SizePolicy& policy) {
    for (const FileFacts& file : group.files) {
      if (file.bytes <= policy.fragment_bytes) {
        fragments.push_back(&file);
      } else if (file.deleted_rows > policy.deleted_ratio * file.rows) {
        worn.push_back(&file);
      } else if (file.bytes <= policy.least_bytes) {
        undersized.push_back(&file);
      }
    }
    std::ranges::sort(undersized, {}, &FileFacts::bytes);
    if (undersized.size() < 2 || undersized[0]->bytes + undersized[1]->bytes > policy.target_bytes) undersized.clear();
  }

  std::vector<const FileFacts*> fragments;
  /// Too many of their rows are deleted.
  std::vector<const FileFacts*> worn;
  /// Only if merging gives fewer files.
  std::vector<const FileFacts*> undersized;
};

bool NeedsMarking(const FileFacts& file) { return file.has_key_deletes || file.scattered_deletes; }
bool HasDeletes(const FileFacts& file) { return NeedsMarking(file) || file.deleted_rows > 0; }

int64_t Sum(std::span<const FileFacts* const> files, int64_t FileFacts::* measure) {
  int64_t sum = 0;
  for (const FileFacts* file : files) sum += file->*measure;
  return sum;
}

// Fills in the task's files: those that `rewrite` picks, and the others if their deletes need gathering.
RewriteTask TaskOver(const FileGroup& group, std::string kind, std::string reason, auto rewrite) {
  RewriteTask task{{.kind = std::move(kind), .reason = std::move(reason)}};
  for (const FileFacts& file : group.files) {
    const bool rewritten = rewrite(file);
    if (!rewritten && !NeedsMarking(file)) continue;
    (rewritten ? task.rewritten : task.marked).push_back(file.name);
    ++task.files;
    task.bytes += file.bytes;
    task.rows += file.rows;
  }
  return task;
}

std::optional<RewriteTask> ChooseFull(const FileGroup& group, const SizePolicy& policy) {
  const auto is_small = [&](const FileFacts& file) { return file.bytes <= policy.least_bytes; };
  std::vector<std::string> reasons;
  const auto note = [&](int64_t files, int64_t fewest, std::string_view what) {
    if (files >= fewest) reasons.push_back(std::format("{} {}", Counted(files, "file"), what));
  };
  note(std::ranges::count_if(group.files, HasDeletes), 1, "with deletes");
  note(std::ranges::count_if(group.files, is_small), 2, "below the least size");
  note(std::ranges::count_if(group.files, &FileFacts::outdated), 1, "in an earlier partitioning or order");
  if (reasons.empty()) return std::nullopt;
  return TaskOver(group, "full", Join(reasons), [&](const FileFacts& file) {
    return policy.full_rewrites_all || is_small(file) || HasDeletes(file) || file.outdated;
  });
}

std::optional<RewriteTask> ChooseDue(const FileGroup& group, const SizePolicy& policy) {
  const Classes classes(group, policy);
  const int64_t small = std::ssize(classes.fragments) + group.key_delete_files;
  const auto scattered = std::ranges::count_if(
      group.files, [&](const FileFacts& file) { return file.bytes > policy.least_bytes && file.scattered_deletes; });
  std::string kind = "major";
  std::string reason;
  if (!classes.worn.empty()) {
    reason = std::format("{} with over {:g}% of their rows deleted", Counted(std::ssize(classes.worn), "file"),
                         policy.deleted_ratio * 100);
  } else if (Sum(classes.undersized, &FileFacts::bytes) >= policy.target_bytes) {
    reason = Counted(std::ssize(classes.undersized), "undersized file");
  } else if (kind = "minor"; small > 1 && (small >= policy.minor_file_count || policy.minor_interval_passed)) {
    reason = std::format("{} and {}", Counted(std::ssize(classes.fragments), "fragment"),
                         Counted(group.key_delete_files, "equality delete file"));
  } else if (scattered > 0) {
    reason = std::format("{} with scattered position deletes", Counted(scattered, "large file"));
  } else {
    return std::nullopt;
  }
  const bool has_company = classes.fragments.size() + classes.worn.size() + classes.undersized.size() > 1;
  return TaskOver(group, kind, reason, [&](const FileFacts& file) {
    if (file.bytes <= policy.fragment_bytes) return has_company || HasDeletes(file);
    return file.deleted_rows > policy.deleted_ratio * file.rows ||
           (file.bytes <= policy.least_bytes && !classes.undersized.empty());
  });
}

std::optional<RewriteTask> Choose(const FileGroup& group, const std::optional<SizePolicy>& sizes,
                                  const OptimizeOptions& options) {
  if (!options.cluster_by.empty() && !group.files.empty()) {
    RewriteTask task =
        TaskOver(group, "full", "clustering by " + Join(options.cluster_by), [](const FileFacts&) { return true; });
    task.cluster_by = options.cluster_by;
    task.curve = options.curve;
    return task;
  }
  if (!sizes) return options.full ? group.full : group.due;
  const SizePolicy& policy = *sizes;
  auto task = options.full || policy.full_interval_passed ? ChooseFull(group, policy) : ChooseDue(group, policy);
  if (task || group.dangling_files == 0) return task;
  return RewriteTask{{.kind = "minor", .reason = Counted(group.dangling_files, "dangling delete file")}};
}

double Part(double some, double all) { return all <= 0 ? 0 : std::min(some, all) / all; }

// The points out of 100 that a group loses for small files, equality deletes and position deletes.
std::array<double, 3> Losses(const FileGroup& group, const SizePolicy& policy) {
  std::vector<const FileFacts*> ailing;
  for (const FileFacts& file : group.files) {
    const bool worn = file.deleted_rows > policy.deleted_ratio * file.rows;
    if (file.bytes <= policy.least_bytes || worn || NeedsMarking(file)) ailing.push_back(&file);
  }
  const double count = std::ssize(ailing) + group.key_delete_files;
  const double bytes = Sum(ailing, &FileFacts::bytes);
  const double rows = Sum(ailing, &FileFacts::rows);
  const double weight = Part(count, policy.minor_file_count) * Part(bytes, policy.least_bytes);
  const double smallness = ailing.size() > 1 ? 1 - Part(bytes / ailing.size(), policy.least_bytes) : 0;
  return {40 * weight * smallness, 40 * weight * Part(Part(group.key_delete_rows, rows), policy.deleted_ratio),
          20 * weight * Part(Part(Sum(ailing, &FileFacts::deleted_rows), rows), 2 * policy.deleted_ratio)};
}

}  // namespace

std::vector<RewriteTask> ChooseTasks(const Survey& survey, const OptimizeOptions& options) {
  std::vector<RewriteTask> tasks;
  for (const FileGroup& group : survey.groups) {
    auto task = Choose(group, survey.policy, options);
    if (!task) continue;
    task->snapshot_id = survey.snapshot_id;
    task->group = group.id;
    task->place = group.place;
    tasks.push_back(*std::move(task));
  }
  return tasks;
}

void ScoreHealth(const Survey& survey, TableInfo& info) {
  std::vector<std::pair<int, std::string>> losses;
  if (survey.policy) {
    std::array<double, 3> sums{};
    std::array<int64_t, 3> counts{};
    for (const FileGroup& group : survey.groups) {
      std::ranges::transform(sums, Losses(group, *survey.policy), sums.begin(), std::plus{});
      counts[0] += std::ranges::count_if(
          group.files, [&](const FileFacts& file) { return file.bytes <= survey.policy->least_bytes; });
      counts[1] += std::ranges::count_if(group.files, &FileFacts::has_key_deletes);
      for (const FileFacts& file : group.files) counts[2] += file.deleted_rows;
    }
    const std::array<std::string, 3> reasons{Counted(counts[0], "small file"),
                                             Counted(counts[1], "file") + " under equality deletes",
                                             Counted(counts[2], "row") + " deleted by position"};
    for (size_t i = 0; i < sums.size(); ++i)
      losses.emplace_back(sums[i] / std::max<double>(survey.groups.size(), 1), reasons[i]);
  } else if (info.data_files > 0) {
    int64_t untidy = 0;
    for (const FileGroup& group : survey.groups) untidy += group.untidy_files;
    losses.emplace_back(std::ceil(100.0 * untidy / info.data_files),
                        Counted(untidy, "file") + " that a full compaction would merge");
  }
  std::ranges::sort(losses, std::greater{});
  info.health = 100;
  for (const auto& [points, reason] : losses) {
    info.health = std::max(info.health - points, 0);
    if (points > 0) info.health_reasons.push_back(std::format("{} (-{})", reason, points));
  }
}

}  // namespace limno

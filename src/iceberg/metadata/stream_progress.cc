#include "iceberg/metadata/stream_progress.h"

#include <ranges>

#include "iceberg/metadata/json.h"

namespace limno::iceberg {
namespace {

constexpr const char* kUserKey = "limno.commit-user";
constexpr const char* kIdentifierKey = "limno.commit-identifier";

// By user.
using Progress = std::map<std::string, int64_t>;

std::string PropertyOf(std::string_view branch) { return std::format("limno.committed.{}", branch); }

Result<Progress> Recorded(const TableMetadata& table, std::string_view branch) {
  const auto text = table.properties.find(PropertyOf(branch));
  if (text == table.properties.end()) return Progress{};
  const auto parse = [&]() -> Result<Progress> { return ParseJson(text->second).get<Progress>(); };
  return Naming("option " + text->first, Catching(ErrorKind::kCorrupt, parse));
}

Update Recording(std::string_view branch, const Progress& progress) {
  return SetProperties{{{PropertyOf(branch), Json(progress).dump()}}};
}

// The first identifier of each user among the snapshots.
Result<Progress> FirstOf(std::ranges::range auto&& snapshots) {
  Progress progress;
  for (const Snapshot* snapshot : snapshots) {
    const auto user = snapshot->summary.find(kUserKey);
    const auto identifier = snapshot->summary.find(kIdentifierKey);
    if (user == snapshot->summary.end() || identifier == snapshot->summary.end()) continue;
    progress.emplace(user->second, LIMNO_TRY(Naming(kIdentifierKey, ParseInteger(identifier->second))));
  }
  return progress;
}

// Of the commits up to `head`. What is `recorded` counts only for those that have expired.
Result<Progress> ProgressAt(const TableMetadata& table, const Snapshot* head, Progress recorded) {
  const std::vector<const Snapshot*> history = table.Ancestry(head);
  Progress progress = LIMNO_TRY(FirstOf(history));
  if (!history.empty() && history.back()->parent_id) progress.merge(recorded);
  return progress;
}

}  // namespace

Properties SummaryOf(const CommitOptions& options) {
  Properties summary;
  if (!options.user.empty()) summary = {{kUserKey, options.user}, {kIdentifierKey, std::to_string(options.identifier)}};
  if (options.watermark_millis) summary["limno.watermark-ms"] = std::to_string(*options.watermark_millis);
  return summary;
}

Result<bool> IsRepeated(const TableMetadata& table, std::string_view branch, const CommitOptions& options) {
  if (options.user.empty()) return false;
  const Progress progress = LIMNO_TRY(ProgressAt(table, table.Head(branch), LIMNO_TRY(Recorded(table, branch))));
  const auto last = progress.find(options.user);
  return last != progress.end() && options.identifier <= last->second;
}

Result<Update> RecordProgress(const TableMetadata& table, std::string_view branch, const CommitOptions& options) {
  Progress progress = LIMNO_TRY(ProgressAt(table, table.Head(branch), LIMNO_TRY(Recorded(table, branch))));
  progress[options.user] = options.identifier;
  return Recording(branch, progress);
}

Result<std::vector<Update>> MoveProgress(const TableMetadata& table, std::string_view branch, const Snapshot* head) {
  // A new branch has the history of the main one.
  const std::string_view source = table.refs.contains(branch) ? branch : kMainBranch;
  Progress recorded = LIMNO_TRY(Recorded(table, source));
  std::vector<const Snapshot*> undone = table.Ancestry(table.Head(source));
  const auto kept = std::ranges::find(undone, head);
  undone.erase(kept == undone.end() ? undone.begin() : kept, undone.end());
  for (const auto& [user, first] : LIMNO_TRY(FirstOf(undone | std::views::reverse))) {
    recorded[user] = std::max(first, INT64_MIN + 1) - 1;
  }
  const Progress progress = LIMNO_TRY(ProgressAt(table, head, std::move(recorded)));
  if (progress.empty()) return std::vector<Update>{RemoveProperties{{PropertyOf(branch)}}};
  return std::vector{Recording(branch, progress)};
}

}  // namespace limno::iceberg

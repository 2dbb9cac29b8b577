#include "optimize/task_text.h"

#include <nlohmann/json.hpp>

#include "base/try.h"

namespace limno {
namespace {

constexpr int kVersion = 1;

void VisitMembers(auto& task, auto visit) {
  visit("snapshot_id", task.snapshot_id);
  visit("group", task.group);
  visit("place", task.place);
  visit("kind", task.kind);
  visit("reason", task.reason);
  visit("files", task.files);
  visit("bytes", task.bytes);
  visit("rows", task.rows);
  visit("rewritten", task.rewritten);
  visit("marked", task.marked);
  visit("cluster_by", task.cluster_by);
  visit("curve", task.curve);
}

}  // namespace

std::string SerializeTask(const RewriteTask& task) {
  nlohmann::json json{{"version", kVersion}};
  VisitMembers(task, [&](const char* key, const auto& member) { json[key] = member; });
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result<RewriteTask> ParseTask(std::string_view text) {
  return Catching(ErrorKind::kInvalid, [&]() -> Result<RewriteTask> {
    const auto json = nlohmann::json::parse(text);
    if (json.at("version") != kVersion) return Unsupported("a task has the unknown version {}", json["version"].dump());
    RewriteTask task;
    VisitMembers(task, [&](const char* key, auto& member) { json.at(key).get_to(member); });
    return task;
  });
}

}  // namespace limno

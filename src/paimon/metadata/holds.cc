#include "paimon/metadata/holds.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include <nlohmann/json.hpp>

#include "base/try.h"
#include "io/files.h"

namespace limno::paimon {
namespace {

using Json = nlohmann::ordered_json;
namespace chrono = std::chrono;

constexpr const char* kCreated = "tagCreateTime";
constexpr const char* kRetained = "tagTimeRetained";

// Year, month, day, hour and minute, and perhaps the second and its nanoseconds.
int64_t WallMillis(std::vector<int> parts) {
  parts.resize(7);
  const chrono::sys_days day = chrono::year(parts[0]) / parts[1] / parts[2];
  const auto time = day + chrono::hours(parts[3]) + chrono::minutes(parts[4]) + chrono::seconds(parts[5]);
  return (time.time_since_epoch().count() * 1000) + (parts[6] / 1'000'000);
}

Json WallJson(int64_t millis) {
  const auto time = chrono::sys_time(chrono::milliseconds(millis));
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  return {static_cast<int>(date.year()),
          static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day()),
          clock.hours().count(),
          clock.minutes().count(),
          clock.seconds().count(),
          clock.subseconds().count() * 1'000'000};
}

Result<Tag> ParseTag(const std::string& name, std::string_view text) {
  Tag tag{name, LIMNO_TRY(ParseSnapshotFile(text))};
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<Tag> {
    Json json = Json::parse(text);
    if (!json[kCreated].is_null()) tag.created_wall_millis = WallMillis(json[kCreated].get<std::vector<int>>());
    if (!json[kRetained].is_null()) {
      tag.retained_millis = std::llround(std::clamp(json[kRetained].get<double>(), 0.0, 1e15) * 1000);
    }
    return tag;
  });
}

}  // namespace

Result<std::vector<std::string>> ListNamed(const Address& address, std::string_view kind) {
  std::vector<std::string> names;
  const std::string prefix = std::format("{}-", kind);
  const std::string directory = std::format("{}/{}", address.branch_root(), kind);
  for (const DirectoryEntry& entry : LIMNO_TRY(address.context.file_system().List(directory))) {
    // Java keeps a directory `tag-success-file` among the tags.
    if (entry.is_directory != (kind == "branch")) continue;
    if (entry.name.starts_with(prefix)) names.push_back(entry.name.substr(prefix.size()));
  }
  std::ranges::sort(names);
  return names;
}

std::string NamedPath(const Address& address, std::string_view kind, std::string_view name) {
  return std::format("{0}/{1}/{1}-{2}", address.branch_root(), kind, name);
}

std::string NumberedPath(const Address& address, std::string_view kind, int64_t number) {
  return NamedPath(address, kind, std::to_string(number));
}

Result<Tag> ReadTag(const Address& address, const std::string& name) {
  if (name.contains('/')) return Invalid("\"{}\" is not a tag name", name);
  const std::string path = NamedPath(address, "tag", name);
  return Naming(path, ParseTag(name, LIMNO_TRY(ReadFile(address.context.file_system(), path))));
}

Result<std::vector<Tag>> ListTags(const Address& address) {
  std::vector<Tag> tags;
  for (const std::string& name : LIMNO_TRY(ListNamed(address, "tag"))) {
    Result<Tag> tag = ReadTag(address, name);
    if (!IsNotFound(tag)) tags.push_back(LIMNO_TRY(std::move(tag)));
  }
  return tags;
}

Result<std::string> WithTagTimes(std::string_view json, int64_t created_wall_millis,
                                 std::optional<int64_t> retained_millis) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<std::string> {
    Json tag = Json::parse(json);
    if (tag.erase(kCreated) + tag.erase(kRetained) == 0 && !retained_millis) return std::string(json);
    if (retained_millis) {
      tag[kCreated] = WallJson(created_wall_millis);
      tag[kRetained] = static_cast<double>(*retained_millis) / 1000;
    }
    return tag.dump(2);
  });
}

Result<std::vector<std::string>> ListBranches(const Address& address) {
  std::vector<std::string> branches;
  for (std::string& name : LIMNO_TRY(ListNamed(LIMNO_TRY(address.OnBranch("")), "branch"))) {
    const Address branch = LIMNO_TRY(address.OnBranch(name));
    if (!branch.branch.empty() && !LIMNO_TRY(ListNamed(branch, "schema")).empty()) branches.push_back(std::move(name));
  }
  return branches;
}

Result<std::optional<Consumer>> ReadConsumer(const Address& address, const std::string& id) {
  if (id.empty() || id.contains('/')) return Invalid("\"{}\" is not a consumer id", id);
  const std::string path = NamedPath(address, "consumer", id);
  // Java writes the file in place, so it may be met half written.
  for (int tries = 1;; ++tries) {
    Result<std::string> text = ReadFile(address.context.file_system(), path);
    if (IsNotFound(text)) return std::nullopt;
    const Json json = Json::parse(LIMNO_TRY(std::move(text)), nullptr, false);
    if (json.contains("nextSnapshot") && json["nextSnapshot"].is_number_integer()) {
      return Consumer{id, json["nextSnapshot"].get<int64_t>()};
    }
    if (tries == 5) return Corrupt("{} does not name a next snapshot", path);
    address.context.clock().SleepMillis(100);
  }
}

Result<std::vector<Consumer>> ListConsumers(const Address& address) {
  std::vector<Consumer> consumers;
  for (const std::string& id : LIMNO_TRY(ListNamed(address, "consumer"))) {
    if (auto consumer = LIMNO_TRY(ReadConsumer(address, id))) consumers.push_back(std::move(*consumer));
  }
  return consumers;
}

Result<std::vector<int64_t>> ChangelogIds(const Store& store) { return store.ListNumbered("changelog"); }

Result<Snapshot> ChangelogAt(const Store& store, int64_t id) {
  const std::string path = NumberedPath(store.address(), "changelog", id);
  return Naming(path, ParseSnapshotFile(LIMNO_TRY(ReadFile(store.context().file_system(), path))));
}

}  // namespace limno::paimon

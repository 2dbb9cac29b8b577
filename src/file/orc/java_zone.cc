#include "file/orc/java_zone.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include <link.h>

#include "base/try.h"

namespace limno {
namespace {

using std::chrono::seconds;

// The zone database's years end at 32767.
constexpr int64_t kFarSeconds = 300'000'000'000;

// The ORC library reads zone files, even for UTC, from where TZDIR says. Those installed with it are always there.
// This runs on loading, as setting a variable is not safe once there are threads.
int UseInstalledZoneFiles(dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
  if (!std::string_view(library->dlpi_name).contains("/liborc.so")) return 0;
  const auto zones = std::filesystem::path(library->dlpi_name).parent_path() / "../share/zoneinfo";
  if (std::error_code ignored; std::filesystem::exists(zones, ignored)) setenv("TZDIR", zones.c_str(), /*replace=*/0);
  return 1;
}
[[maybe_unused]] const int kZoneFilesFound = dl_iterate_phdr(UseInstalledZoneFiles, nullptr);

const std::chrono::time_zone& Locate(const std::string& name) {
  try {
    return *std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    throw Unsupported("the time zone \"{}\" is unknown; ORC timestamps need a name such as UTC or Asia/Shanghai", name);
  }
}

seconds Near(int64_t time) { return seconds(std::clamp(time, -kFarSeconds, kFarSeconds)); }

}  // namespace

bool IsUtc(std::string_view zone) {
  if (zone.starts_with("Etc/")) zone.remove_prefix(4);
  return zone.empty() || zone == "UTC" || zone == "GMT";
}

std::string ProcessZone() {
  const char* chosen = std::getenv("TZ");
  if (chosen == nullptr) return std::string(std::chrono::current_zone()->name());
  const std::string name = chosen + (*chosen == ':' ? 1 : 0);
  return name.starts_with('/') ? std::string(std::chrono::current_zone()->name()) : name;
}

void JavaZone::EnterPeriodOf(int64_t instant) {
  begin_ = INT64_MIN;
  end_ = INT64_MAX;
  if (IsUtc(name_)) return;
  if (instant < kYear1900) {
    const std::chrono::sys_info today = Locate(name_).get_info(std::chrono::system_clock::now());
    offset_ = (today.offset - today.save).count();
    end_ = kYear1900;
    return;
  }
  const std::chrono::sys_info period = Locate(name_).get_info(std::chrono::sys_seconds(Near(instant)));
  offset_ = period.offset.count();
  begin_ = std::max(period.begin.time_since_epoch().count(), kYear1900);
  end_ = period.end.time_since_epoch().count();
}

std::optional<int64_t> JavaZone::InstantAt(int64_t wall_clock) {
  if (const int64_t instant = wall_clock - offset_; instant >= begin_ && instant < end_) return instant;
  for (const int64_t nearby : {wall_clock + kDay, wall_clock - kDay}) {
    const int64_t instant = wall_clock - (WallClockAt(nearby) - nearby);
    if (WallClockAt(instant) == wall_clock) return instant;
  }
  return std::nullopt;
}

int64_t JavaZone::MendOld(int64_t wall_clock) {
  if (IsUtc(name_)) return wall_clock;
  const seconds offset = Locate(name_).get_info(std::chrono::local_seconds(Near(wall_clock))).first.offset;
  return WallClockAt(wall_clock - offset.count());
}

}  // namespace limno

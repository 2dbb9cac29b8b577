#include "file/orc/java_zone.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include <link.h>

#include "base/try.h"

namespace limno {
namespace {

constexpr int64_t kDay = 86'400;
constexpr int64_t kYear1900 = -2'208'988'800;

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

std::chrono::sys_info PeriodAt(const std::string& name, int64_t instant) {
  try {
    return std::chrono::locate_zone(name)->get_info(
        std::chrono::sys_seconds(std::chrono::seconds(std::min(instant, kFarSeconds))));
  } catch (const std::runtime_error&) {
    throw Unsupported("the time zone \"{}\" is unknown; ORC timestamps need a name such as UTC or Asia/Shanghai", name);
  }
}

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
    const int64_t now = std::time(nullptr);
    offset_ = std::min(PeriodAt(name_, now).offset, PeriodAt(name_, now + (182 * kDay)).offset).count();
    end_ = kYear1900;
    return;
  }
  const std::chrono::sys_info period = PeriodAt(name_, instant);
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

}  // namespace limno

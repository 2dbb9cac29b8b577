#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace limno {

/// The user metadata in which Limno's ORC files name the zone that their legacy instants were passed through.
inline constexpr const char* kLegacyZoneKey = "limno.timestamp-ltz.zone";

bool IsUtc(std::string_view zone);

/// The zone that a JVM started like this process would have.
std::string ProcessZone();

/// A time zone as `java.util.TimeZone` sees it: before 1900 it has the standard offset of today, not local mean time.
/// Times are seconds since 1970. For one thread at a time. Throws if the name is unknown.
class JavaZone {
 public:
  JavaZone() = default;
  explicit JavaZone(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  int64_t WallClockAt(int64_t instant) {
    if (instant < begin_ || instant >= end_) [[unlikely]]
      EnterPeriodOf(instant);
    return instant + offset_;
  }

  /// Nothing if the clocks skipped that time.
  std::optional<int64_t> InstantAt(int64_t wall_clock);

 private:
  void EnterPeriodOf(int64_t instant);

  std::string name_ = "UTC";
  // The last period that was looked up.
  int64_t begin_ = 0;
  int64_t end_ = 0;
  int64_t offset_ = 0;
};

}  // namespace limno

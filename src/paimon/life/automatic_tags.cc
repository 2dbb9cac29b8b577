#include "paimon/life/automatic_tags.h"

#include <algorithm>
#include <chrono>

#include "base/try.h"
#include "model/time_text.h"
#include "paimon/life/tags.h"
#include "paimon/life/time_pattern.h"

namespace limno::paimon {
namespace {

constexpr std::string_view kBatchPrefix = "batch-write-";

auto TimePoint(int64_t millis) { return std::chrono::sys_time(std::chrono::milliseconds(millis)); }

/// The periods that tags are named after, by their starts on a wall clock.
class Periods {
 public:
  static Result<Periods> Of(const LifeOptions& options) {
    Periods periods(options);
    periods.parser_ = LIMNO_TRY(TimePattern::Compile(periods.pattern_));
    return periods;
  }

  std::string NameOf(int64_t start) const {
    const std::string digits = std::format("{:%Y%m%d%H%M}", TimePoint(start));
    std::string name = pattern_;
    for (size_t i = 0, next = 0; i < name.size(); ++i) {
      if (name[i] > '9') name[i] = digits[next++];
    }
    return name;
  }

  /// Empty unless it is the name of an automatic tag.
  std::optional<int64_t> StartOf(std::string_view name) const {
    // A daily table counts the tags that it made while it was hourly.
    const size_t space = name.find(' ');
    const bool ends_in_hour = space != std::string_view::npos && name.size() == space + 3 &&
                              name.find_first_not_of("0123456789", space + 1) == std::string_view::npos;
    if (!pattern_.contains('H') && ends_in_hour) name = name.substr(0, space);
    const std::optional<int64_t> start = parser_.Parse(name);
    return start && NameOf(*start) == name ? start : std::nullopt;
  }

 private:
  explicit Periods(const LifeOptions& options) {
    const bool has_dashes =
        options.tag_spelling == TagSpelling::kWithDashes || options.tag_period == TagPeriod::kTwoHours;
    const bool has_space = has_dashes || options.tag_spelling == TagSpelling::kWithoutDashes;
    pattern_ = has_dashes ? "yyyy-MM-dd" : "yyyyMMdd";
    if (options.tag_period != TagPeriod::kDaily) pattern_ += has_space ? " HH" : "HH";
    if (options.tag_period_millis) pattern_ = "yyyyMMddHHmm";
  }

  std::string pattern_;
  TimePattern parser_;
};

Result<std::optional<int64_t>> TimeOf(const Snapshot& snapshot, const LifeOptions& options) {
  constexpr int64_t kYear9999 = 253'370'764'800'000;
  if (options.tag_creation != TagCreation::kWatermark) {
    return LIMNO_TRY(WallClock(snapshot.time_millis, options.process_zone));
  }
  // The least value stands for no watermark, and the greatest for the end of the input.
  if (!snapshot.watermark || *snapshot.watermark < 0 || *snapshot.watermark > kYear9999) return std::nullopt;
  return LIMNO_TRY(WallClock(*snapshot.watermark, options.watermark_zone));
}

// A period is tagged at the first snapshot after its end and the delay.
Result<bool> MakePeriodTags(const Store& store, const LifeOptions& options) {
  const Periods periods = LIMNO_TRY(Periods::Of(options));
  const int64_t period = options.period_millis();
  std::optional<int64_t> last_start;
  std::string last_name;
  for (const std::string& name : LIMNO_TRY(ListNamed(store.address(), "tag"))) {
    if (const std::optional<int64_t> start = periods.StartOf(name); start > last_start) {
      last_start = start;
      last_name = name;
    }
  }
  const auto is_due = [&](std::optional<int64_t> time) {
    return time && (!last_start || *time - options.tag_delay_millis >= *last_start + (2 * period));
  };
  if (!is_due(LIMNO_TRY(TimeOf(*store.snapshot(), options)))) return false;

  const int64_t tagged = last_start ? LIMNO_TRY(ReadTag(store.address(), last_name)).snapshot.id : 0;
  bool made = false;
  for (const int64_t id : LIMNO_TRY(store.SnapshotIds())) {
    if (id <= tagged) continue;
    const Holder holder = LIMNO_TRY(ReadHolder(store, "snapshot", id));
    const std::optional<int64_t> time = LIMNO_TRY(TimeOf(holder.snapshot(), options));
    if (!time || !is_due(time)) continue;
    last_start =
        options.completes_tags && last_start ? *last_start + period : (FloorDivide(*time, period) - 1) * period;
    made |= LIMNO_TRY(PutTag(store, periods.NameOf(*last_start), holder, options.tag_millis));
  }
  return made;
}

Result<bool> MakeBatchTag(const Store& store, const LifeOptions& options) {
  const Snapshot& latest = *store.snapshot();
  if (latest.commit_identifier != INT64_MAX) return false;
  const int64_t time = LIMNO_TRY(WallClock(latest.time_millis, options.process_zone));
  const std::string name =
      options.batch_tag.empty() ? std::format("{}{:%F}", kBatchPrefix, TimePoint(time)) : options.batch_tag;
  if (const Result<Tag> old = ReadTag(store.address(), name); !IsNotFound(old)) {
    if (LIMNO_TRY(old).snapshot.id >= latest.id) return false;
    LIMNO_TRY(DropTag(store, name));
  }
  return PutTag(store, name, {NumberedPath(store.address(), "snapshot", latest.id), store}, options.tag_millis);
}

}  // namespace

Result<bool> MakeAutomaticTags(const Store& store, const LifeOptions& options) {
  if (store.snapshot() == nullptr || options.tag_creation == TagCreation::kNone) return false;
  return options.tag_creation == TagCreation::kBatch ? MakeBatchTag(store, options) : MakePeriodTags(store, options);
}

Result<std::vector<Tag>> ExpiredTags(const Store& store, const LifeOptions& options) {
  const Periods periods = LIMNO_TRY(Periods::Of(options));
  const auto is_automatic = [&](const Tag& tag) {
    if (options.tag_creation == TagCreation::kBatch) return tag.name.starts_with(kBatchPrefix);
    return options.tag_creation != TagCreation::kNone && periods.StartOf(tag.name);
  };
  std::vector<Tag> tags = LIMNO_TRY(ListTags(store.address()));
  std::ranges::stable_sort(tags, {}, [](const Tag& tag) { return tag.snapshot.id; });
  int64_t surplus = std::ranges::count_if(tags, is_automatic) - options.max_tags.value_or(INT64_MAX);
  std::vector<Tag> expired;
  for (Tag& tag : tags) {
    bool is_over = is_automatic(tag) && surplus-- > 0;
    if (options.tags_expire && tag.created_wall_millis && tag.retained_millis) {
      const int64_t now = LIMNO_TRY(WallClock(store.context().clock().NowMillis()));
      is_over |= now > *tag.created_wall_millis + *tag.retained_millis;
    }
    if (is_over) expired.push_back(std::move(tag));
  }
  return expired;
}

}  // namespace limno::paimon

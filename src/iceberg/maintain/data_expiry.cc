#include "iceberg/maintain/data_expiry.h"

#include <ranges>

#include "base/text.h"
#include "base/try.h"
#include "iceberg/maintain/survey.h"
#include "iceberg/read/changes.h"
#include "iceberg/write/snapshot_builder.h"
#include "model/time_text.h"
#include "model/value_text.h"

namespace limno::iceberg {
namespace {

constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;

std::string Setting(const Store& store, const std::string& key, std::string_view otherwise = "") {
  const auto found = store.metadata().properties.find(key);
  return std::string(found == store.metadata().properties.end() ? otherwise : Trim(found->second));
}

// The first value of the field that stands for a time after the cutoff, or for a day that ends after it.
Result<Value> FirstKeptValue(const Store& store, const Field& field, int64_t cutoff) {
  if (IsTimestamp(field.type)) return (cutoff * (TicksPerSecond(field.type) / 1000)) + 1;
  const int64_t day = FloorDivide(cutoff, kMillisPerDay);
  if (field.type.id == TypeId::kDate) return day;
  if (field.type.id == TypeId::kBigInt) {
    const std::string unit = Lower(Setting(store, "data-expire.datetime-number-format", "timestamp_ms"));
    if (unit == "timestamp_ms" || unit == "timestamp_s")
      return unit == "timestamp_s" ? FloorDivide(cutoff, 1000) : cutoff + 1;
    return Invalid("data-expire.datetime-number-format is neither TIMESTAMP_MS nor TIMESTAMP_S");
  }
  const std::string pattern = Setting(store, "data-expire.datetime-string-pattern", "yyyy-MM-dd");
  if (!IsText(field.type) || (pattern != "yyyy-MM-dd" && pattern != "yyyyMMdd")) {
    return Unsupported(
        "data-expire.field must be a timestamp, a date, a BIGINT, or a string of the pattern yyyy-MM-dd or yyyyMMdd");
  }
  std::string text = FormatValue(day, {.id = TypeId::kDate});
  if (!pattern.contains('-')) std::erase(text, '-');
  return text;
}

Result<int64_t> Cutoff(const Store& store, const Snapshot* head) {
  const int64_t retention =
      LIMNO_TRY(Naming("data-expire.retention-time", ParseDuration(Setting(store, "data-expire.retention-time"))));
  if (retention <= 0) return Invalid("data-expire.retention-time must be above 0");
  const std::string rule = Lower(Setting(store, "data-expire.base-on-rule", "last_commit_time"));
  if (rule == "current_time") return store.context().clock().NowMillis() - retention;
  if (rule != "last_commit_time")
    return Invalid("data-expire.base-on-rule is neither LAST_COMMIT_TIME nor CURRENT_TIME");
  for (const Snapshot* snapshot : store.metadata().Ancestry(head)) {
    if (!snapshot->summary.contains(std::string(kProducerKey))) return snapshot->time_millis - retention;
  }
  return INT64_MIN;
}

// The paths of the files that have expired.
Result<std::set<std::string>> ExpiredFiles(const Store& store, const Snapshot* head) {
  std::set<std::string> expired;
  const Schema& fields = store.metadata().schema().fields;
  const Field& field =
      fields[LIMNO_TRY(Naming("data-expire.field", ResolveColumn(fields, Setting(store, "data-expire.field"))))];
  const std::string level = Lower(Setting(store, "data-expire.level", "partition"));
  if (level != "partition" && level != "file") return Invalid("data-expire.level is neither partition nor file");
  const int64_t cutoff = LIMNO_TRY(Cutoff(store, head));
  if (cutoff < 0) return expired;
  FileFilter old(
      store,
      {.op = Predicate::Op::kLess, .field_id = field.id, .operand = LIMNO_TRY(FirstKeptValue(store, field, cutoff))},
      fields);
  for (const Entry& entry : LIMNO_TRY(LiveFiles::Load(store, head, old)).data) {
    if (LIMNO_TRY(old.MatchFile(entry->file)) == Match::kAll) expired.insert(entry->file.path);
  }
  if (level == "file") return expired;
  const LiveFiles live = LIMNO_TRY(LiveFiles::LoadAll(store, head));
  std::set<std::string> staying;
  for (const Entry& entry : live.data) {
    if (!expired.contains(entry->file.path)) staying.insert(GroupIdOf(entry->file));
  }
  for (const Entry& entry : live.data) {
    if (staying.contains(GroupIdOf(entry->file))) expired.erase(entry->file.path);
  }
  return expired;
}

}  // namespace

Result<int64_t> ExpireData(const Store& store, bool dry_run) {
  int64_t rows = 0;
  if (Lower(Setting(store, "data-expire.enabled")) != "true" || Lower(Setting(store, "gc.enabled")) == "false")
    return rows;
  const auto build = [&](SnapshotBuilder& builder) -> Status {
    const std::set<std::string> expired = LIMNO_TRY(ExpiredFiles(builder.store(), builder.head()));
    Edit edit{.summary = {{std::string(kProducerKey), "DATA_EXPIRATION"}}};
    rows = 0;
    for (const Entry& entry : LIMNO_TRY(builder.Live())->data) {
      if (expired.contains(entry->file.path)) rows += edit.removed.emplace_back(entry)->file.rows;
    }
    return dry_run ? Status{} : builder.Add(std::move(edit));
  };
  NewFiles none(store.context());
  LIMNO_TRY(CommitSnapshots(store, kMainBranch, build, none));
  return rows;
}

}  // namespace limno::iceberg

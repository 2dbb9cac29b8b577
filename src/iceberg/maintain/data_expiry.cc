#include "iceberg/maintain/data_expiry.h"

#include <algorithm>

#include "base/text.h"
#include "iceberg/maintain/survey.h"
#include "iceberg/metadata/metrics.h"
#include "iceberg/metadata/partition.h"
#include "iceberg/read/changes.h"
#include "iceberg/write/snapshot_builder.h"
#include "model/characters.h"
#include "model/time_text.h"
#include "model/value_text.h"

namespace limno::iceberg {
namespace {

constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;

Result<const Field*> TimeField(const Settings& settings, Fields fields) {
  if (settings.expiry_field.empty() || settings.data_age_millis == 0) {
    return Invalid("option data-expire.enabled needs a data-expire.field, and a data-expire.retention-time above 0");
  }
  const Field& field =
      fields[LIMNO_TRY(Naming("option data-expire.field", ResolveColumn(fields, Trim(settings.expiry_field))))];
  const bool is_day =
      IsText(field.type) && (settings.expiry_pattern == "yyyy-MM-dd" || settings.expiry_pattern == "yyyyMMdd");
  if (is_day || IsTimestamp(field.type) || field.type.id == TypeId::kDate || field.type.id == TypeId::kBigInt)
    return &field;
  return Unsupported(
      "option data-expire.field must be a timestamp, a date, a BIGINT, or a string of the pattern yyyy-MM-dd or "
      "yyyyMMdd");
}

// The first value of the field that stands for a time after the cutoff, or for a day that ends after it.
Value FirstKeptValue(const Settings& settings, const DataType& type, int64_t cutoff) {
  if (IsTimestamp(type)) return (cutoff * (TicksPerSecond(type) / 1000)) + 1;
  if (type.id == TypeId::kBigInt) return settings.expiry_in_seconds ? cutoff / 1000 : cutoff + 1;
  const int64_t day = cutoff / kMillisPerDay;
  if (type.id == TypeId::kDate) return day;
  std::string text = FormatValue(day, {.id = TypeId::kDate});
  if (!settings.expiry_pattern.contains('-')) std::erase(text, '-');
  return text;
}

// Negative if no writer's commit is known. Upkeep is not one: it would age the rows of an idle table.
int64_t Cutoff(const Store& store, const Snapshot* head) {
  const Settings& settings = store.settings();
  if (settings.expires_by_clock) return store.context().clock().NowMillis() - settings.data_age_millis;
  for (const Snapshot* snapshot : store.metadata().Ancestry(head)) {
    if (snapshot->operation() == "replace" || snapshot->summary.contains(std::string(kProducerKey))) continue;
    return std::max<int64_t>(snapshot->time_millis, 0) - settings.data_age_millis;
  }
  return -1;
}

// Strings of another pattern do not sort as their days do, and would expire at the wrong time.
Status CheckSpelling(const Store& store, const ContentFile& file, const Field& field) {
  const ColumnStats stats = StatsOf(file, field);
  std::vector<Value> samples{stats.min, stats.max};
  const std::vector<PartitionField>& partition = store.metadata().FindSpec(file.spec_id)->fields;
  for (size_t i = 0; i < partition.size(); ++i) {
    if (partition[i].source_id == field.id && partition[i].transform.kind == Transform::Kind::kIdentity)
      samples.push_back(file.partition[i]);
  }
  const std::string& pattern = store.settings().expiry_pattern;
  const auto fits = [](char given, char wanted) { return wanted == '-' ? given == '-' : IsDigit(given); };
  for (const Value& sample : samples) {
    const auto* text = std::get_if<std::string>(&sample);
    if (text == nullptr || std::ranges::equal(*text, pattern, fits)) continue;
    return Invalid(
        "column \"{}\" has \"{}\", which is not of the data-expire.datetime-string-pattern {}; no rows were expired",
        field.name, Excerpt(*text), pattern);
  }
  return {};
}

// The paths of the files whose rows are all too old.
Result<std::set<std::string>> OldFiles(const Store& store, const Snapshot* head) {
  std::set<std::string> paths;
  if (!store.settings().expires_data) return paths;
  const Schema& fields = store.metadata().schema().fields;
  const Field& field = *LIMNO_TRY(TimeField(store.settings(), fields));
  const int64_t cutoff = Cutoff(store, head);
  if (cutoff < 0) return paths;
  FileFilter old(store,
                 {.op = Predicate::Op::kLess,
                  .field_id = field.id,
                  .operand = FirstKeptValue(store.settings(), field.type, cutoff)},
                 fields);
  for (const Entry& entry : LIMNO_TRY(LiveFiles::Load(store, head, old)).data) {
    if (LIMNO_TRY(old.MatchFile(entry->file)) != Match::kAll) continue;
    LIMNO_TRY(CheckSpelling(store, entry->file, field));
    paths.insert(entry->file.path);
  }
  return paths;
}

Result<Entries> ExpiredFiles(SnapshotBuilder& builder, CleanResult& result) {
  const TableMetadata& metadata = builder.store().metadata();
  const std::set<std::string> old = LIMNO_TRY(OldFiles(builder.store(), builder.head()));
  const LiveFiles& live = *LIMNO_TRY(builder.Live());
  std::set<std::string> staying;
  for (const Entry& entry : live.data) {
    if (!old.contains(entry->file.path)) staying.insert(GroupIdOf(entry->file));
  }
  Entries expired;
  std::set<std::string> emptied;
  result.rows = 0;
  for (const Entry& entry : live.data) {
    const ContentFile& file = entry->file;
    const bool whole = !staying.contains(GroupIdOf(file));
    if (!old.contains(file.path) || !(whole || builder.store().settings().expires_single_files)) continue;
    result.rows += expired.emplace_back(entry)->file.rows;
    const PartitionSpec& spec = *metadata.FindSpec(file.spec_id);
    if (whole && !spec.unpartitioned())
      emptied.insert(PartitionPath(spec, LIMNO_TRY(PartitionFields(metadata, spec)), file.partition));
  }
  result.partitions.assign_range(emptied);
  return expired;
}

}  // namespace

Status CheckDataExpiry(const Settings& settings, Fields fields) {
  if (settings.expires_data) LIMNO_TRY(TimeField(settings, fields));
  return {};
}

Status ExpireData(const Store& store, bool dry_run, CleanResult& result) {
  if (!store.settings().expires_data || !store.settings().may_remove_files) return {};
  const auto build = [&](SnapshotBuilder& builder) -> Status {
    LIMNO_TRY(builder.store().CheckChangeable());
    Edit edit{.removed = LIMNO_TRY(ExpiredFiles(builder, result)),
              .summary = {{std::string(kProducerKey), "DATA_EXPIRATION"}}};
    return dry_run ? Status{} : builder.Add(std::move(edit));
  };
  NewFiles none(store.context());
  LIMNO_TRY(CommitSnapshots(store, store.branch(), build, none));
  return {};
}

}  // namespace limno::iceberg

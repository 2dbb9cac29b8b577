#include "paimon/metadata/stats.h"

#include <algorithm>

#include "base/try.h"
#include "model/domain.h"
#include "model/time_text.h"
#include "paimon/metadata/binary_row.h"

namespace limno::paimon {
namespace {

// Java takes these from ORC's statistics, which are in milliseconds and pass through the writer's time zone.
void WidenOrcTimestamps(ColumnStats& stats, const DataType& type) {
  const int64_t day = TicksPerSecond(type) * kSecondsPerDay;
  if (auto* min = std::get_if<int64_t>(&stats.min)) *min = std::max(*min, INT64_MIN + day) - day;
  if (auto* max = std::get_if<int64_t>(&stats.max)) *max = std::min(*max, INT64_MAX - day) + day;
}

ColumnStats StoredStatsOf(const DataFile& file, const TableSchema& written, const Field& field) {
  if (FindField(written.key, field.id) != nullptr) {
    return DecodeStats(file.key_stats, PositionOf(written.key, field.id), field.type);
  }
  if (!file.stats_columns) return DecodeStats(file.value_stats, PositionOf(written.fields, field.id), field.type);
  const auto found = std::ranges::find(*file.stats_columns, field.name);
  return DecodeStats(file.value_stats, found - file.stats_columns->begin(), field.type);
}

}  // namespace

Result<StoredStats> EncodeStats(Fields fields, std::span<const ColumnStats> stats, const Context& context) {
  std::vector<Value> mins;
  std::vector<Value> maxes;
  std::vector<std::optional<int64_t>> null_counts;
  for (const ColumnStats& column : stats) {
    mins.push_back(column.min);
    maxes.push_back(column.max);
    null_counts.push_back(column.null_count);
  }
  return StoredStats{LIMNO_TRY(EncodeRow(fields, mins, context)), LIMNO_TRY(EncodeRow(fields, maxes, context)),
                     std::move(null_counts)};
}

ColumnStats DecodeStats(const StoredStats& stats, size_t position, const DataType& type) {
  const auto bound = [&](const std::string& row) {
    Result<Value> value = DecodeField(row, position, type);
    return value.ok() ? *std::move(value) : Value{};
  };
  const bool counted = stats.null_counts && position < stats.null_counts->size();
  return {bound(stats.min), bound(stats.max), counted ? (*stats.null_counts)[position] : std::nullopt};
}

bool SameOrder(const DataType& from, const DataType& to) {
  return SameValues(from, to) || (IsInteger(from) && IsInteger(to) && from.id <= to.id);
}

Result<Match> MatchFile(const Store& store, const Predicate& filter, const DataFile& file,
                        std::span<const Value> partition) {
  if (filter.KeepsAll()) return Match::kAll;
  const TableSchema& schema = store.schema();
  const std::shared_ptr<const TableSchema> written = LIMNO_TRY(store.SchemaAt(file.schema_id));
  return MatchStats(filter, file.rows, [&](int32_t id) -> ColumnStats {
    if (FindField(schema.partition, id) != nullptr) {
      const Value& value = partition[PositionOf(schema.partition, id)];
      return {value, value, IsNull(value) ? file.rows : 0};
    }
    const Field* wanted = FindField(schema.fields, id);
    if (wanted == nullptr) return {};
    const Field* stored = FindField(written->fields, id);
    if (stored == nullptr) return {.null_count = file.rows};
    if (!SameOrder(stored->type, wanted->type)) return {};
    ColumnStats stats = StoredStatsOf(file, *written, *stored);
    if (IsTimestamp(stored->type) && file.name.ends_with(".orc")) WidenOrcTimestamps(stats, stored->type);
    return stats;
  });
}

}  // namespace limno::paimon

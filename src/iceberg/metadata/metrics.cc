#include "iceberg/metadata/metrics.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/domain.h"
#include "model/number_bytes.h"
#include "model/time_text.h"

namespace limno::iceberg {
namespace {

using enum TypeId;

bool IsNan(const Value& value) { return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value)); }

template <typename T>
T Load(std::string_view bytes) {
  T number;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

Value Decoded(const std::optional<std::string>& bound, const DataType& type) {
  return bound ? DecodeBound(*bound, type) : Value();
}

std::optional<std::string> Encoded(const Value& bound, const DataType& type) {
  if (IsNull(bound) || IsNan(bound)) return std::nullopt;
  return EncodeBound(bound, type);
}

ColumnMetrics MetricsOfLeaf(const LeafStats& leaf, int64_t rows, const Field& field, size_t length) {
  ColumnMetrics metrics{.id = field.id, .bytes = leaf.bytes, .values = rows, .nulls = leaf.values.null_count};
  if (IsReal(field.type)) metrics.nans = leaf.values.nan_count;
  if (length == 0) return metrics;
  const bool cut = IsText(field.type) || field.type.id == kVarBinary;
  const ColumnStats stats = cut ? TruncateBounds(leaf.values, field.type, length) : leaf.values;
  // Iceberg keeps the lower bound even where no short upper one exists.
  const Value lower = cut ? TruncateBounds({leaf.values.min, std::string()}, field.type, length).min : stats.min;
  metrics.lower = Encoded(lower, field.type);
  metrics.upper = Encoded(stats.max, field.type);
  return metrics;
}

}  // namespace

std::string EncodeBound(const Value& value, const DataType& type) {
  if (const auto* bytes = std::get_if<std::string>(&value)) return *bytes;
  if (const auto* unscaled = std::get_if<Int128>(&value)) return std::string(DecimalBytes(*unscaled).view());
  if (const auto* real = std::get_if<double>(&value)) {
    return type.id == kFloat ? std::string(BytesIn(static_cast<float>(*real))) : std::string(BytesIn(*real));
  }
  const size_t width = type.id == kBoolean ? 1 : (type.id <= kInt || type.id == kDate ? 4 : 8);
  return std::string(BytesIn(std::get<int64_t>(value)).substr(0, width));
}

Value DecodeBound(std::string_view bytes, const DataType& type) {
  if (IsNested(type)) return {};
  if (IsVariableWidth(type)) return std::string(bytes);
  if (type.id == kDecimal) return DecimalBytes::Decode(bytes);
  if (type.id == kBoolean) return bytes.size() == 1 ? Value(int64_t{bytes[0] != 0}) : Value();
  // A date of 8 bytes is the bound of the timestamp that it became.
  if (bytes.size() == 8 && type.id != kDate) return IsReal(type) ? Value(Load<double>(bytes)) : Load<int64_t>(bytes);
  if (bytes.size() != 4 || type.id == kTime) return {};
  if (IsReal(type)) return double{Load<float>(bytes)};
  int64_t count = Load<int32_t>(bytes);
  if (IsTimestamp(type) && __builtin_mul_overflow(count, kSecondsPerDay * TicksPerSecond(type), &count)) return {};
  return count;
}

std::vector<ColumnMetrics> MetricsOf(const WrittenFile& written, int64_t rows, Fields fields,
                                     const std::map<int32_t, MetricsMode>& modes) {
  std::vector<ColumnMetrics> all;
  for (const Field& field : fields) {
    if (field.type.id == kRow) all.append_range(MetricsOf(written, rows, field.type.children, modes));
    const auto mode = modes.find(field.id);
    const auto leaf = written.leaves.find(field.id);
    if (mode == modes.end() || !mode->second.counts || leaf == written.leaves.end()) continue;
    all.push_back(MetricsOfLeaf(leaf->second, rows, field, mode->second.length));
  }
  std::ranges::sort(all, {}, &ColumnMetrics::id);
  return all;
}

const ColumnMetrics* ContentFile::MetricsOf(int32_t id) const {
  const auto found = std::ranges::lower_bound(metrics, id, {}, &ColumnMetrics::id);
  return found == metrics.end() || found->id != id ? nullptr : &*found;
}

ColumnStats StatsOf(const ContentFile& file, const Field& field) {
  const ColumnMetrics* metrics = file.MetricsOf(field.id);
  if (metrics == nullptr || IsNested(field.type)) return {};
  // Some writers do not count a field where the row around it is null.
  const bool counted_all = metrics->values.value_or(file.rows) == file.rows;
  return {Decoded(metrics->lower, field.type), Decoded(metrics->upper, field.type),
          counted_all ? metrics->nulls : std::nullopt, metrics->nans};
}

std::optional<std::vector<PartitionSummary>> SummarizePartitions(std::span<const Entry> entries,
                                                                 Fields partition_fields) {
  std::vector<PartitionSummary> summaries;
  for (size_t i = 0; i < partition_fields.size(); ++i) {
    const DataType& type = partition_fields[i].type;
    PartitionSummary summary{.has_null = false, .has_nan = false};
    Value min;
    Value max;
    for (const Entry& entry : entries) {
      const Value& value = entry->file.partition[i];
      if (IsNull(value)) {
        summary.has_null = true;
      } else if (IsNan(value)) {
        summary.has_nan = true;
      } else {
        if (IsNull(min) || Compare(value, min) < 0) min = value;
        if (Compare(value, max) > 0) max = value;
      }
    }
    // Java orders UUIDs as signed numbers and others as bytes, and a summary without bounds claims that all are null.
    if (type.id == kUuid && min != max) return std::nullopt;
    summary.lower = Encoded(min, type);
    summary.upper = Encoded(max, type);
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

bool MayMatch(const Predicate& filter, Fields partition_fields, const ManifestFile& manifest) {
  if (!manifest.partitions || manifest.partitions->size() != partition_fields.size()) return !filter.KeepsNone();
  // Summaries have no counts, so any number of rows will do.
  constexpr int64_t kRows = 1;
  const auto stats_of = [&](int32_t id) {
    const size_t position = PositionOf(partition_fields, id);
    const DataType& type = partition_fields[position].type;
    const PartitionSummary& summary = (*manifest.partitions)[position];
    ColumnStats stats;
    if (type.id != kUuid || summary.lower == summary.upper) {
      stats = {Decoded(summary.lower, type), Decoded(summary.upper, type)};
    }
    if (!IsReal(type) || summary.has_nan == false) stats.nan_count = 0;
    if (!summary.has_null) {
      stats.null_count = 0;
    } else if (!summary.lower && !summary.upper && stats.nan_count == 0) {
      stats.null_count = kRows;
    }
    return stats;
  };
  return MatchStats(filter, kRows, stats_of) != Match::kNone;
}

}  // namespace limno::iceberg

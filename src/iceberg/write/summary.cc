#include "iceberg/write/summary.h"

#include <array>
#include <format>

#include "base/text.h"

namespace limno::iceberg {
namespace {

struct Measure {
  std::string_view name;
  /// How the key of what was removed starts.
  std::string_view removed;
  bool has_total;
  int64_t (*of)(const ContentFile&);
};

constexpr auto kMeasures = std::to_array<Measure>({
    {"data-files", "deleted", true, [](const ContentFile& f) -> int64_t { return f.content == Content::kData; }},
    {"records", "deleted", true, [](const ContentFile& f) { return f.content == Content::kData ? f.rows : 0; }},
    {"files-size", "removed", true, [](const ContentFile& f) { return f.content_bytes.value_or(f.bytes); }},
    {"delete-files", "removed", true, [](const ContentFile& f) -> int64_t { return f.content != Content::kData; }},
    {"position-deletes", "removed", true,
     [](const ContentFile& f) { return f.content == Content::kPositionDeletes ? f.rows : 0; }},
    {"equality-deletes", "removed", true,
     [](const ContentFile& f) { return f.content == Content::kEqualityDeletes ? f.rows : 0; }},
    {"dvs", "removed", false, [](const ContentFile& f) -> int64_t { return f.is_vector(); }},
    {"position-delete-files", "removed", false,
     [](const ContentFile& f) -> int64_t { return f.content == Content::kPositionDeletes && !f.is_vector(); }},
    {"equality-delete-files", "removed", false,
     [](const ContentFile& f) -> int64_t { return f.content == Content::kEqualityDeletes; }},
});

}  // namespace

std::optional<int64_t> SummaryCount(const Snapshot& snapshot, const std::string& key) {
  const auto found = snapshot.summary.find(key);
  const Result<int64_t> count = ParseInteger(found == snapshot.summary.end() ? "" : found->second);
  return count.ok() ? std::optional(*count) : std::nullopt;
}

Properties Summarize(const Entries& added, const Entries& removed, const Snapshot* parent) {
  Properties summary{{"engine-name", "limno"}};
  for (const Measure& measure : kMeasures) {
    const auto record = [&](std::string_view verb, const Entries& entries) {
      int64_t sum = 0;
      for (const Entry& entry : entries) sum += measure.of(entry->file);
      if (sum > 0) summary[std::format("{}-{}", verb, measure.name)] = std::to_string(sum);
      return sum;
    };
    const int64_t growth = record("added", added) - record(measure.removed, removed);
    const std::string key = std::format("total-{}", measure.name);
    const std::optional<int64_t> before = parent == nullptr ? 0 : SummaryCount(*parent, key);
    if (measure.has_total && before && *before + growth >= 0) summary[key] = std::to_string(*before + growth);
  }
  return summary;
}

}  // namespace limno::iceberg

#include "merge/groups.h"

#include <algorithm>

#include "merge/fold.h"
#include "merge/sort.h"
#include "merge/versions.h"

namespace limno {
namespace {

// One group for each key, with its rows in the order given.
Groups GroupByKey(std::span<const Versions* const> sources, std::span<const RowRef> rows) {
  const std::unique_ptr<uint32_t[]> order = OrderByKey(sources, rows);
  Groups groups{std::vector<RowRef>(rows.size()), std::vector<uint32_t>(rows.size() + 1)};
  size_t count = 0;
  for (uint32_t i = 0; i < rows.size(); ++i) {
    groups.rows[i] = rows[order[i] & ~kRepeatedKey];
    groups.starts[count] = i;
    count += static_cast<size_t>(order[i] < kRepeatedKey);
  }
  groups.starts[count] = rows.size();
  groups.starts.resize(count + 1);
  groups.folded.resize(count);
  return groups;
}

void DropSuperseded(Groups& groups, std::span<const uint8_t> settled) {
  uint32_t kept = 0;
  for (size_t group = 0; group < groups.size(); ++group) {
    const uint32_t begin = std::exchange(groups.starts[group], kept);
    const uint32_t end = groups.starts[group + 1];
    uint32_t newest = end - 1;
    while (newest > begin && settled[groups.rows[newest].source] == 0) --newest;
    for (uint32_t i = begin; i < end; ++i) {
      if (i == newest || settled[groups.rows[i].source] == 0) groups.rows[kept++] = groups.rows[i];
    }
  }
  groups.starts.back() = kept;
  groups.rows.resize(kept);
}

void SortOldestFirst(std::span<RowRef> rows, std::span<const Versions* const> sources) {
  const auto older = [&](RowRef a, RowRef b) { return Outranks(sources, b, a); };
  // A stable sort allocates, which would cost most keys more than sorting them.
  if (rows.size() > 32) {
    std::ranges::stable_sort(rows, older);
    return;
  }
  for (size_t i = 1; i < rows.size(); ++i) {
    for (size_t k = i; k > 0 && older(rows[k], rows[k - 1]); --k) std::swap(rows[k], rows[k - 1]);
  }
}

void SplitUnfolded(Groups& groups) {
  const std::vector<uint32_t> starts = std::exchange(groups.starts, {});
  const std::vector<uint8_t> folded = std::exchange(groups.folded, {});
  for (size_t group = 0; group < folded.size(); ++group) {
    const uint32_t end = folded[group] != 0 ? starts[group] + 1 : starts[group + 1];
    for (uint32_t start = starts[group]; start < end; ++start) {
      groups.starts.push_back(start);
      groups.folded.push_back(folded[group]);
    }
  }
  groups.starts.push_back(starts.back());
}

}  // namespace

void Groups::Keep(std::span<const uint32_t> kept) {
  if (kept.size() == size()) return;
  uint32_t end = 0;
  for (size_t i = 0; i < kept.size(); ++i) {
    const uint32_t start = end;
    for (uint32_t row = starts[kept[i]]; row < starts[kept[i] + 1]; ++row) rows[end++] = rows[row];
    starts[i] = start;
    folded[i] = folded[kept[i]];
  }
  starts[kept.size()] = end;
  rows.resize(end);
  starts.resize(kept.size() + 1);
  folded.resize(kept.size());
}

Groups GroupRows(const MergeRule& rule, std::span<const Versions* const> sources, std::span<const RowRef> rows,
                 std::span<const uint8_t> settled) {
  if (rows.empty()) return {.starts = {0}};
  Groups groups = GroupByKey(sources, rows);
  const uint32_t fewest = rule.fold->fewest_rows;
  for (size_t i = 0; i < groups.size(); ++i) groups.folded[i] = groups.starts[i + 1] - groups.starts[i] >= fewest;
  if (rule.fold->engine != Fold::Engine::kFirstRow && std::ranges::count(settled, 1) > 1) {
    DropSuperseded(groups, settled);
  }
  for (size_t i = 0; !sources[0]->ranks.empty() && i < groups.size(); ++i) {
    SortOldestFirst(std::span(groups.rows).subspan(groups.starts[i], groups.starts[i + 1] - groups.starts[i]), sources);
  }
  if (rule.fold->keeps_versions()) SplitUnfolded(groups);
  return groups;
}

}  // namespace limno

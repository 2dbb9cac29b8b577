#include "merge/newest.h"

#include <algorithm>

#include "merge/sort.h"
#include "merge/versions.h"

namespace limno {
namespace {

Result<Column> Normalize(Fields wanted, Direction direction, Fields fields, const Batch& batch,
                         const Context& context) {
  std::vector<Column> columns;
  for (const Field& field : wanted) columns.push_back(batch.columns[PositionOf(fields, field.id)]);
  return NormalizeKeys(wanted, columns, direction, context);
}

Result<Column> RankAddsHigher(const arrow::ArrayData& kinds, const Context& context) {
  const std::shared_ptr<arrow::Buffer> ranks = LIMNO_TRY(Allocate<uint64_t>(kinds.length, context));
  std::ranges::transform(std::span(kinds.GetValues<int8_t>(1), kinds.length), ranks->mutable_data_as<uint64_t>(),
                         [](int8_t kind) { return IsRetraction(kind) ? 0 : 1; });
  return arrow::ArrayData::Make(arrow::uint64(), kinds.length, {nullptr, ranks}, 0);
}

}  // namespace

Schema MergeRule::Inputs() const {
  Schema inputs = UnionOf(key, version);
  if (sequence) inputs.push_back(*sequence);
  if (kind) inputs.push_back(*kind);
  return inputs;
}

Result<Versions> VersionsOf(const MergeRule& rule, Fields fields, const Batch& batch, const Context& context) {
  Versions versions{LIMNO_TRY(Normalize(rule.key, Direction::kAscending, fields, batch, context))};
  if (!rule.version.empty()) {
    versions.ranks.push_back(LIMNO_TRY(Normalize(rule.version, rule.version_direction, fields, batch, context)));
  }
  if (rule.sequence) {
    versions.ranks.push_back(LIMNO_TRY(Normalize({&*rule.sequence, 1}, Direction::kAscending, fields, batch, context)));
  }
  if (rule.sequence && rule.kind) {
    versions.ranks.push_back(LIMNO_TRY(RankAddsHigher(*batch.columns[PositionOf(fields, rule.kind->id)], context)));
  }
  return versions;
}

std::unique_ptr<uint32_t[]> OrderByKey(std::span<const Versions* const> sources, std::span<const RowRef> rows) {
  auto order = std::make_unique_for_overwrite<uint32_t[]>(rows.size());
  VisitKeys(*sources[0]->key, [&]<typename View>(View first) {
    std::vector<View> views;
    views.reserve(sources.size());
    for (const Versions* source : sources) views.emplace_back(*source->key);
    const auto keys = std::make_unique_for_overwrite<decltype(first[0])[]>(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) keys[i] = views[rows[i].source][rows[i].row];
    SortKeys(std::span(keys.get(), rows.size()), std::span(order.get(), rows.size()));
  });
  return order;
}

bool Outranks(std::span<const Versions* const> sources, RowRef a, RowRef b) {
  for (size_t i = 0; i < sources[0]->ranks.size(); ++i) {
    const auto order = CompareKeys(*sources[a.source]->ranks[i], a.row, *sources[b.source]->ranks[i], b.row);
    if (order != 0) return order > 0;
  }
  return false;
}

std::vector<RowRef> SelectNewest(const MergeRule& rule, std::span<const Versions* const> sources,
                                 std::span<const RowRef> rows) {
  if (rows.empty()) return {};
  const std::unique_ptr<uint32_t[]> order = OrderByKey(sources, rows);
  std::vector<RowRef> newest(rows.size());
  const bool distinct = rule.distinct;
  const bool ranked = !sources[0]->ranks.empty();
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const RowRef row = rows[order[i] & ~kRepeatedKey];
    const bool repeated = distinct && order[i] >= kRepeatedKey;
    if (ranked && repeated && Outranks(sources, newest[count - 1], row)) continue;
    count += static_cast<size_t>(!repeated);
    newest[count - 1] = row;
  }
  newest.resize(count);
  return newest;
}

}  // namespace limno

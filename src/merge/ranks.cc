#include "merge/ranks.h"

#include <algorithm>

#include "merge/keys.h"
#include "merge/sort.h"
#include "model/nested.h"

namespace limno {
namespace {

using Numbers = std::vector<uint32_t>;

template <typename KeyAt>
Numbers RankKeys(size_t count, KeyAt key_at) {
  if (count == 0) return {};
  std::vector<decltype(key_at(0))> keys(count);
  for (size_t i = 0; i < count; ++i) keys[i] = key_at(i);
  Numbers order(count);
  SortKeys(keys, order);
  Numbers ranks(count);
  for (uint32_t rank = 0; const uint32_t position : order) {
    rank += static_cast<uint32_t>(position < kRepeatedKey);
    ranks[position & ~kRepeatedKey] = rank;
  }
  return ranks;
}

Result<Numbers> RankLists(const Column& column, const DataType& type, const Context& context) {
  const Lists lists = LIMNO_TRY(Flatten(column, context));
  const bool is_map = type.id != TypeId::kArray;
  Numbers elements = is_map ? LIMNO_TRY(RanksBy(FieldNames(type.children), *lists.elements, type.children, context))
                            : LIMNO_TRY(Ranks(lists.elements, type.children[0].type, context));
  const auto* offsets = lists.offsets->data_as<int32_t>();
  return RankKeys(column->length, [&](size_t row) {
    const std::span<uint32_t> list = std::span(elements).subspan(offsets[row], offsets[row + 1] - offsets[row]);
    if (is_map) std::ranges::sort(list);
    return std::string_view(reinterpret_cast<const char*>(list.data()), list.size_bytes());
  });
}

// What nulls get is left open.
Result<Numbers> RankValues(const Column& column, const DataType& type, const Context& context) {
  if (column->type->id() == arrow::Type::STRUCT) {
    return RanksBy(FieldNames(type.children), *column, type.children, context);
  }
  if (IsNested(type)) return RankLists(column, type, context);
  Field field{.type = type};
  field.type.nullable = false;
  const Column keys = LIMNO_TRY(NormalizeKeys({&field, 1}, {&column, 1}, Direction::kAscending, context));
  return VisitKeys(*keys, [&](auto view) { return RankKeys(keys->length, [view](size_t row) { return view[row]; }); });
}

}  // namespace

Result<Numbers> Ranks(const Column& column, const DataType& type, const Context& context) {
  if (column->length == 0) return Numbers{};
  Numbers ranks = LIMNO_TRY(RankValues(column, type, context));
  const Validity valid(*column);
  for (int64_t row = 0; row < column->length; ++row) ranks[row] = valid[row] ? ranks[row] : 0;
  return ranks;
}

Result<Numbers> RanksBy(std::span<const std::string> names, const arrow::ArrayData& rows, Fields fields,
                        const Context& context) {
  Numbers ranks(rows.length, 1);
  for (const std::string& name : names) {
    const Field* field = FindField(fields, name);
    const Numbers next = LIMNO_TRY(Ranks(FieldOf(rows, field - fields.data()), field->type, context));
    ranks = RankKeys(rows.length, [&](size_t row) { return (uint64_t{ranks[row]} << 32) | next[row]; });
  }
  return ranks;
}

}  // namespace limno

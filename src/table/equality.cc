#include "table/equality.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <arrow/util/bit_util.h>

#include "merge/keys.h"
#include "model/nested.h"

namespace limno {
namespace {

template <typename T>
bool Same(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
  } else {
    return a == b;
  }
}

template <typename Test>
void MarkUnless(std::span<const RowPair> pairs, std::vector<uint8_t>& differs, Test same) {
  uint8_t* out = differs.data();
  for (const RowPair pair : pairs) out[pair.question] |= static_cast<uint8_t>(!same(pair.left, pair.right));
}

// Leaves the pairs that have two values.
void SettleNulls(const arrow::ArrayData& left, const arrow::ArrayData& right, std::vector<RowPair>& pairs,
                 std::vector<uint8_t>& differs) {
  const Validity a(left);
  const Validity b(right);
  if (a.all() && b.all()) return;
  MarkUnless(pairs, differs, [&](uint32_t i, uint32_t k) { return a[i] == b[k]; });
  std::erase_if(pairs, [&](RowPair pair) { return !a[pair.left] || !b[pair.right]; });
}

// Pairs up the elements of lists that are equally long.
std::vector<RowPair> PairElements(const arrow::ArrayData& left, const arrow::ArrayData& right,
                                  std::span<const RowPair> pairs, std::vector<uint8_t>& differs) {
  const auto* a = left.GetValues<uint32_t>(1);
  const auto* b = right.GetValues<uint32_t>(1);
  MarkUnless(pairs, differs, [&](uint32_t i, uint32_t k) { return a[i + 1] - a[i] == b[k + 1] - b[k]; });
  std::vector<RowPair> elements;
  for (const auto [i, k, question] : pairs) {
    const uint32_t size = differs[question] != 0 ? 0 : a[i + 1] - a[i];
    for (uint32_t n = 0; n < size; ++n) elements.push_back({a[i] + n, b[k] + n, question});
  }
  return elements;
}

// Puts one side of each map's pairs of entries in the order of its keys.
Status SortEntries(const Field& key, const arrow::ArrayData& maps, uint32_t RowPair::* side,
                   std::vector<RowPair>& entries, const Context& context) {
  const Column keys = FieldOf(*maps.child_data[0], 0);
  const Column normalized = LIMNO_TRY(NormalizeKeys({&key, 1}, {&keys, 1}, Direction::kAscending, context));
  std::vector<uint32_t> order(keys->length);
  for (uint32_t i = 0; i < order.size(); ++i) order[i] = i;
  const auto* offsets = maps.GetValues<int32_t>(1);
  VisitKeys(*normalized, [&](auto view) {
    for (int64_t row = 0; row < maps.length; ++row) {
      std::ranges::sort(order.begin() + offsets[row], order.begin() + offsets[row + 1], {},
                        [view](uint32_t entry) { return view[entry]; });
    }
  });
  for (RowPair& entry : entries) entry.*side = order[entry.*side];
  return {};
}

Status MarkFields(const DataType& type, const arrow::ArrayData& left, const arrow::ArrayData& right,
                  const std::vector<RowPair>& pairs, std::vector<uint8_t>& differs, const Context& context) {
  for (size_t i = 0; i < type.children.size(); ++i) {
    LIMNO_TRY(MarkDifferences(type.children[i].type, FieldOf(left, i), FieldOf(right, i), pairs, differs, context));
  }
  return {};
}

}  // namespace

Status MarkDifferences(const DataType& type, const Column& left, const Column& right, std::vector<RowPair> pairs,
                       std::vector<uint8_t>& differs, const Context& context) {
  SettleNulls(*left, *right, pairs, differs);
  if (pairs.empty()) return {};
  switch (left->type->id()) {
    case arrow::Type::STRUCT:
      return MarkFields(type, *left, *right, pairs, differs, context);
    case arrow::Type::LIST:
      return MarkDifferences(type.children[0].type, left->child_data[0], right->child_data[0],
                             PairElements(*left, *right, pairs, differs), differs, context);
    case arrow::Type::MAP: {
      std::vector<RowPair> entries = PairElements(*left, *right, pairs, differs);
      if (!entries.empty() && !IsNested(type.children[0].type)) {
        LIMNO_TRY(SortEntries(type.children[0], *left, &RowPair::left, entries, context));
        LIMNO_TRY(SortEntries(type.children[0], *right, &RowPair::right, entries, context));
      }
      return MarkFields(type, *left->child_data[0], *right->child_data[0], entries, differs, context);
    }
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      MarkUnless(pairs, differs,
                 [a = Strings(*left), b = Strings(*right)](uint32_t i, uint32_t k) { return a[i] == b[k]; });
      return {};
    case arrow::Type::BOOL:
      MarkUnless(pairs, differs, [&](uint32_t i, uint32_t k) {
        return arrow::bit_util::GetBit(left->buffers[1]->data(), left->offset + i) ==
               arrow::bit_util::GetBit(right->buffers[1]->data(), right->offset + k);
      });
      return {};
    default:
      VisitNumbers(*left, [&]<typename T>(const T* a) {
        const T* b = right->GetValues<T>(1);
        MarkUnless(pairs, differs, [a, b](uint32_t i, uint32_t k) { return Same<Widened<T>>(a[i], b[k]); });
      });
      return {};
  }
}

}  // namespace limno

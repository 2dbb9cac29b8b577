#include <algorithm>
#include <map>

#include "index/column_index.h"
#include "index/container.h"
#include "model/value_set.h"

namespace limno {
namespace {

using Op = Predicate::Op;
// Nothing stands for all rows.
using Rows = std::optional<RowSet>;

// In the order of `IndexKind`.
constexpr std::array kOpeners{OpenBloomFilter, OpenBitmap, OpenBitSlices, OpenRangeBitmap};

// The rows whose keys pass a comparison or an IN, before its negation.
Rows Passing(const Predicate& leaf, const KeyType& type, ColumnIndex& index) {
  if (leaf.op == Op::kIn) {
    std::vector<Value> keys;
    for (const Value& value : leaf.set->values()) {
      if (value == Value(0.0)) keys.push_back(type.KeyOf(-0.0));
      keys.push_back(type.KeyOf(value));
    }
    SortDistinct(keys);
    return index.AnyOf(keys);
  }
  // The rows that share a coarse key with the bound may be on either side of it, so they stay in the answer.
  const bool or_equal = type.coarse ? !leaf.negated : leaf.op == Op::kLessOrEqual;
  const bool zero = leaf.operand == Value(0.0);
  return index.Below(type.KeyOf(zero ? Value(or_equal ? 0.0 : -0.0) : leaf.operand), or_equal);
}

Rows Answer(const Predicate& leaf, const KeyType& type, ColumnIndex& index, int64_t rows) {
  if (leaf.op == Op::kIsNull) {
    Rows present = index.NotNull();
    return present && !leaf.negated ? RowsBelow(rows) - *present : present;
  }
  const auto* decimal = std::get_if<Int128>(&leaf.operand);
  const bool beyond_keys = decimal != nullptr && *decimal != static_cast<int64_t>(*decimal);
  const bool undecided = leaf.op == Op::kIn && leaf.negated && (type.coarse || !index.exact());
  if (leaf.op == Op::kLike || beyond_keys || undecided) return index.NotNull();
  Rows passing = Passing(leaf, type, index);
  return passing && leaf.negated ? *index.NotNull() - *passing : passing;
}

void Narrow(Rows& rows, Rows other) {
  if (rows && other) *rows &= *other;
  if (!rows) rows = std::move(other);
}

class Search {
 public:
  Search(const ByteReader& container, const IndexQuery& query) : stored_(ReadContainer(container)), query_(query) {}

  Rows Find(const Predicate& filter) {
    if (filter.IsLeaf()) return FindLeaf(filter);
    Rows rows = filter.op == Op::kAnd ? Rows() : RowSet();
    for (const Predicate& child : filter.children) {
      Rows next = Find(child);
      if (filter.op == Op::kAnd) {
        Narrow(rows, std::move(next));
        if (rows && rows->isEmpty()) break;
      } else {
        if (!next) return next;
        *rows |= *next;
      }
    }
    return rows;
  }

 private:
  Rows FindLeaf(const Predicate& leaf) {
    const Field* field = FindField(query_.fields, leaf.field_id);
    if (field == nullptr) return std::nullopt;
    Rows rows;
    // The cheapest kind comes first, and the first that has an answer has the best one.
    for (size_t kind = 0; kind < kOpeners.size() && !rows; ++kind) {
      if (ColumnIndex* index = Open(*field, kind)) rows = Answer(leaf, KeyType(field->type), *index, query_.rows);
    }
    return rows;
  }

  ColumnIndex* Open(const Field& field, size_t kind) {
    const auto [opened, is_new] = opened_.try_emplace({field.id, kind});
    if (!is_new) return opened->second.get();
    const auto stored = std::ranges::find_if(stored_, [&](const auto& index) {
      return index.column == field.name && index.kind == kIndexNames[kind] && index.bytes.remaining() > 0;
    });
    if (stored == stored_.end() || !CheckIndex({.kind = static_cast<IndexKind>(kind), .type = field.type}).ok()) {
      return nullptr;
    }
    opened->second = kOpeners[kind]({stored->bytes, KeyType(field.type), query_.rows});
    return opened->second.get();
  }

  std::vector<NamedIndex<ByteReader>> stored_;
  const IndexQuery& query_;
  std::map<std::pair<int32_t, size_t>, std::unique_ptr<ColumnIndex>> opened_;
};

Result<Candidates> Find(auto& container, const IndexQuery& query) {
  Status status;
  const Rows rows = Search(ByteReader(container, status), query).Find(query.filter);
  if (status.ok() && rows && !rows->isEmpty() && rows->maximum() >= query.rows) status = Corrupt("a position is wrong");
  if (!status.ok() && status.error().kind == ErrorKind::kCorrupt) {
    return Corrupt("a file index is damaged ({}); file-index.read.enabled=false reads without it",
                   status.error().message);
  }
  LIMNO_TRY(status);
  if (!rows || std::cmp_greater(rows->cardinality(), query.rows / 2)) return std::nullopt;
  std::vector<uint32_t> positions(rows->cardinality());
  rows->toUint32Array(positions.data());
  return positions;
}

}  // namespace

Result<Candidates> FindCandidates(std::string_view container, const IndexQuery& query) {
  return Find(container, query);
}
Result<Candidates> FindCandidates(InputFile& container, const IndexQuery& query) { return Find(container, query); }

}  // namespace limno

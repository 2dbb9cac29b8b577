#include "table/diff.h"

#include <array>
#include <utility>

#include "table/equality.h"
#include "table/gathered_rows.h"

namespace limno {
namespace {

constexpr uint32_t kBefore = 0;
constexpr uint32_t kAfter = 1;

struct Side {
  BatchStream stream;
  Batch batch;
  Column keys;
  /// The first row that has not been compared.
  uint32_t row = 0;

  bool exhausted() const { return row == batch.rows; }
};

struct Changes {
  std::vector<RowRef> rows;
  std::vector<RowKind> kinds;
};

// Compares keys until one side's batch ends.
template <typename View>
Changes Align(Side& before, Side& after) {
  const View old_keys(*before.keys);
  const View new_keys(*after.keys);
  const int64_t old_end = before.batch.rows;
  const int64_t new_end = after.batch.rows;
  uint32_t i = before.row;
  uint32_t k = after.row;
  Changes changes{std::vector<RowRef>(old_end - i + new_end - k), std::vector<RowKind>(old_end - i + new_end - k)};
  RowRef* rows = changes.rows.data();
  RowKind* kinds = changes.kinds.data();
  size_t count = 0;
  // Both sides are written each time and kept or not by arithmetic, as no branch on the keys can be predicted.
  while (i < old_end && k < new_end) {
    const auto order = old_keys[i] <=> new_keys[k];
    const bool same = order == 0;
    rows[count] = {kBefore, i};
    kinds[count] = same ? RowKind::kUpdateBefore : RowKind::kDelete;
    count += static_cast<size_t>(order <= 0);
    rows[count] = {kAfter, k};
    kinds[count] = same ? RowKind::kUpdateAfter : RowKind::kInsert;
    count += static_cast<size_t>(order >= 0);
    i += static_cast<uint32_t>(order <= 0);
    k += static_cast<uint32_t>(order >= 0);
  }
  before.row = i;
  after.row = k;
  changes.rows.resize(count);
  changes.kinds.resize(count);
  return changes;
}

class Differ {
 public:
  Differ(BatchStream before, BatchStream after, DiffOptions options, Context context)
      : before_{std::move(before)},
        after_{std::move(after)},
        options_(std::move(options)),
        context_(std::move(context)) {}

  Result<std::optional<Batch>> Next() {
    while (true) {
      LIMNO_TRY(Refill(before_));
      LIMNO_TRY(Refill(after_));
      if (before_.exhausted() && after_.exhausted()) return std::nullopt;
      if (before_.exhausted()) return LIMNO_TRY(Rest(after_, RowKind::kInsert));
      if (after_.exhausted()) return LIMNO_TRY(Rest(before_, RowKind::kDelete));
      Changes changes =
          VisitKeys(*before_.keys, [&]<typename View>(View /*keys*/) { return Align<View>(before_, after_); });
      if (options_.compared) LIMNO_TRY(DropUnchanged(changes));
      if (changes.rows.empty()) continue;
      const std::array batches{before_.batch, after_.batch};
      Batch batch = LIMNO_TRY(GatheredRows(batches, std::move(changes.rows), context_).FetchAll());
      batch.columns.push_back(arrow::ArrayData::Make(
          arrow::int8(), batch.rows, {nullptr, arrow::Buffer::FromVector(std::move(changes.kinds))}, 0));
      return batch;
    }
  }

 private:
  const Column& ColumnOf(const Side& side, const Field& field) const {
    return side.batch.columns[PositionOf(options_.fields, field.id)];
  }

  Status Refill(Side& side) const {
    while (side.exhausted() && side.stream) {
      std::optional<Batch> batch = LIMNO_TRY(side.stream());
      if (!batch) side.stream = nullptr;
      side.batch = std::move(batch).value_or(Batch{});
      side.keys = nullptr;
      side.row = 0;
    }
    if (side.keys || side.exhausted()) return {};
    std::vector<Column> columns;
    for (const Field& field : options_.key) columns.push_back(ColumnOf(side, field));
    side.keys = LIMNO_TRY(NormalizeKeys(options_.key, columns, Direction::kAscending, context_));
    return {};
  }

  // What is left of a batch once the other side has ended.
  Result<Batch> Rest(Side& side, RowKind kind) const {
    Batch rest{side.batch.rows - side.row};
    for (const Column& column : side.batch.columns) rest.columns.push_back(column->Slice(side.row, rest.rows));
    rest.columns.push_back(
        LIMNO_TRY(Repeat(int64_t{std::to_underlying(kind)}, {.id = TypeId::kTinyInt}, rest.rows, context_)));
    side.row = side.batch.rows;
    return rest;
  }

  Status DropUnchanged(Changes& changes) const {
    std::vector<RowPair> equal;
    for (uint32_t i = 0; i < changes.rows.size(); ++i) {
      if (changes.kinds[i] == RowKind::kUpdateBefore)
        equal.push_back({changes.rows[i].row, changes.rows[i + 1].row, i});
    }
    std::vector<uint8_t> differs(changes.rows.size());
    for (const Field& field : *options_.compared) {
      if (FindField(options_.key, field.id) != nullptr) continue;
      LIMNO_TRY(
          MarkDifferences(field.type, ColumnOf(before_, field), ColumnOf(after_, field), equal, differs, context_));
      std::erase_if(equal, [&](RowPair pair) { return differs[pair.question] != 0; });
      if (equal.empty()) return {};
    }
    std::vector<uint8_t> dropped(changes.rows.size());
    for (const RowPair pair : equal) dropped[pair.question] = dropped[pair.question + 1] = 1;
    size_t count = 0;
    for (size_t i = 0; i < dropped.size(); ++i) {
      changes.rows[count] = changes.rows[i];
      changes.kinds[count] = changes.kinds[i];
      count += 1 - dropped[i];
    }
    changes.rows.resize(count);
    changes.kinds.resize(count);
    return {};
  }

  Side before_;
  Side after_;
  DiffOptions options_;
  Context context_;
};

}  // namespace

BatchStream Diff(BatchStream before, BatchStream after, DiffOptions options, Context context) {
  auto differ = std::make_shared<Differ>(std::move(before), std::move(after), std::move(options), std::move(context));
  return [differ] { return differ->Next(); };
}

}  // namespace limno

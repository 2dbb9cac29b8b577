#include "paimon/system/binlog.h"

#include <array>
#include <utility>

#include "model/buffers.h"
#include "table/gathered_rows.h"

namespace limno::paimon {
namespace {

class BinlogPacker {
 public:
  BinlogPacker(BatchStream stream, Schema fields, std::vector<bool> arrays, bool paired, Context context)
      : stream_(std::move(stream)),
        fields_(std::move(fields)),
        arrays_(std::move(arrays)),
        paired_(paired),
        context_(std::move(context)) {}

  Result<std::optional<Batch>> operator()() {
    std::optional<Batch> next = stream_ ? LIMNO_TRY(stream_()) : std::nullopt;
    if (!next) stream_ = nullptr;
    if (!next && held_.rows == 0) return std::nullopt;
    Batch batch = std::exchange(held_, {});
    if (next && batch.rows == 0) {
      batch = *std::move(next);
    } else if (next && next->rows > 0) {
      const std::array both{batch, *next};
      batch = LIMNO_TRY(GatheredRows(both, AllRows(both), context_).FetchAll());
    }
    return LIMNO_TRY(Pack(batch));
  }

 private:
  Result<Batch> Pack(const Batch& batch) {
    const auto* kinds = batch.columns.back()->GetValues<RowKind>(1);
    std::vector<uint32_t> offsets{0};
    std::vector<uint32_t> lasts;
    for (uint32_t row = 0; row < batch.rows; ++row) {
      if (paired_ && kinds[row] == RowKind::kUpdateBefore) {
        if (row + 1 < batch.rows) {
          ++row;
        } else if (stream_) {
          held_ = LIMNO_TRY(Take(batch, {&row, 1}, context_));
          break;
        }
      }
      lasts.push_back(row);
      offsets.push_back(row + 1);
    }
    Batch packed{std::ssize(lasts)};
    const std::shared_ptr<arrow::Buffer> shared_offsets = arrow::Buffer::FromVector(offsets);
    for (size_t i = 0; i + 1 < fields_.size(); ++i) {
      packed.columns.push_back(arrays_[i]
                                   ? arrow::ArrayData::Make(ToArrow(fields_[i].type), packed.rows,
                                                            {nullptr, shared_offsets}, {batch.columns[i]}, 0)
                                   : LIMNO_TRY(Take(batch.columns[i], {offsets.data(), lasts.size()}, context_)));
    }
    packed.columns.push_back(LIMNO_TRY(Take(batch.columns.back(), lasts, context_)));
    return packed;
  }

  BatchStream stream_;
  Schema fields_;
  std::vector<bool> arrays_;
  bool paired_;
  Context context_;
  /// A `-U` row whose partner is in the next batch.
  Batch held_;
};

}  // namespace

Field BinlogField(Field field) {
  field.type.nullable = true;
  Field array{field.id, std::move(field.name), {.id = TypeId::kArray}, std::move(field.comment)};
  array.type.children.emplace_back(-1, "element", std::move(field.type));
  return array;
}

SplitRows ToBinlog(SplitRows rows, Fields columns, bool paired, const Context& context) {
  std::vector<bool> arrays;
  for (Field& field : rows.fields) {
    arrays.push_back(FindField(columns, field.id) != nullptr);
    if (arrays.back()) field = BinlogField(field);
  }
  for (BatchStream& stream : rows.streams) {
    stream = BinlogPacker(std::move(stream), rows.fields, arrays, paired, context);
  }
  return rows;
}

}  // namespace limno::paimon

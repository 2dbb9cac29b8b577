#include "table/curve.h"

#include <algorithm>
#include <array>
#include <variant>

#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>

#include "model/buffers.h"
#include "model/number_bytes.h"
#include "model/vectorized.h"

namespace limno {
namespace {

constexpr size_t kMaxAxes = 8;
// Finer steps would narrow no file's bounds, and their table would leave the cache.
constexpr int kMaxBits = 14;
constexpr int64_t kBlockRows = 256;

/// The coordinates of a block of rows on one axis.
using Cells = std::array<uint16_t, kBlockRows>;

// Calls `visit` with a function from a row to a key that orders as its value does.
template <typename Visitor>
void VisitOrdered(const arrow::ArrayData& column, Visitor visit) {
  if (arrow::is_base_binary_like(column.type->id())) {
    visit([strings = Strings(column)](int64_t row) { return strings[row]; });
  } else if (column.type->id() == arrow::Type::BOOL) {
    visit([bits = column.GetValues<uint8_t>(1, 0), offset = column.offset](int64_t row) {
      return int64_t{arrow::bit_util::GetBit(bits, offset + row)};
    });
  } else {
    VisitNumbers(column, [&]<typename T>(const T* values) {
      if constexpr (std::is_floating_point_v<T>) {
        visit([values](int64_t row) { return OrderedBits(values[row]); });
      } else {
        visit([values](int64_t row) { return Widened<T>{values[row]}; });
      }
    });
  }
}

template <typename KeyOf, typename Key = std::invoke_result_t<KeyOf, int64_t>>
using OwnedKeys = std::vector<std::conditional_t<std::is_same_v<Key, std::string_view>, std::string, Key>>;

/// Takes one column's values to cells. Nulls are in cell 0, as is everything if the sample had no value.
class Axis {
 public:
  Axis(std::span<const Batch> sample, size_t position, int bits) {
    int64_t rows = 0;
    for (const Batch& batch : sample) {
      rows += batch.rows;
      const Validity valid(*batch.columns[position]);
      VisitOrdered(*batch.columns[position], [&]<typename KeyOf>(KeyOf key_of) {
        if (!std::holds_alternative<OwnedKeys<KeyOf>>(starts_)) starts_ = OwnedKeys<KeyOf>();
        auto& keys = std::get<OwnedKeys<KeyOf>>(starts_);
        for (int64_t row = 0; row < batch.rows; ++row) {
          if (valid[row]) keys.emplace_back(key_of(row));
        }
      });
    }
    std::visit([&](auto& keys) { KeepSteps(keys, rows, bits); }, starts_);
  }

  void Locate(const arrow::ArrayData& column, int64_t first, int64_t count, Cells& out) const {
    out.fill(0);
    if (cells_.empty()) return;
    VisitOrdered(column, [&]<typename KeyOf>(KeyOf key_of) {
      const auto& starts = std::get<OwnedKeys<KeyOf>>(starts_);
      // All rows take each step of their binary searches together, so that none waits for its own loads.
      for (size_t left = starts.size(); left > 1; left -= left / 2) {
        const auto half = static_cast<uint16_t>(left / 2);
        for (int64_t i = 0; i < count; ++i)
          out[i] += half * static_cast<int>(starts[out[i] + half] <= key_of(first + i));
      }
    });
    const Validity valid(column);
    for (int64_t i = 0; i < count; ++i) out[i] = valid[first + i] ? cells_[out[i]] : 0;
  }

 private:
  // A value goes to the middle of its ranks, so that a few frequent values fall on different sides of the curve's cuts.
  template <typename Keys>
  void KeepSteps(Keys& keys, int64_t rows, int bits) {
    std::ranges::sort(keys);
    const int64_t nulls = rows - std::ssize(keys);
    Keys steps;
    for (int64_t begin = 0, end = 0; begin < std::ssize(keys); begin = end) {
      while (end < std::ssize(keys) && keys[end] == keys[begin]) ++end;
      const auto cell = static_cast<uint16_t>((((2 * nulls) + begin + end) << bits) / (2 * rows));
      if (!cells_.empty() && cells_.back() == cell) continue;
      cells_.push_back(cell);
      steps.push_back(keys[begin]);
    }
    keys = std::move(steps);
  }

  // The lowest key of each of `cells_`.
  std::variant<std::vector<int64_t>, std::vector<Int128>, std::vector<std::string>> starts_;
  std::vector<uint16_t> cells_;
};

// Skilling's transform, after which interleaving the coordinates' bits gives the position on the Hilbert curve.
LIMNO_VECTORIZED void ToHilbert(std::span<Cells> axes, int bits) {
  Cells head = axes[0];
  for (int bit = bits - 1; bit > 0; --bit) {
    const auto below = static_cast<uint16_t>((1 << bit) - 1);
    for (uint16_t& cell : head) cell ^= below & -((cell >> bit) & 1);
    for (Cells& axis : axes.subspan(1)) {
      for (int64_t i = 0; i < kBlockRows; ++i) {
        const auto inverted = static_cast<uint16_t>(below & -((axis[i] >> bit) & 1));
        const auto exchanged = static_cast<uint16_t>((head[i] ^ axis[i]) & below & ~inverted);
        head[i] ^= inverted | exchanged;
        axis[i] ^= exchanged;
      }
    }
  }
  axes[0] = head;
  for (size_t axis = 1; axis < axes.size(); ++axis) {
    for (int64_t i = 0; i < kBlockRows; ++i) axes[axis][i] ^= axes[axis - 1][i];
  }
  Cells flips = axes.back();
  for (uint16_t& flip : flips) {
    flip >>= 1;
    for (int shift = 1; shift < 16; shift *= 2) flip ^= flip >> shift;
  }
  for (Cells& axis : axes) {
    for (int64_t i = 0; i < kBlockRows; ++i) axis[i] ^= flips[i];
  }
}

}  // namespace

struct Curve::State {
  OptimizeOptions::Curve kind;
  int bits;
  std::vector<Axis> axes;
  /// Each cell with its bits moved apart, to leave room for those of the other axes.
  std::vector<int64_t> spread;
};

Result<Curve> Curve::Fit(OptimizeOptions::Curve kind, Fields fields, std::span<const Batch> sample,
                         const Context& /*context*/) {
  if (fields.empty() || fields.size() > kMaxAxes) {
    return Invalid("rows can be clustered by 1 to {} columns, not {}", kMaxAxes, fields.size());
  }
  State state{kind, std::min(63 / static_cast<int>(fields.size()), kMaxBits)};
  for (size_t i = 0; i < fields.size(); ++i) {
    if (IsNested(fields[i].type))
      return Invalid("rows cannot be clustered by the nested column \"{}\"", fields[i].name);
    state.axes.emplace_back(sample, i, state.bits);
  }
  state.spread.resize(size_t{1} << state.bits);
  for (size_t cell = 1; cell < state.spread.size(); ++cell) {
    state.spread[cell] = (state.spread[cell / 2] << fields.size()) | static_cast<int64_t>(cell % 2);
  }
  Curve curve;
  curve.state_ = std::make_shared<State>(std::move(state));
  return curve;
}

Result<Column> Curve::Positions(std::span<const Column> columns, const Context& context) const {
  const int64_t rows = columns[0]->length;
  const std::shared_ptr<arrow::Buffer> positions = LIMNO_TRY(Allocate<int64_t>(rows, context));
  std::vector<Cells> cells(state_->axes.size());
  for (int64_t first = 0; first < rows; first += kBlockRows) {
    const int64_t count = std::min(kBlockRows, rows - first);
    for (size_t i = 0; i < cells.size(); ++i) state_->axes[i].Locate(*columns[i], first, count, cells[i]);
    if (state_->kind == OptimizeOptions::Curve::kHilbert) ToHilbert(cells, state_->bits);
    int64_t* out = positions->mutable_data_as<int64_t>() + first;
    std::fill_n(out, count, 0);
    for (const Cells& axis : cells) {
      for (int64_t i = 0; i < count; ++i) out[i] = (out[i] << 1) | state_->spread[axis[i]];
    }
  }
  return arrow::ArrayData::Make(arrow::int64(), rows, {nullptr, positions}, 0);
}

}  // namespace limno

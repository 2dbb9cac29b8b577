#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/buffers.h"
#include "model/gather.h"

// What a merge engine hands to the function of a column: the rows of each key, and what each row does.
namespace limno {

enum class Action : uint8_t {
  kSkip,
  kAdd,
  kRetract,
  /// The row is older than the state, by the sequence of the column's group.
  kAddLate,
  kRetractLate,
};

struct Step {
  Action action = Action::kSkip;
  /// The row is the first of its key, before which the state is null.
  bool first = false;
  /// Before the action, the state becomes the row's value.
  bool resets = false;
};

struct Timeline {
  /// Never empty.
  std::span<const RowRef> rows;
  std::span<const Step> steps;
  size_t keys = 0;
  /// Every row is a timely add, or is alone and only resets.
  bool plain = false;
};

/// A view of each of several columns, such as `Strings`.
template <typename View>
class Views {
 public:
  explicit Views(std::span<const Column> columns) {
    views_.reserve(columns.size());
    for (const Column& column : columns) views_.emplace_back(*column);
  }

  auto operator[](RowRef row) const { return views_[row.source][row.row]; }

 private:
  std::vector<View> views_;
};

/// `Validity` without a branch, for rows that come by turns from columns with and without nulls.
class Presence {
 public:
  explicit Presence(const arrow::ArrayData& column) {
    if (column.GetNullCount() == 0) return;
    bits_ = column.buffers[0]->data();
    offset_ = column.offset;
    mask_ = -1;
  }

  bool operator[](int64_t row) const {
    const int64_t bit = (offset_ + row) & mask_;
    return ((bits_[bit >> 3] >> (bit & 7)) & 1) != 0;
  }

 private:
  static constexpr uint8_t kPresent = 1;

  const uint8_t* bits_ = &kPresent;
  int64_t offset_ = 0;
  int64_t mask_ = 0;
};

/// A view of a column of fixed-width values.
template <typename T>
struct Fixed {
  explicit Fixed(const arrow::ArrayData& column) : values(column.GetValues<T>(1)) {}
  T operator[](int64_t row) const { return values[row]; }

  const T* values;
};

/// Runs a function over a timeline. Its two `State`s are used again and again, so that they keep their memory. It has
///
///     void Clear(State&)                        Makes the state null, for a new key.
///     void Load(size_t i, State&)               Makes it the value of row `i` of the timeline.
///     void Add(State& state, State& value)
///     void Retract(State& state, State& value)  Optional.
///     void Emit(State&)                         Takes a key's result.
template <typename Function>
void Reduce(const Timeline& timeline, Function& function) {
  typename Function::State state{};
  typename Function::State value{};
  for (size_t i = 0; i < timeline.steps.size(); ++i) {
    const Step step = timeline.steps[i];
    if (step.first && i > 0) function.Emit(state);
    if (step.first) function.Clear(state);
    if (step.resets) function.Load(i, state);
    if (step.action == Action::kSkip) continue;
    function.Load(i, value);
    if (step.action == Action::kAddLate) std::swap(state, value);
    if (step.action == Action::kAdd || step.action == Action::kAddLate) {
      function.Add(state, value);
    } else if constexpr (requires { function.Retract(state, value); }) {
      function.Retract(state, value);
    }
  }
  function.Emit(state);
}

}  // namespace limno

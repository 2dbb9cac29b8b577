#pragma once

#include <optional>
#include <string>

#include "merge/functions/string_results.h"

namespace limno {

/// Unites serialized sets. A value that meets no other keeps its bytes. A `Format` has
///
///     static Result<Set> Read(std::string_view bytes)
///     static void Unite(Set& set, Set& other)
///     static void Write(Set& set, std::string& bytes)
template <typename Format>
class Uniter {
 public:
  struct State {
    bool valid = false;
    std::string_view bytes;
    std::optional<typename Format::Set> set;
  };

  static Result<Column> Run(const AggregateInput& input) {
    Uniter uniter(input);
    Reduce(input.timeline, uniter);
    LIMNO_TRY(uniter.outcome_);
    return uniter.results_.Finish();
  }

  static void Clear(State& state) { state = {}; }
  void Load(size_t i, State& state) const { state = {valid_[rows_[i]], bytes_[rows_[i]]}; }

  void Add(State& state, State& value) {
    if (!state.valid) {
      std::swap(state, value);
    } else if (value.valid && outcome_.ok()) {
      outcome_ = Unite(state, value);
    }
  }

  void Emit(State& state) {
    if (state.set) Format::Write(*state.set, written_);
    results_.Add(state.valid, state.set ? written_ : state.bytes);
  }

 private:
  explicit Uniter(const AggregateInput& input)
      : rows_(input.timeline.rows), bytes_(input.sources), valid_(input.sources), results_(input) {}

  static Status Unite(State& state, State& value) {
    if (!state.set) state.set = LIMNO_TRY(Format::Read(state.bytes));
    if (!value.set) value.set = LIMNO_TRY(Format::Read(value.bytes));
    Format::Unite(*state.set, *value.set);
    return {};
  }

  std::span<const RowRef> rows_;
  Views<Strings> bytes_;
  Views<Presence> valid_;
  StringResults results_;
  std::string written_;
  Status outcome_;
};

}  // namespace limno

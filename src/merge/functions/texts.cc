#include <memory_resource>
#include <ranges>
#include <set>
#include <string>

#include "merge/functions/string_results.h"
#include "model/blank.h"

namespace limno {
namespace {

class Joiner {
 public:
  struct State {
    std::string text;
    bool valid = false;
    bool blank = true;
    /// The words before this position are in `words_`.
    size_t known = 0;
  };

  explicit Joiner(const AggregateInput& input)
      : aggregate_(input.aggregate),
        separator_(aggregate_.delimiter.empty() ? std::string_view(" ") : aggregate_.delimiter),
        rows_(input.timeline.rows),
        texts_(input.sources),
        valid_(input.sources),
        results_(input) {}

  static void Clear(State& state) { Set(state, false, ""); }
  void Load(size_t i, State& state) const { Set(state, valid_[rows_[i]], texts_[rows_[i]]); }

  void Add(State& state, const State& value) {
    if (value.blank) return;
    if (state.blank) {
      Set(state, true, value.text);
    } else if (aggregate_.distinct) {
      AddNewWords(state, value.text);
    } else {
      state.text.append(aggregate_.delimiter).append(value.text);
    }
  }

  void Emit(const State& state) { results_.Add(state.valid, state.text); }
  Result<Column> Finish() { return results_.Finish(); }

 private:
  using Words = std::pmr::set<std::pmr::string, std::less<>>;

  static void Set(State& state, bool valid, std::string_view text) {
    state.text = text;
    state.valid = valid;
    state.blank = !valid || IsBlank(text);
    state.known = 0;
  }

  void AddNewWords(State& state, std::string_view text) {
    if (state.known == 0) words_.clear();
    for (size_t end = 0; (end = state.text.find(separator_, state.known)) != std::string::npos;) {
      words_.emplace(std::string_view(state.text).substr(state.known, end - state.known));
      state.known = end + separator_.size();
    }
    // What is appended can change where the last word ends.
    latest_words_.clear();
    latest_words_.emplace(std::string_view(state.text).substr(state.known));
    for (const auto part : std::views::split(text, separator_)) {
      const std::string_view word(part);
      if (IsBlank(word) || words_.contains(word) || !latest_words_.emplace(word).second) continue;
      state.text.append(aggregate_.delimiter).append(word);
    }
  }

  const Aggregate& aggregate_;
  std::string_view separator_;
  std::span<const RowRef> rows_;
  Views<Strings> texts_;
  Views<Presence> valid_;
  StringResults results_;
  std::pmr::unsynchronized_pool_resource pool_;
  Words words_{&pool_};
  Words latest_words_{&pool_};
};

}  // namespace

Result<Column> JoinTexts(const AggregateInput& input) {
  Joiner joiner(input);
  Reduce(input.timeline, joiner);
  return joiner.Finish();
}

}  // namespace limno

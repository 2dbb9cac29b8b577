#include <algorithm>
#include <numeric>

#include "merge/functions/elements.h"
#include "merge/functions/functions.h"

namespace limno {
namespace {

// Java keeps such elements in a list, not a set, and takes it that a state has no repeats.
bool IsComparedInPairs(const DataType& type) { return IsNested(type) || (IsVariableWidth(type) && !IsText(type)); }

// Works on the positions of elements, which are copied once, at the end.
class Collector {
 public:
  struct State {
    std::vector<uint32_t> items;
    bool valid = false;
    /// Repeats are gone, and `places_` says where each key is.
    bool indexed = false;
  };

  Collector(const AggregateInput& input, Elements elements)
      : input_(input),
        aggregate_(input.aggregate),
        function_(aggregate_.function),
        nested_(function_ == Function::kNestedUpdate || function_ == Function::kNestedPartialUpdate),
        keeps_repeats_(function_ == Function::kCollect && IsComparedInPairs(input.type.children[0].type)),
        elements_(std::move(elements)),
        collection_valid_(*elements_.collections),
        value_valid_(*elements_.values),
        places_(elements_.keys.size() + 1),
        counts_(places_.size()) {
    if (function_ != Function::kNestedPartialUpdate) return;
    for (size_t i = 0; i < elements_.values->child_data.size(); ++i) {
      const Column column = FieldOf(*elements_.values, i);
      Part& part = parts_.emplace_back(column, Validity(*column), std::vector<uint32_t>(column->length));
      std::ranges::iota(part.rows, 0);
    }
  }

  static void Clear(State& state) {
    state.items.clear();
    state.valid = state.indexed = false;
  }

  void Load(size_t i, State& state) const {
    const auto* offsets = elements_.lists.offsets->data_as<int32_t>();
    state.items.resize(offsets[i + 1] - offsets[i]);
    std::ranges::iota(state.items, offsets[i]);
    state.valid = collection_valid_[static_cast<int64_t>(i)];
    state.indexed = false;
  }

  void Add(State& state, State& value) {
    const bool keyed =
        function_ == Function::kCollect ? aggregate_.distinct : !nested_ || !aggregate_.nested_key.empty();
    if (keyed && function_ == Function::kCollect) Index(state);
    if (!value.valid) return;
    if (!state.valid && input_.type.id == TypeId::kMap) {
      state.items.swap(value.items);
    } else if (keyed) {
      Index(state);
      for (const uint32_t item : value.items) Put(state, item);
    } else if (nested_) {
      AppendRows(state, value);
    } else {
      state.items.append_range(value.items);
    }
    state.valid = true;
  }

  void Retract(State& state, const State& value) {
    if (!state.valid || !value.valid) return;
    std::erase_if(state.items, [&](uint32_t item) { return !Admits(item); });
    if (nested_ && !aggregate_.nested_key.empty()) Index(state, true);
    // Each element of a plain array takes one like it away, and any other takes all.
    const uint32_t used = function_ == Function::kCollect ? 1 : 0;
    for (const uint32_t item : value.items) counts_[elements_.keys[item]] += static_cast<uint32_t>(Admits(item));
    size_t kept = 0;
    for (const uint32_t item : state.items) {
      uint32_t& count = counts_[elements_.keys[item]];
      if (count == 0) state.items[kept++] = item;
      count -= std::min(count, used);
    }
    state.items.resize(kept);
    state.indexed = false;
    for (const uint32_t item : value.items) counts_[elements_.keys[item]] = 0;
  }

  void Emit(const State& state) {
    items_.append_range(state.items);
    offsets_.push_back(static_cast<int32_t>(items_.size()));
    present_.push_back(state.valid);
  }

  Result<Column> Finish() {
    if (refused_key_) return Invalid("a nested-key has a null, and the nested-key-null-strategy is error");
    const Column elements = LIMNO_TRY(Take(elements_.lists.elements, items_, input_.context));
    std::vector<uint32_t> rows(parts_.empty() ? 0 : items_.size());
    for (size_t i = 0; i < parts_.size(); ++i) {
      std::ranges::transform(items_, rows.begin(), [&](uint32_t item) { return parts_[i].rows[item]; });
      elements->child_data[i] = LIMNO_TRY(Take(parts_[i].column, rows, input_.context));
    }
    Column column = LIMNO_TRY(ColumnOf(input_, present_, {arrow::Buffer::FromVector(std::move(offsets_))}));
    column->child_data = {elements};
    return column;
  }

 private:
  // A field of nested rows that are updated in part, and the element from which each one takes it.
  struct Part {
    Column column;
    Validity valid;
    std::vector<uint32_t> rows;
  };

  bool Admits(uint32_t item) {
    if (!nested_) return true;
    if (!value_valid_[item]) return false;
    if (aggregate_.null_keys == NullKeys::kMerge || !elements_.null_key[item]) return true;
    refused_key_ |= aggregate_.null_keys == NullKeys::kError;
    return false;
  }

  // `places_` is never cleared: an entry counts only if the item there has its key.
  uint32_t* Find(std::span<uint32_t> items, uint32_t item) const {
    const uint32_t place = places_[elements_.keys[item]];
    return place < items.size() && elements_.keys[items[place]] == elements_.keys[item] ? &items[place] : nullptr;
  }

  void Update(uint32_t& old, uint32_t item) {
    for (Part& part : parts_) {
      if (part.valid[part.rows[item]]) part.rows[old] = part.rows[item];
    }
    if (parts_.empty() && (elements_.times.empty() || elements_.times[item] >= elements_.times[old])) old = item;
  }

  void Index(State& state, bool last_wins = false) {
    if (std::exchange(state.indexed, true)) return;
    size_t kept = 0;
    for (const uint32_t item : state.items) {
      if (!Admits(item)) continue;
      if (uint32_t* old = Find(std::span(state.items).first(kept), item); old == nullptr) {
        places_[elements_.keys[item]] = kept;
        state.items[kept++] = item;
      } else if (keeps_repeats_) {
        state.items[kept++] = item;
      } else if (last_wins) {
        *old = item;
      } else {
        Update(*old, item);
      }
    }
    state.items.resize(kept);
  }

  void Put(State& state, uint32_t item) {
    if (!Admits(item)) return;
    uint32_t* old = Find(state.items, item);
    if (function_ == Function::kMergeMapByTime) {
      if (!value_valid_[item] && old != nullptr) {
        places_[elements_.keys[state.items.back()]] = old - state.items.data();
        *old = state.items.back();
        state.items.pop_back();
        return;
      }
      if (elements_.times[item] <= (old == nullptr ? 0 : elements_.times[*old])) return;
    }
    if (old != nullptr) {
      Update(*old, item);
    } else if (function_ != Function::kNestedUpdate || std::ssize(state.items) < aggregate_.count_limit) {
      places_[elements_.keys[item]] = state.items.size();
      state.items.push_back(item);
    }
  }

  void AppendRows(State& state, const State& value) {
    int64_t room = aggregate_.count_limit - std::ssize(state.items);
    if (room <= 0) return;
    if (!value_valid_.all()) std::erase_if(state.items, [&](uint32_t item) { return !value_valid_[item]; });
    for (const uint32_t item : value.items) {
      if (value_valid_[item] && room-- > 0) state.items.push_back(item);
    }
  }

  const AggregateInput& input_;
  const Aggregate& aggregate_;
  Function function_;
  bool nested_;
  bool keeps_repeats_;
  Elements elements_;
  Validity collection_valid_;
  Validity value_valid_;
  std::vector<Part> parts_;
  /// Both by key.
  std::vector<uint32_t> places_;
  std::vector<uint32_t> counts_;
  bool refused_key_ = false;

  std::vector<uint32_t> items_;
  std::vector<int32_t> offsets_{0};
  std::vector<uint8_t> present_;
};

}  // namespace

Result<Column> MergeCollections(const AggregateInput& input) {
  Collector collector(input, LIMNO_TRY(Elements::Of(input)));
  Reduce(input.timeline, collector);
  return collector.Finish();
}

}  // namespace limno

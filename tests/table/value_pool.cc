#include "table/value_pool.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/chunked_array.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/initialize.h>

#include "model/convert.h"
#include "model/domain.h"
#include "model/value_text.h"
#include "support/testing.h"

namespace limno {
namespace {

struct OrderedKind {
  const char* type;
  int most;
  /// The `i`th of `n` distinct values. Numbers rise with `i`; strings are sorted afterwards.
  Value (*value)(int64_t i, int64_t n);
};

// The `i`th of all words over `letters`, so that many words are prefixes of others.
std::string Word(int64_t i, std::initializer_list<std::string_view> letters) {
  std::string word;
  for (; i > 0; i = (i - 1) / std::ssize(letters)) word += letters.begin()[(i - 1) % std::ssize(letters)];
  return word;
}

std::string TextWord(int64_t i) { return Word(i, {"0", "a", "z", "é"}); }

template <int64_t kStep, typename Number = int64_t>
Value AroundZero(int64_t i, int64_t n) {
  return Number{i - (n / 2)} * kStep;
}

Value Real(int64_t i, int64_t n) {
  if (i == n - 1) return double{NAN};
  if (i == n / 2 - 1) return -0.0;
  if (i == 0) return -double{INFINITY};
  return static_cast<double>(std::get<int64_t>(AroundZero<1>(i, n))) / 4;
}

Value WithExtremes(int64_t i, int64_t n) {
  if (i == 0) return INT64_MIN;
  return i == n - 1 ? INT64_MAX : (int64_t{1} << 40) + i;
}

constexpr int kMany = 80'000;

const std::map<std::string, OrderedKind> kOrderedKinds = {
    {"boolean", {"BOOLEAN", 2, [](int64_t i, int64_t) -> Value { return i; }}},
    {"tinyint", {"TINYINT", 256, AroundZero<1>}},
    {"smallint", {"SMALLINT", 65'536, AroundZero<1>}},
    {"int", {"INT", kMany, AroundZero<3>}},
    {"bigint", {"BIGINT", kMany, AroundZero<100'000'000'000'003>}},
    {"bigint with extremes", {"BIGINT", kMany, WithExtremes}},
    {"float", {"FLOAT", kMany, Real}},
    {"double", {"DOUBLE", kMany, Real}},
    {"decimal", {"DECIMAL(10, 2)", kMany, AroundZero<7, Int128>}},
    {"wide decimal", {"DECIMAL(38, 18)", kMany, AroundZero<9'000'000'000'000'000'001, Int128>}},
    {"date", {"DATE", kMany, AroundZero<1>}},
    {"time", {"TIME(3)", kMany, [](int64_t i, int64_t) -> Value { return i * 1001; }}},
    {"millis", {"TIMESTAMP(3)", kMany, AroundZero<86'400'123>}},
    {"micros", {"TIMESTAMP(6) WITH LOCAL TIME ZONE", kMany, AroundZero<86'400'000'123>}},
    {"nanos", {"TIMESTAMP(9)", kMany, AroundZero<86'400'000'000'123>}},
    {"string", {"STRING", kMany, [](int64_t i, int64_t) -> Value { return TextWord(i); }}},
    {"string with one prefix",
     {"STRING", kMany, [](int64_t i, int64_t) -> Value { return std::string(40, 'p') + TextWord(i); }}},
    {"string with three prefixes",
     {"STRING", kMany,
      [](int64_t i, int64_t) -> Value { return std::to_string(i % 3) + std::string(24, 'p') + TextWord(i / 3); }}},
    {"bytes",
     {"BYTES", kMany, [](int64_t i, int64_t) -> Value { return Word(i, {{"\0", 1}, "\x01", "\x80", "\xff"}); }}},
};

const std::map<std::string, std::vector<std::string>> kNestedKinds = {
    {"ARRAY<STRING>", {"[]", "[null]", R"(["a"])", R"(["", null, "bc"])"}},
    {"MAP<STRING, INT>", {"{}", R"({"a": null})", R"({"a": 1, "b": 2})"}},
    {"ROW<x INT, y ARRAY<INT>>", {"{}", R"({"x": 1})", R"({"y": []})", R"({"x": 2, "y": [3, null]})"}},
};

std::vector<std::string> OrderedTexts(const OrderedKind& kind, const DataType& type, int size) {
  size = std::min(size, kind.most);
  std::vector<Value> values;
  values.reserve(size);
  for (int i = 0; i < size; ++i) values.push_back(kind.value(i, size));
  if (IsVariableWidth(type)) {
    std::vector<std::string> words;
    words.reserve(size);
    for (Value& value : values) words.push_back(std::get<std::string>(std::move(value)));
    std::sort(words.data(), words.data() + size);
    values.assign(words.begin(), words.end());
  }
  std::vector<std::string> texts;
  texts.reserve(size);
  for (const Value& value : values) texts.push_back(FormatValue(value, type));
  return texts;
}

}  // namespace

std::vector<std::string> ValuePool::OrderedKinds(int size) {
  std::vector<std::string> names;
  for (const auto& [name, kind] : kOrderedKinds) {
    if (kind.most >= size) names.push_back(name);
  }
  return names;
}

std::vector<std::string> ValuePool::NestedKinds() {
  std::vector<std::string> names;
  names.reserve(kNestedKinds.size());
  for (const auto& [name, texts] : kNestedKinds) names.push_back(name);
  return names;
}

const ValuePool& ValuePool::Of(const std::string& kind, int size) {
  static std::map<std::pair<std::string, int>, ValuePool> pools;
  if (const auto known = pools.find({kind, size}); known != pools.end()) return known->second;
  const bool nested = kNestedKinds.contains(kind);
  const DataType type = Must(ParseType(nested ? kind : kOrderedKinds.at(kind).type));
  ValuePool pool(type, nested ? kNestedKinds.at(kind) : OrderedTexts(kOrderedKinds.at(kind), type, size));
  return pools.emplace(std::pair(kind, size), std::move(pool)).first->second;
}

ValuePool::ValuePool(DataType type, std::vector<std::string> texts)
    : type_(std::move(type)),
      texts_(std::move(texts)),
      negative_zero_(
          static_cast<int>(std::ranges::search(texts_, std::array{"-0.0", "0.0"}).begin() - texts_.begin())) {
  Must(arrow::compute::Initialize());
  arrow::StringBuilder builder;
  Must(builder.AppendValues(texts_));
  const RowNamer name_row = [](int64_t row) { return "pool value " + std::to_string(row); };
  values_ = arrow::MakeArray(Must(ConvertColumn(Must(builder.Finish())->data(), {.type = type_}, name_row, Context())));
}

std::shared_ptr<arrow::Array> ValuePool::Values(const std::vector<int>& ranks) const {
  std::vector<uint8_t> valid(ranks.size());
  for (size_t i = 0; i < ranks.size(); ++i) valid[i] = ranks[i] != kNull;
  arrow::Int32Builder indices;
  Must(indices.AppendValues(ranks.data(), std::ssize(ranks), valid.data()));
  return Must(arrow::compute::Take(*values_, *Must(indices.Finish())));
}

std::vector<int> ValuePool::Ranks(const arrow::ChunkedArray& values) const {
  std::vector<int> ranks;
  if (IsNested(type_)) {
    for (const std::shared_ptr<arrow::Array>& chunk : values.chunks()) {
      for (int64_t row = 0; row < chunk->length(); ++row) {
        int rank = size() - 1;
        while (rank != kNull && !chunk->RangeEquals(row, row + 1, rank, *values_)) --rank;
        ranks.push_back(rank);
      }
    }
  } else {
    // Floats are looked up by their bits, to tell the zeros apart.
    auto lookup_type = values_->type();
    if (IsReal(type_)) lookup_type = type_.id == TypeId::kFloat ? arrow::int32() : arrow::int64();
    const arrow::Datum found =
        Must(arrow::compute::IndexIn(Must(values.View(lookup_type)), Must(values_->View(lookup_type))));
    for (const std::shared_ptr<arrow::Array>& chunk : found.chunks()) {
      const auto* indices = chunk->data()->GetValues<int32_t>(1);
      for (int64_t row = 0; row < chunk->length(); ++row) ranks.push_back(chunk->IsNull(row) ? kNull : indices[row]);
    }
  }
  if (std::count(ranks.data(), ranks.data() + ranks.size(), kNull) != values.null_count()) {
    throw std::runtime_error("read a value that was never written: " + values.ToString());
  }
  return ranks;
}

}  // namespace limno

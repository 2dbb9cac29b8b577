#include "columns.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/compare.h>
#include <arrow/json/from_string.h>
#include <arrow/type.h>

#include "base/text.h"
#include "model/domain.h"

namespace limno {
namespace {

std::string RandomList(size_t count, const std::function<std::string(size_t)>& item) {
  std::vector<std::string> items(count);
  for (size_t i = 0; i < count; ++i) items[i] = item(i);
  return "[" + Join(items) + "]";
}

std::string RandomString(const DataType& type, Dice& dice) {
  static constexpr std::array kCharacters{"a",       "a",      "a", "b",      " ",         "\\u0000",
                                          "\\u007f", "\u00bf", "é", "\ud7ff", "\U0010ffff"};
  std::string text;
  const size_t length = std::min<size_t>(dice.Below(dice.OneIn(4) ? 40 : 4), type.precision);
  for (size_t i = 0; i < length; ++i) text += dice.Pick(kCharacters);
  return '"' + text + '"';
}

std::string RandomJson(const DataType& type, bool nulls, Dice& dice) {
  if (nulls && type.nullable && dice.OneIn(4)) return "null";
  const auto child = [&](size_t i) { return RandomJson(type.children[i].type, nulls, dice); };
  if (type.id == TypeId::kRow) return RandomList(type.children.size(), child);
  if (type.id == TypeId::kArray) return RandomList(dice.Below(4), [&](size_t) { return child(0); });
  if (IsNested(type)) return RandomList(dice.Below(3), [&](size_t) { return RandomList(2, child); });
  if (IsVariableWidth(type)) return RandomString(type, dice);
  if (type.id == TypeId::kBoolean) return dice.OneIn(2) ? "true" : "false";
  if (IsReal(type)) {
    if (dice.OneIn(8)) return dice.Pick(std::array{"0.0", "-0.0", "Inf", "-Inf"});
    if (dice.OneIn(50)) return "NaN";
    const auto digits = static_cast<int32_t>(dice.Bits());
    return std::format("{}e{}", digits, static_cast<int>(dice.Below(50)) - 30);
  }
  const Domain domain(type);
  Int128 count = Int128{static_cast<int64_t>(dice.Bits())} << 64;
  count |= dice.Bits();
  count = (count >> dice.Below(128)) % (domain.max + 1);
  if (dice.OneIn(10)) count = dice.OneIn(2) ? domain.min : domain.max;
  count = std::max(count, domain.min) / domain.step * domain.step;
  std::string text;
  AppendDecimal(text, count, type.scale);
  return type.id == TypeId::kDecimal ? '"' + text + '"' : text;
}

}  // namespace

const Context& SharedContext() {
  static const Context context(ContextOptions{.threads = 1});
  return context;
}

DataType Type(std::string_view sql) { return Must(ParseType(sql)); }

Schema NumberedSchema(std::string_view sql) {
  Schema schema = Must(ParseSchema(sql));
  for (int32_t id = 0; Field& field : schema) field.id = id++;
  return schema;
}

Column FromJson(const std::shared_ptr<arrow::DataType>& type, std::string_view json) {
  return Must(arrow::json::ArrayFromJSONString(type, json))->data();
}

Column FromJson(std::string_view type, std::string_view json) { return FromJson(ToArrow(Type(type)), json); }

testing::AssertionResult SameColumn(const Column& actual, const Column& expected) {
  const auto got = arrow::MakeArray(actual);
  const auto wanted = arrow::MakeArray(expected);
  if (const arrow::Status valid = got->ValidateFull(); !valid.ok())
    return testing::AssertionFailure() << valid.ToString();
  const auto options = arrow::EqualOptions::Defaults().nans_equal(true).signed_zeros_equal(false);
  if (got->Equals(wanted, options)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wanted->Diff(*got);
}

Column RandomColumn(const DataType& type, int64_t rows, Dice& dice) {
  const bool nulls = !dice.OneIn(3);
  const auto offset = static_cast<int64_t>(dice.Below(12));
  const std::string json =
      RandomList(offset + rows + dice.Below(2), [&](size_t) { return RandomJson(type, nulls, dice); });
  return FromJson(ToArrow(type), json)->Slice(offset, rows);
}

}  // namespace limno

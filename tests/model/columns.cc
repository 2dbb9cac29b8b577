#include "columns.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/compare.h>
#include <arrow/json/from_string.h>
#include <arrow/type.h>

namespace limno {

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

}  // namespace limno

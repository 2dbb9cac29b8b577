#pragma once

#include <string>
#include <string_view>

#include <arrow/type_fwd.h>
#include <gtest/gtest.h>

#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"
#include "support/random_data.h"
#include "support/testing.h"

namespace limno {

const Context& SharedContext();

DataType Type(std::string_view sql);
/// With the ids 0, 1, 2 and so on.
Schema NumberedSchema(std::string_view sql);

Column FromJson(const std::shared_ptr<arrow::DataType>& type, std::string_view json);
Column FromJson(std::string_view type, std::string_view json);

/// Whether `actual` is valid Arrow, and has the type and the values of `expected`. NaN equals NaN; -0.0 is not 0.0.
testing::AssertionResult SameColumn(const Column& actual, const Column& expected);

}  // namespace limno

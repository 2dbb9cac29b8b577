#pragma once

#include <random>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>
#include <gtest/gtest.h>

#include "limno/context.h"
#include "model/batch.h"
#include "model/schema.h"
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

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  size_t Below(size_t count) { return engine_() % count; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename Choices>
  const auto& Pick(const Choices& choices) {
    return choices[Below(std::size(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

/// Random values, with or without nulls, that start at a random offset into their buffers.
Column RandomColumn(const DataType& type, int64_t rows, Dice& dice);

}  // namespace limno

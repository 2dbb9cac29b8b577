#pragma once

#include <cstdint>

#include <arrow/type_fwd.h>

#include "limno/types.h"

namespace limno {

/// Chooses a type for a column of text from the values that it is shown: BIGINT, DOUBLE, BOOLEAN, DATE, TIMESTAMP,
/// TIMESTAMP WITH LOCAL TIME ZONE, or else STRING. `ConvertColumn` takes every shown value into that type, and loses
/// nothing: numbers with leading zeros, or with more digits than the number types keep, stay text.
class TypeGuesser {
 public:
  /// `text` is a utf8 column. Its nulls say nothing.
  void Add(const arrow::ArrayData& text);
  void Add(const TypeGuesser& other);
  /// STRING if it was shown no value.
  DataType type() const;

 private:
  static constexpr uint32_t kNothingSeen = UINT32_MAX;

  /// A bit for each type that holds all values so far.
  uint32_t fitting_ = kNothingSeen;
};

}  // namespace limno

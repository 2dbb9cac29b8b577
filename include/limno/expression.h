#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limno/result.h"

namespace limno {

/// A constant in a filter. It takes its type from the column that it is compared with.
struct Literal {
  enum class Kind { kNull, kBoolean, kNumber, kText, kBytes };
  Kind kind = Kind::kNull;
  std::string text;
};

/// A filter on named columns, with SQL's three-valued logic. The default one keeps every row.
struct Expression {
  enum class Op { kAnd, kOr, kNot, kEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual, kIn, kIsNull, kLike };
  Op op = Op::kAnd;
  std::string column;
  std::vector<Literal> literals;
  std::vector<Expression> children;
};

/// Parses the syntax of SQL's `WHERE`.
Result<Expression> ParseFilter(std::string_view text);

}  // namespace limno

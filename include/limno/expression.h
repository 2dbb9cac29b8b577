#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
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
  /// One for a comparison, any number for `kIn`, and for `kLike` a pattern and an optional escape character.
  std::vector<Literal> literals;
  std::vector<Expression> children;
};

/// Parses the syntax of SQL's `WHERE`.
Result<Expression> ParseFilter(std::string_view text);

/// A C++ value on its way to being a `Literal`. Text serves for every type, as in `"2024-03-01 14:30:00"`.
struct Operand : Literal {
  Operand(Literal literal) : Literal(std::move(literal)) {}
  Operand(std::nullptr_t) {}
  Operand(bool value) : Literal{Kind::kBoolean, value ? "true" : "false"} {}
  template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  Operand(T value) : Literal{Kind::kNumber, std::to_string(value)} {}
  Operand(float value);
  Operand(double value);
  Operand(const char* value) : Literal{Kind::kText, value} {}
  Operand(std::string_view value) : Literal{Kind::kText, std::string(value)} {}
  Operand(std::string value) : Literal{Kind::kText, std::move(value)} {}
};

Literal Date(int year, int month, int day);

Expression operator&&(Expression left, Expression right);
Expression operator||(Expression left, Expression right);
Expression operator!(Expression filter);

/// Builds filters: `Col("day") >= Date(2026, 1, 1) && Col("id").In({1, 2})`.
class Col {
 public:
  explicit Col(std::string name) : name_(std::move(name)) {}

  Expression operator==(const Operand& value) const { return Test(Expression::Op::kEqual, {value}); }
  Expression operator!=(const Operand& value) const { return !Test(Expression::Op::kEqual, {value}); }
  Expression operator<(const Operand& value) const { return Test(Expression::Op::kLess, {value}); }
  Expression operator<=(const Operand& value) const { return Test(Expression::Op::kLessOrEqual, {value}); }
  Expression operator>(const Operand& value) const { return Test(Expression::Op::kGreater, {value}); }
  Expression operator>=(const Operand& value) const { return Test(Expression::Op::kGreaterOrEqual, {value}); }
  Expression Between(const Operand& low, const Operand& high) const { return *this >= low && *this <= high; }
  Expression In(const std::vector<Operand>& values) const {
    return Test(Expression::Op::kIn, {values.begin(), values.end()});
  }
  Expression IsNull() const { return Test(Expression::Op::kIsNull, {}); }
  Expression Like(std::string pattern) const { return Test(Expression::Op::kLike, {Operand(std::move(pattern))}); }

 private:
  Expression Test(Expression::Op op, std::vector<Literal> literals) const {
    return {op, name_, std::move(literals), {}};
  }

  std::string name_;
};

}  // namespace limno

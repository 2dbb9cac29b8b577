#include "limno/expression.h"

#include <format>

#include "model/number_text.h"

namespace limno {
namespace {

using Op = Expression::Op;

// Keeps a long chain flat.
Expression Chain(Op op, Expression left, Expression right) {
  Expression chain{.op = op};
  if (left.op == op) {
    chain = std::move(left);
  } else {
    chain.children.push_back(std::move(left));
  }
  chain.children.push_back(std::move(right));
  return chain;
}

}  // namespace

Operand::Operand(float value) : Literal{Kind::kNumber} { AppendReal(text, value); }
Operand::Operand(double value) : Literal{Kind::kNumber} { AppendReal(text, value); }

Literal Date(int year, int month, int day) {
  return {Literal::Kind::kText, std::format("{:04}-{:02}-{:02}", year, month, day)};
}

Expression operator&&(Expression left, Expression right) { return Chain(Op::kAnd, std::move(left), std::move(right)); }
Expression operator||(Expression left, Expression right) { return Chain(Op::kOr, std::move(left), std::move(right)); }

Expression operator!(Expression filter) {
  Expression negation{.op = Op::kNot};
  negation.children.push_back(std::move(filter));
  return negation;
}

}  // namespace limno

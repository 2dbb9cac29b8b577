#include <array>

#include "base/text.h"
#include "base/try.h"
#include "limno/expression.h"
#include "model/change_text.h"
#include "model/characters.h"
#include "model/literal.h"
#include "model/tokens.h"

namespace limno {
namespace {

using Op = Expression::Op;
using Kind = Token::Kind;

struct Comparison {
  std::string_view symbol;
  Op op;
  /// The same test with its sides swapped.
  Op mirrored;
  bool negated = false;
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"=", Op::kEqual, Op::kEqual},
    {"==", Op::kEqual, Op::kEqual},
    {"<>", Op::kEqual, Op::kEqual, true},
    {"!=", Op::kEqual, Op::kEqual, true},
    {"<", Op::kLess, Op::kGreater},
    {"<=", Op::kLessOrEqual, Op::kGreaterOrEqual},
    {">", Op::kGreater, Op::kLess},
    {">=", Op::kGreaterOrEqual, Op::kLessOrEqual},
});

Expression NegatedIf(bool negated, Expression filter) { return negated ? !std::move(filter) : std::move(filter); }
Expression Always(bool answer) { return {.op = answer ? Op::kAnd : Op::kOr}; }

class FilterParser {
 public:
  explicit FilterParser(Tokens tokens) : tokens_(std::move(tokens)) {}

  Result<Expression> Parse() {
    Expression filter = LIMNO_TRY(ParseChain(Op::kOr, 0));
    if (!tokens_.AtEnd()) return tokens_.Expected("AND, OR or the end");
    return filter;
  }

  Result<std::vector<Assignment>> ParseAssignments() {
    std::vector<Assignment> assignments;
    do {
      if (!tokens_.Peek().IsName()) return tokens_.Expected("a column");
      const std::string column = tokens_.Take().text;
      LIMNO_TRY(tokens_.Expect("="));
      assignments.push_back({column, LIMNO_TRY(ParseLiteral(tokens_))});
    } while (tokens_.Accept(","));
    if (!tokens_.AtEnd()) return tokens_.Expected("a comma or the end");
    return assignments;
  }

 private:
  Result<Expression> ParseChain(Op op, int depth) {
    Expression chain{.op = op};
    do {
      chain.children.push_back(LIMNO_TRY(op == Op::kOr ? ParseChain(Op::kAnd, depth) : ParseTerm(depth)));
    } while (tokens_.Accept(op == Op::kOr ? "OR" : "AND"));
    return std::move(chain.children.size() == 1 ? chain.children[0] : chain);
  }

  Result<Expression> ParseTerm(int depth) {
    if (depth > kMaxNesting) return Invalid("a filter may nest {} levels deep at most", kMaxNesting);
    if (tokens_.Accept("NOT")) return !LIMNO_TRY(ParseTerm(depth + 1));
    if (!tokens_.Accept("(")) return AtLiteral(tokens_) ? ParseLiteralFirst() : ParseTest();
    Expression inner = LIMNO_TRY(ParseChain(Op::kOr, depth + 1));
    if (!tokens_.Accept(")")) return tokens_.Expected("AND, OR or \")\"");
    return inner;
  }

  Result<std::string> ParseColumn() {
    if (!tokens_.Peek().IsName() || AtLiteral(tokens_)) return tokens_.Expected("a column");
    const Token& name = tokens_.Take();
    if (tokens_.Accept("("))
      return tokens_.At(name, "filters have no functions; compare the column itself with a value");
    if (tokens_.Accept(".")) {
      return tokens_.At(name,
                        "filters test whole columns, not their fields; if the name has a dot, put it in double quotes");
    }
    return name.text;
  }

  const Comparison* AcceptComparison() {
    const auto found =
        std::ranges::find_if(kComparisons, [&](const Comparison& c) { return tokens_.Accept(c.symbol); });
    return found == kComparisons.end() ? nullptr : &*found;
  }

  Result<Expression> ParseLiteralFirst() {
    const Token& start = tokens_.Peek();
    const Literal literal = LIMNO_TRY(ParseLiteral(tokens_));
    const Comparison* comparison = AcceptComparison();
    if (comparison == nullptr && literal.kind == Literal::Kind::kBoolean) return Always(literal.text == "true");
    if (comparison != nullptr && !AtLiteral(tokens_)) {
      return NegatedIf(comparison->negated, {comparison->mirrored, LIMNO_TRY(ParseColumn()), {literal}});
    }
    // Programs that put filters together like to start with `1 = 1`.
    if (comparison != nullptr && comparison->op == Op::kEqual && tokens_.Peek().kind == Kind::kNumber) {
      const Result<int64_t> left = ParseInteger(literal.text);
      const Result<int64_t> right = ParseInteger(tokens_.Take().text);
      if (start.kind == Kind::kNumber && left.ok() && right.ok())
        return Always((*left == *right) != comparison->negated);
    }
    return tokens_.At(start, "expected a column, but this is a value; column names take double quotes or none");
  }

  Result<Expression> ParseTest() {
    const std::string column = LIMNO_TRY(ParseColumn());
    if (const Comparison* comparison = AcceptComparison()) {
      return NegatedIf(comparison->negated, {comparison->op, column, {LIMNO_TRY(ParseLiteral(tokens_))}});
    }
    if (tokens_.Accept("IS")) {
      const bool negated = tokens_.Accept("NOT");
      return NegatedIf(negated, LIMNO_TRY(ParseIs(Col(column))));
    }
    const bool negated = tokens_.Accept("NOT");
    if (tokens_.Accept("IN")) return NegatedIf(negated, {Op::kIn, column, LIMNO_TRY(ParseList())});
    if (tokens_.Accept("BETWEEN")) {
      const Literal low = LIMNO_TRY(ParseLiteral(tokens_));
      LIMNO_TRY(tokens_.Expect("AND"));
      return NegatedIf(negated, Col(column).Between(low, LIMNO_TRY(ParseLiteral(tokens_))));
    }
    if (tokens_.Accept("LIKE")) {
      Expression like{Op::kLike, column, {LIMNO_TRY(ParseLiteral(tokens_))}};
      if (tokens_.Accept("ESCAPE")) like.literals.push_back(LIMNO_TRY(ParseLiteral(tokens_)));
      return NegatedIf(negated, std::move(like));
    }
    if (negated) return tokens_.Expected("IN, BETWEEN or LIKE");
    if (tokens_.AtEnd() || tokens_.AtOneOf({")", "AND", "OR"})) return Col(column) == true;
    return tokens_.Expected("a comparison, IN, BETWEEN, LIKE or IS");
  }

  Result<Expression> ParseIs(const Col& column) {
    if (tokens_.Accept("NULL")) return column.IsNull();
    const bool wanted = tokens_.Accept("TRUE");
    if (!wanted && !tokens_.Accept("FALSE")) return tokens_.Expected("NULL, TRUE or FALSE");
    return column == wanted && !column.IsNull();
  }

  Result<std::vector<Literal>> ParseList() {
    LIMNO_TRY(tokens_.Expect("("));
    std::vector<Literal> literals;
    if (tokens_.Accept(")")) return literals;
    do {
      literals.push_back(LIMNO_TRY(ParseLiteral(tokens_)));
    } while (tokens_.Accept(","));
    if (!tokens_.Accept(")")) return tokens_.Expected("a comma or \")\"");
    return literals;
  }

  Tokens tokens_;
};

}  // namespace

Result<Expression> ParseFilter(std::string_view text) {
  return FilterParser(LIMNO_TRY(Tokens::Split("filter", text))).Parse();
}

Result<std::vector<Assignment>> ParseAssignments(std::string_view text) {
  return FilterParser(LIMNO_TRY(Tokens::Split("assignment", text))).ParseAssignments();
}

}  // namespace limno

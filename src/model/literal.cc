#include "model/literal.h"

#include "base/try.h"
#include "model/number_text.h"
#include "model/value_text.h"

namespace limno {
namespace {

using Kind = Token::Kind;

bool AtPrefixedString(const Tokens& tokens) {
  return tokens.Peek(1).kind == Kind::kString &&
         tokens.AtOneOf({"DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "UUID", "X"});
}

Result<Literal> ParseNumber(Tokens& tokens) {
  const Token& start = tokens.Peek();
  const std::string sign = tokens.AtOneOf({"-", "+"}) ? tokens.Take().text : "";
  if (tokens.Peek().kind != Kind::kNumber) return tokens.Expected("a value, such as 5 or 'text'");
  Literal number{Literal::Kind::kNumber, sign + tokens.Take().text};
  if (Scaled ignored; !ScanPlainNumber(number.text, 0, ignored) || tokens.AtOneOf({"-", "+", "*", "/", ":"})) {
    return tokens.At(start,
                     "expected one number; dates, times and text take single quotes, and there is no arithmetic");
  }
  return number;
}

}  // namespace

bool AtLiteral(const Tokens& tokens) {
  const Kind kind = tokens.Peek().kind;
  return kind == Kind::kString || kind == Kind::kNumber || tokens.AtOneOf({"-", "+", "NULL", "TRUE", "FALSE"}) ||
         AtPrefixedString(tokens);
}

Result<Literal> ParseLiteral(Tokens& tokens) {
  const Token& start = tokens.Peek();
  if (tokens.Accept("NULL")) return Literal{};
  if (tokens.AtOneOf({"TRUE", "FALSE"})) return Literal{Literal::Kind::kBoolean, Lower(tokens.Take().text)};
  if (AtPrefixedString(tokens) && SameLetters(tokens.Take().text, "X")) {
    Literal bytes{Literal::Kind::kBytes};
    if (AppendFromHex(bytes.text, tokens.Take().text)) return bytes;
    return tokens.At(start, "expected pairs of hexadecimal digits, as in X'00ff'");
  }
  if (tokens.Peek().kind == Kind::kString) return Literal{Literal::Kind::kText, tokens.Take().text};
  if (start.IsName()) {
    return tokens.At(start, std::format("expected a value, but this names a column; text takes single quotes, as in {}",
                                        SqlQuoted(Excerpt(start.text), '\'')));
  }
  return ParseNumber(tokens);
}

}  // namespace limno

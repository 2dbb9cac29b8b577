#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "limno/result.h"

namespace limno {

/// How deep types and filters may nest.
inline constexpr int kMaxNesting = 100;

struct Token {
  enum class Kind { kEnd, kWord, kQuotedName, kString, kNumber, kSymbol };
  Kind kind = Kind::kEnd;
  /// Without its quotes.
  std::string text;
  size_t position = 0;

  bool IsName() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
};

/// SQL text, to be consumed from the front. It refers to the text that it was made from.
class Tokens {
 public:
  /// `subject` names the text in errors, as in "filter".
  static Result<Tokens> Split(std::string_view subject, std::string_view text);

  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();
  bool AtEnd() const { return Peek().kind == Token::Kind::kEnd; }
  /// Whether one of these keywords or symbols comes next.
  bool AtOneOf(std::initializer_list<std::string_view> words) const;

  /// Consumes `phrase` if it comes next: keywords and symbols with spaces between them, in any letter case.
  bool Accept(std::string_view phrase);
  Status Expect(std::string_view phrase);

  /// An error that shows where `token` stands.
  Error At(const Token& token, std::string_view problem, ErrorKind kind = ErrorKind::kInvalid) const;
  Error Expected(std::string_view what) const;

 private:
  std::string_view subject_;
  std::string_view text_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

/// `text` between two `quote`s, as `Tokens` reads it back.
std::string SqlQuoted(std::string_view text, char quote);

}  // namespace limno

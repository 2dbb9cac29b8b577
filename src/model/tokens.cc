#include "model/tokens.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/try.h"
#include "model/characters.h"

namespace limno {
namespace {

using Kind = Token::Kind;

bool InWord(char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == '$' || static_cast<uint8_t>(c) >= 0x80; }

// Takes letters too, so that `12abc` is one bad number.
size_t NumberLength(std::string_view text) {
  size_t end = 1;
  const auto is_exponent_sign = [&] { return (text[end] == '+' || text[end] == '-') && (text[end - 1] | 0x20) == 'e'; };
  while (end < text.size() && (InWord(text[end]) || text[end] == '.' || is_exponent_sign())) ++end;
  return end;
}

// Returns the length with the quotes, or 0 if the closing one is missing.
size_t Unquote(std::string_view text, std::string& content) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      ++i;
      if (i == text.size() || text[i] != text[0]) return i;
    }
    content += text[i];
  }
  return 0;
}

size_t SymbolLength(std::string_view text) {
  const auto starts = [&](std::string_view pair) { return text.starts_with(pair); };
  return std::ranges::any_of(std::array{"<=", ">=", "<>", "!=", "==", "&&", "||"}, starts) ? 2 : 1;
}

}  // namespace

Result<Tokens> Tokens::Split(std::string_view subject, std::string_view text) {
  Tokens tokens;
  tokens.subject_ = subject;
  tokens.text_ = text;
  for (std::string_view rest = Trim(text); !rest.empty();) {
    Token token{.kind = Kind::kSymbol, .position = static_cast<size_t>(rest.data() - text.data())};
    size_t length = SymbolLength(rest);
    if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') {
      token.kind = rest[0] == '\'' ? Kind::kString : Kind::kQuotedName;
      length = Unquote(rest, token.text);
      if (length == 0)
        return tokens.At(token, std::format("this {0} is never closed; inside quotes, write {0}{0}", rest[0]));
    } else {
      if (IsDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && IsDigit(rest[1]))) {
        token.kind = Kind::kNumber;
        length = NumberLength(rest);
      } else if (InWord(rest[0])) {
        token.kind = Kind::kWord;
        length = std::ranges::find_if_not(rest, InWord) - rest.begin();
      }
      token.text = rest.substr(0, length);
    }
    tokens.tokens_.push_back(std::move(token));
    rest = Trim(rest.substr(length));
  }
  tokens.tokens_.push_back({.position = text.size()});
  return tokens;
}

const Token& Tokens::Peek(size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

const Token& Tokens::Take() { return tokens_[std::min(next_++, tokens_.size() - 1)]; }

bool Tokens::AtOneOf(std::initializer_list<std::string_view> words) const {
  const Token& next = Peek();
  return (next.kind == Kind::kWord || next.kind == Kind::kSymbol) &&
         std::ranges::any_of(words, [&](std::string_view word) { return SameLetters(next.text, word); });
}

bool Tokens::Accept(std::string_view phrase) {
  size_t count = 0;
  for (const auto word : std::views::split(phrase, ' ')) {
    const Token& token = Peek(count++);
    const bool bare = token.kind == Kind::kWord || token.kind == Kind::kSymbol;
    if (!bare || !SameLetters(token.text, std::string_view(word))) return false;
  }
  next_ += count;
  return true;
}

Status Tokens::Expect(std::string_view phrase) {
  if (Accept(phrase)) return {};
  return Expected(IsLetter(phrase[0]) ? std::string(phrase) : SqlQuoted(phrase, '"'));
}

Error Tokens::At(const Token& token, std::string_view problem, ErrorKind kind) const {
  if (token.kind == Kind::kEnd) return Fail(kind, "at the end of the {}: {}", subject_, problem);
  return Fail(kind, "at character {} of the {} ({}): {}", CountCharacters(text_.substr(0, token.position)) + 1,
              subject_, Excerpt(text_.substr(token.position), 24), problem);
}

Error Tokens::Expected(std::string_view what) const { return At(Peek(), std::format("expected {}", what)); }

std::string SqlQuoted(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace limno

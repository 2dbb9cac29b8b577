#include "model/variant/path.h"

#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "model/characters.h"
#include "model/tokens.h"

namespace limno {
namespace {

// The first of `wanted` that is not between backquotes, or the end.
size_t FindUnquoted(std::string_view text, std::string_view wanted) {
  bool quoted = false;
  const auto found = std::ranges::find_if(text, [&](char c) {
    quoted ^= c == '`';
    return !quoted && wanted.contains(c);
  });
  return found - text.begin();
}

}  // namespace

Result<VariantPath> ParseVariantPath(std::string_view text) {
  std::string_view rest = text;
  const auto malformed = [&] {
    return Invalid("the path \"{}\" is not valid at \"{}\"; a path looks like $.engine.tags[0] or $['a key']",
                   Excerpt(text), Excerpt(rest));
  };
  if (!rest.starts_with('$')) return malformed();
  rest.remove_prefix(1);
  VariantPath path;
  while (!rest.empty()) {
    PathStep& step = path.emplace_back();
    size_t end = 0;
    if (rest[0] == '.') {
      end = std::min(rest.find_first_of(".[", 1), rest.size());
      if (end == 1) return malformed();
      step.key = rest.substr(1, end - 1);
    } else if (rest.starts_with("['") || rest.starts_with("[\"")) {
      const size_t close = rest.find(std::string{rest[1], ']'}, 2);
      if (close == std::string_view::npos) return malformed();
      step.key = rest.substr(2, close - 2);
      end = close + 2;
    } else {
      const size_t close = rest.find(']');
      if (rest[0] != '[' || close == std::string_view::npos || !IsDigit(rest[1])) return malformed();
      const Result<int64_t> index = ParseInteger(rest.substr(1, close - 1));
      if (!index.ok()) return malformed();
      step.index = *index;
      end = close + 1;
    }
    rest.remove_prefix(end);
  }
  return path;
}

Result<Extract> ParseExtract(std::string_view text) {
  const auto malformed = [&] {
    return Invalid("expected NAME TYPE = COLUMN.path, as in \"heat DOUBLE = data.engine.heat\", but found \"{}\"",
                   Excerpt(text));
  };
  const size_t equals = FindUnquoted(text, "=");
  if (equals == text.size()) return malformed();
  const std::string_view source = Trim(text.substr(equals + 1));
  const size_t path = FindUnquoted(source, ".[");
  Tokens column = LIMNO_TRY(Tokens::Split("column", source.substr(0, path)));
  const Schema fields = LIMNO_TRY(ParseSchema(text.substr(0, equals)));
  if (fields.size() != 1 || !column.Peek().IsName()) return malformed();
  Extract extract{fields[0].name, column.Take().text, "$" + std::string(source.substr(path)), fields[0].type};
  if (!column.AtEnd()) return malformed();
  LIMNO_TRY(ParseVariantPath(extract.path));
  return extract;
}

}  // namespace limno

#include "model/change_text.h"

#include <utility>

#include "base/text.h"
#include "base/try.h"
#include "model/tokens.h"

namespace limno {
namespace {

Result<Token> TakeName(Tokens& tokens) {
  if (!tokens.Peek().IsName()) return tokens.Expected("the name of a column");
  return tokens.Take();
}

// `address.city`
Result<std::string> TakePath(Tokens& tokens) {
  std::string path = LIMNO_TRY(TakeName(tokens)).text;
  while (tokens.Accept(".")) path += '.' + LIMNO_TRY(TakeName(tokens)).text;
  return path;
}

Result<TableChange> Ending(const Tokens& tokens, TableChange change) {
  if (!tokens.AtEnd()) return tokens.Expected("the end");
  return change;
}

Result<TableChange> ParseAdd(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("column", text));
  std::vector<std::string> parents;
  Token name = LIMNO_TRY(TakeName(tokens));
  while (tokens.Accept(".")) parents.push_back(std::exchange(name, LIMNO_TRY(TakeName(tokens))).text);
  Schema fields = LIMNO_TRY(ParseSchema(text.substr(name.position)));
  if (fields.size() != 1) return Invalid("\"{}\" is several columns; add them one by one", text);
  return AddColumn{Join(parents, "."), std::move(fields[0])};
}

Result<TableChange> ParseDrop(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("column", text));
  return Ending(tokens, DropColumn{LIMNO_TRY(TakePath(tokens))});
}

Result<TableChange> ParseRename(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("renaming", text));
  const std::string column = LIMNO_TRY(TakePath(tokens));
  if (!tokens.Accept("TO")) LIMNO_TRY(tokens.Expect("="));
  return Ending(tokens, RenameColumn{column, LIMNO_TRY(TakeName(tokens)).text});
}

Result<TableChange> ParseRetype(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("column", text));
  const std::string column = LIMNO_TRY(TakePath(tokens));
  if (tokens.AtEnd()) return tokens.Expected("the column's new type");
  return RetypeColumn{column, LIMNO_TRY(ParseType(text.substr(tokens.Peek().position)))};
}

Result<TableChange> ParseMove(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("move", text));
  const std::string column = LIMNO_TRY(TakePath(tokens));
  if (tokens.Accept("FIRST")) return Ending(tokens, MoveColumn{column, ""});
  if (!tokens.Accept("AFTER")) return tokens.Expected("FIRST, or AFTER and a column");
  return Ending(tokens, MoveColumn{column, LIMNO_TRY(TakeName(tokens)).text});
}

template <typename Change>
Result<TableChange> ParseTerms(std::string_view text) {
  return Change{SplitTerms(text)};
}

Result<TableChange> ParseSet(std::string_view text) { return LIMNO_TRY(ParseSetOption(text)); }
Result<TableChange> ParseUnset(std::string_view text) { return SetOption{std::string(Trim(text)), std::nullopt}; }

}  // namespace

std::vector<std::string> SplitTerms(std::string_view text) {
  std::vector<std::string> terms;
  if (Trim(text).empty()) return terms;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '`') {
      quote = c;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (c == ',' && depth <= 0) {
      terms.emplace_back(Trim(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  terms.emplace_back(Trim(text.substr(start)));
  return terms;
}

Result<SetOption> ParseSetOption(std::string_view text) {
  const size_t sign = text.find('=');
  if (sign == 0 || sign == std::string_view::npos) return Invalid("\"{}\" is not KEY=VALUE", text);
  return SetOption{std::string(Trim(text.substr(0, sign))), std::string(text.substr(sign + 1))};
}

const std::vector<ChangeSyntax>& ChangeSyntaxes() {
  static const std::vector<ChangeSyntax> syntaxes = {
      {"add", "'A TYPE'", "Add a column, perhaps ending in DEFAULT and a value", ParseAdd},
      {"drop", "A", "Drop a column", ParseDrop},
      {"rename", "A=B", "Rename a column", ParseRename},
      {"retype", "'A TYPE'", "Widen a column's type, or let it be null", ParseRetype},
      {"move", "'A AFTER B'", "Move a column; also 'A FIRST'", ParseMove},
      {"partition-by", "A,B", "Partition new files so; '' for not at all", ParseTerms<SetPartitioning>},
      {"sort-by", "A,B", "Sort new files so; '' for not at all", ParseTerms<SetSortOrder>},
      {"set", "KEY=VALUE", "Set a table option", ParseSet},
      {"unset", "KEY", "Remove a table option", ParseUnset},
  };
  return syntaxes;
}

}  // namespace limno

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limno/table.h"

// Changes to rows and definitions, as users spell them.
namespace limno {

/// `status = 'paid', total = 0`
Result<std::vector<Assignment>> ParseAssignments(std::string_view text);

/// The trimmed parts of `day(at), bucket(16, id)`. Commas in parentheses and quotes do not split. Blank text has none.
std::vector<std::string> SplitTerms(std::string_view text);

/// `key=value`
Result<SetOption> ParseSetOption(std::string_view text);

struct ChangeSyntax {
  std::string_view verb;
  /// What follows the verb.
  std::string_view operand;
  std::string_view help;
  Result<TableChange> (*parse)(std::string_view text);
};

/// Every way to change a definition.
const std::vector<ChangeSyntax>& ChangeSyntaxes();

}  // namespace limno

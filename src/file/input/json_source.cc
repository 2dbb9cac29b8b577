// Arrow's JSON reader is of no use here: it refuses a column whose kind of value changes, rounds decimals through
// doubles when it infers, reads no object as a map, and names no line.
#include <algorithm>

#include "base/text.h"
#include "base/try.h"
#include "file/input/json_columns.h"
#include "file/input/text_blocks.h"
#include "model/characters.h"

namespace limno {
namespace {

Error Malformed(std::string_view line, std::string_view rest) {
  if (line.starts_with('[') || line == "{") {
    return Invalid("expected one JSON object on each line; `jq -c {}` rewrites this file so",
                   line == "{" ? "." : "'.[]'");
  }
  if (!line.starts_with('{')) return Invalid("expected a JSON object, but found: {}", Excerpt(line));
  if (rest.empty()) return Invalid("the JSON object does not end on its line: {}", Excerpt(line));
  return Invalid("the JSON is not valid at character {}: {}", CountCharacters({line.begin(), rest.begin()}) + 1,
                 Excerpt(rest));
}

Result<Rows> Decode(const std::shared_ptr<const TextBlock>& block, const TakesJson& takes_json,
                    const Context& context) {
  const std::string_view text = block->text;
  const bool has_returns = text.contains('\r');
  std::vector<uint32_t> starts;
  JsonSplitter splitter;
  JsonColumns columns(context, takes_json);
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = has_returns ? std::find_if(text.begin() + start, text.end(), [](char c) { return c == '\n' || c == '\r'; }) -
                            text.begin()
                      : text.find('\n', start);
    const std::string_view line = Trim(text.substr(start, end - start));
    if (line.empty()) continue;
    const Status added =
        splitter.Split(line, /*object=*/true) ? columns.Add(splitter.members()) : Malformed(line, splitter.rest());
    if (!added.ok()) return Fail(added.error().kind, "{}: {}", block->NameLine(start), added.error().message);
    starts.push_back(start);
  }
  Rows rows = LIMNO_TRY(columns.Finish());
  rows.name_row = [block, starts = std::move(starts)](int64_t row) { return block->NameLine(starts[row]); };
  return rows;
}

class JsonSource final : public Source {
 public:
  JsonSource(TextBlocks blocks, TakesJson takes_json, Context context)
      : blocks_(std::move(blocks)), takes_json_(std::move(takes_json)), context_(std::move(context)) {}

  Result<Piece> Next() override {
    std::shared_ptr<const TextBlock> block = LIMNO_TRY(blocks_.Next(WholeLines));
    while (block && Trim(block->text).empty()) block = LIMNO_TRY(blocks_.Next(WholeLines));
    if (!block) return Piece();
    return Piece([block, takes_json = takes_json_, context = context_] { return Decode(block, takes_json, context); });
  }

  double share() const override { return blocks_.share(); }

 private:
  TextBlocks blocks_;
  TakesJson takes_json_;
  Context context_;
};

}  // namespace

Result<std::unique_ptr<Source>> OpenJsonLines(SourceArguments arguments) {
  return std::make_unique<JsonSource>(LIMNO_TRY(TextBlocks::Open(arguments.name, std::move(arguments.contents))),
                                      std::move(arguments.takes_json), arguments.context);
}

}  // namespace limno

#include "table/row_kinds.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/buffers.h"
#include "model/characters.h"

namespace limno {

Result<Column> ParseRowKinds(const arrow::ArrayData& text, std::string_view column_name, const RowNamer& name_row,
                             const Context& context) {
  static constexpr std::array<std::string_view, 4> kSpellings{"+I", "-U", "+U", "-D"};
  const std::shared_ptr<arrow::Buffer> buffer = LIMNO_TRY(Allocate<int8_t>(text.length, context));
  auto* kinds = buffer->mutable_data_as<int8_t>();
  const Strings strings(text);
  const Validity valid(text);
  for (int64_t row = 0; row < text.length; ++row) {
    const std::string_view word = valid[row] ? Trim(strings[row]) : "";
    const auto* found =
        std::ranges::find_if(kSpellings, [&](std::string_view kind) { return SameLetters(kind, word); });
    if (found == kSpellings.end()) {
      return Invalid("{}, column \"{}\": \"{}\" is not a row kind; use +I, -U, +U or -D", name_row(row), column_name,
                     Excerpt(word));
    }
    kinds[row] = static_cast<int8_t>(found - kSpellings.begin());
  }
  return arrow::ArrayData::Make(arrow::int8(), text.length, {nullptr, buffer}, 0);
}

}  // namespace limno

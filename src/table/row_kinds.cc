#include "table/row_kinds.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/buffers.h"
#include "model/characters.h"

namespace limno {
namespace {

constexpr std::array<std::string_view, 4> kSpellings{"+I", "-U", "+U", "-D"};

}  // namespace

Result<Column> ParseRowKinds(const arrow::ArrayData& text, std::string_view column_name, const RowNamer& name_row,
                             const Context& context) {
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

Result<Column> RowKindNames(const arrow::ArrayData& kinds, const Context& context) {
  const std::shared_ptr<arrow::Buffer> offsets = LIMNO_TRY(Allocate<int32_t>(kinds.length + 1, context));
  const std::shared_ptr<arrow::Buffer> bytes = LIMNO_TRY(Allocate<char>(2 * kinds.length, context));
  auto* starts = offsets->mutable_data_as<int32_t>();
  for (int32_t row = 0; row <= kinds.length; ++row) starts[row] = 2 * row;
  char* out = bytes->mutable_data_as<char>();
  for (const uint8_t kind : std::span(kinds.GetValues<uint8_t>(1), kinds.length)) {
    if (kind >= kSpellings.size()) return Corrupt("a data file has the unknown row kind {}", kind);
    out = std::copy_n(kSpellings[kind].begin(), 2, out);
  }
  return arrow::ArrayData::Make(arrow::utf8(), kinds.length, {nullptr, offsets, bytes}, 0);
}

// Both have the ids that Iceberg reserves for them, which Paimon does not use.
const Field& RowKindField() {
  static const Field kField{2147483543, "_row_kind", {.nullable = false, .precision = kUnlimitedLength}};
  return kField;
}

const Field& CommitField() {
  static const Field kField{2147483541, "_snapshot_id", {.id = TypeId::kBigInt, .nullable = false}};
  return kField;
}

}  // namespace limno

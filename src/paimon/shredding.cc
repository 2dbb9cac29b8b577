#include "paimon/shredding.h"

#include <algorithm>
#include <array>

#include "base/try.h"
#include "model/number_text.h"
#include "model/variant/type.h"
#include "paimon/metadata/type_json.h"

namespace limno::paimon {
namespace {

Status ParseShapes(std::string_view text, ShreddingOptions& options) {
  DataType row = LIMNO_TRY(ParseTypeJson(text));
  if (row.id != TypeId::kRow)
    return Invalid("expected a ROW with a field for each column, but found {}", ToString(row));
  options.shapes = std::move(row.children);
  return {};
}

Status ParseShare(std::string_view text, ShreddingOptions& options) {
  if (ScanReal(Trim(text), options.min_share) == Flaw::kNone && options.min_share >= 0 && options.min_share <= 1)
    return {};
  return Invalid("\"{}\" is not a number from 0 to 1", text);
}

constexpr auto kSpecs = std::to_array<OptionSpec<ShreddingOptions>>({
    {"parquet.variant.shreddingSchema", "", "The old name of variant.shreddingSchema.", ParseShapes},
    {"variant.shreddingSchema", "",
     "The parts of VARIANT columns that get Parquet columns of their own, as a ROW in JSON.", ParseShapes},
    {"variant.inferShreddingSchema", "false",
     "Without variant.shreddingSchema, chooses them from each file's first rows.",
     option::Flag<&ShreddingOptions::infer>},
    {"variant.shredding.maxInferBufferRow", "4096", "The number of those rows.",
     option::Count<&ShreddingOptions::sample_rows, 1>},
    {"variant.shredding.minFieldCardinalityRatio", "0.1", "The share of those rows that must have a key.", ParseShare},
    {"variant.shredding.maxSchemaWidth", "300", "The most columns that are chosen. A scalar takes two.",
     option::Count<&ShreddingOptions::max_width, 0>},
    {"variant.shredding.maxSchemaDepth", "50", "How deep in a value they may lie.",
     option::Count<&ShreddingOptions::max_depth, 0>},
});

}  // namespace

std::span<const OptionSpec<ShreddingOptions>> ShreddingSpecs() { return kSpecs; }

Status CheckShredding(const TableSchema& schema) {
  LIMNO_TRY(ShreddingOf(schema));
  return {};
}

Result<std::shared_ptr<const Shredding>> ShreddingOf(const TableSchema& schema) {
  if (std::ranges::none_of(schema.fields, HasVariant, &Field::type)) return nullptr;
  ShreddingOptions options;
  LIMNO_TRY(ApplyOptions(ShreddingSpecs(), schema.raw_options, options));
  if (!options.shapes && !options.infer) return nullptr;
  for (const Field& shape : options.shapes.value_or(Schema())) {
    LIMNO_TRY(Naming("option variant.shreddingSchema", ShreddedType(shape.type)));
  }
  return std::make_shared<const Shredding>(std::move(options));
}

}  // namespace limno::paimon

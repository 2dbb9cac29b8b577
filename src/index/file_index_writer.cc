#include <utility>

#include "base/tasks.h"
#include "index/column_index.h"
#include "index/container.h"
#include "model/domain.h"
#include "model/gather.h"

namespace limno {
namespace {

bool Takes(IndexKind kind, const DataType& type) {
  const bool counted = IsInteger(type) || IsTemporal(type);
  const bool listed = counted || IsReal(type) || IsText(type) || type.id == TypeId::kBoolean;
  switch (kind) {
    case IndexKind::kBloomFilter:
      return counted || IsReal(type) || IsVariableWidth(type);
    case IndexKind::kBitmap:
      return listed;
    case IndexKind::kBitSlices:
      return counted || type.id == TypeId::kDecimal;
    case IndexKind::kRangeBitmap:
      return type.id == TypeId::kDecimal ? type.precision <= 18 : listed && !KeyType(type).coarse;
  }
  std::unreachable();
}

std::unique_ptr<IndexBuilder> NewBuilder(const IndexSpec& spec) {
  switch (spec.kind) {
    case IndexKind::kBloomFilter:
      return NewBloomFilterBuilder(spec);
    case IndexKind::kBitmap:
      return NewCodingBuilder(spec, EncodeBitmap);
    case IndexKind::kBitSlices:
      return NewCodingBuilder(spec, EncodeBitSlices);
    case IndexKind::kRangeBitmap:
      return NewCodingBuilder(spec, EncodeRangeBitmap);
  }
  std::unreachable();
}

// Null where a map lacks the key.
Result<Column> ValuesOfKey(const arrow::ArrayData& maps, const IndexSpec& spec, const Context& context) {
  const arrow::ArrayData& entries = *maps.child_data[0];
  const Column& values = entries.child_data[1];
  if (values->length == 0) return Repeat({}, spec.type, maps.length, context);
  const Strings keys(*entries.child_data[0]);
  const Validity has_map(maps);
  const Validity has_value(*values);
  const auto* offsets = maps.GetValues<int32_t>(1);
  std::vector<uint32_t> found(maps.length);
  const auto validity = LIMNO_TRY(MakeBitmap(maps.length, context, [&](int64_t row) {
    if (!has_map[row]) return false;
    for (int64_t at = entries.offset + offsets[row + 1]; at-- > entries.offset + offsets[row];) {
      if (keys[at] == *spec.map_key) return has_value[found[row] = at];
    }
    return false;
  }));
  Column taken = LIMNO_TRY(Take(values, found, context))->Copy();
  taken->buffers[0] = validity;
  taken->null_count = arrow::kUnknownNullCount;
  return taken;
}

}  // namespace

Status CheckIndex(const IndexSpec& spec) {
  const std::string_view kind = kIndexNames[std::to_underlying(spec.kind)];
  if (!Takes(spec.kind, spec.type)) {
    return Unsupported("a {} index cannot hold \"{}\", which is {}", kind, spec.name, ToString(spec.type));
  }
  if (spec.kind == IndexKind::kBloomFilter && (spec.false_positives >= 1 || BloomFilterBits(spec) > INT32_MAX - 8)) {
    return Invalid("the {} of \"{}\" needs an fpp below 1, and few enough items to stay under 256 MiB", kind,
                   spec.name);
  }
  return {};
}

FileIndexWriter::FileIndexWriter(std::span<const IndexSpec> specs, Context context)
    : specs_(specs), context_(std::move(context)) {
  for (const IndexSpec& spec : specs) builders_.push_back(NewBuilder(spec));
}

Status FileIndexWriter::Add(const std::function<Result<Column>(size_t column)>& fetch) {
  return ParallelFor(context_, specs_.size(), [&](size_t i) -> Status {
    const Column column = LIMNO_TRY(fetch(specs_[i].column));
    builders_[i]->Add(*(specs_[i].map_key ? LIMNO_TRY(ValuesOfKey(*column, specs_[i], context_)) : column));
    return {};
  });
}

Result<std::optional<std::string>> FileIndexWriter::Finish() {
  std::vector<std::optional<std::string>> built(specs_.size());
  LIMNO_TRY(ParallelFor(context_, specs_.size(), [&](size_t i) -> Status {
    built[i] = std::exchange(builders_[i], nullptr)->Finish();
    return {};
  }));
  std::vector<NamedIndex<std::string>> indexes;
  for (size_t i = 0; i < built.size(); ++i) {
    const std::string_view kind = kIndexNames[std::to_underlying(specs_[i].kind)];
    if (built[i]) indexes.push_back({specs_[i].name, std::string(kind), *std::move(built[i])});
  }
  return EncodeContainer(std::move(indexes));
}

}  // namespace limno

#include "file/parquet/leaf_encoder.h"

#include <bit>
#include <optional>

#include <parquet/encoding.h>
#include <parquet/schema.h>

#include "file/parquet/physical.h"
#include "model/buffers.h"

namespace limno {
namespace {

using parquet::Encoding;
using Physical = parquet::Type;

constexpr size_t kBoundLength = 64;

// The bits that DELTA_BINARY_PACKED would spend on a value, from a sample; nothing if it would save too few.
template <typename T>
std::optional<int> DeltaBits(std::string_view plain) {
  using Unsigned = std::make_unsigned_t<T>;
  constexpr size_t kStretch = 64;
  const auto* values = reinterpret_cast<const Unsigned*>(plain.data());
  const size_t count = plain.size() / sizeof(T);
  int bits = 0;
  int stretches = 0;
  for (size_t begin = 1; begin + kStretch <= count; begin += std::max(kStretch, count / 16), ++stretches) {
    T least = std::numeric_limits<T>::max();
    T most = std::numeric_limits<T>::min();
    for (size_t i = begin; i < begin + kStretch; ++i) {
      least = std::min(least, static_cast<T>(values[i] - values[i - 1]));
      most = std::max(most, static_cast<T>(values[i] - values[i - 1]));
    }
    bits += std::bit_width(static_cast<Unsigned>(most) - static_cast<Unsigned>(least));
  }
  if (stretches == 0 || bits > stretches * static_cast<int>(sizeof(T)) * 7) return std::nullopt;
  return (bits + stretches - 1) / stretches;
}

template <typename Type>
void AppendDeltas(std::string_view plain, const parquet::ColumnDescriptor& column, const Context& context,
                  PageBody& body) {
  using T = Type::c_type;
  const auto encoder =
      parquet::MakeTypedEncoder<Type>(Encoding::DELTA_BINARY_PACKED, false, &column, ArrowPool(context));
  encoder->Put(reinterpret_cast<const T*>(plain.data()), static_cast<int>(plain.size() / sizeof(T)));
  body.Append(std::string_view(*encoder->FlushValues()));
}

void AppendPlainStrings(const Strings& strings, int64_t count, PageBody& body) {
  const int32_t end = strings.offsets[count];
  char* out = body.Reserve((count * 4) + (end - strings.offsets[0]) + kShortCopy);
  for (int64_t i = 0; i < count; ++i) {
    const int32_t start = strings.offsets[i];
    const int32_t length = strings.offsets[i + 1] - start;
    std::memcpy(out, &length, 4);
    CopyString(out + 4, strings.bytes + start, length, end - start);
    out += 4 + length;
  }
  body.Keep(out);
}

Encoding::type AppendIndices(std::span<const uint32_t> indices, size_t dictionary_size, PageBody& body) {
  const char bits = static_cast<char>(std::bit_width((dictionary_size - 1) | 1));
  body.Append({&bits, 1});
  body.AppendPacked(indices, bits);
  return Encoding::RLE_DICTIONARY;
}

}  // namespace

LeafEncoder::LeafEncoder(const parquet::ColumnDescriptor& column, DataType type, bool deltas, PageCompressor compressor,
                         Context context)
    : column_(column),
      type_(std::move(type)),
      deltas_(deltas),
      compressor_(std::move(compressor)),
      context_(std::move(context)) {}

Result<int64_t> LeafEncoder::AddPage(const ShreddedLeaf& leaf, int64_t first_row) {
  // One for each thread rather than each column, so that it stays in the cache.
  thread_local PageBody body;
  body.Clear();
  const int64_t slots = leaf.definitions.empty() ? leaf.values->length : std::ssize(leaf.definitions);
  if (column_.max_repetition_level() > 0) body.AppendLevels(leaf.repetitions, column_.max_repetition_level());
  if (column_.max_definition_level() > 0 && leaf.definitions.empty()) {
    body.AppendFullLevels(slots, column_.max_definition_level());
  } else if (column_.max_definition_level() > 0) {
    body.AppendLevels(leaf.definitions, column_.max_definition_level());
  }
  const Encoding::type encoding = LIMNO_TRY(AppendValues(*leaf.values, body));
  if (body.view().size() > INT32_MAX / 2) return Unsupported("a page of column {} would pass 1 GiB", column_.name());

  StatsCollector stats;
  stats.Add(*leaf.values);
  chunk_stats_.Add(stats);
  const int64_t nulls = slots - leaf.values->length;
  chunk_nulls_ += nulls;
  const PageHeader header{.type = PageHeader::kData, .slots = static_cast<int32_t>(slots), .encoding = encoding};
  EncodedPage& page = chunk_.pages.emplace_back(LIMNO_TRY(Seal(header, body.view())));
  page.stats = LIMNO_TRY(EncodeStats(stats, nulls, nulls == slots));
  page.first_row = first_row;
  return page.stored->size();
}

Result<EncodedPage> LeafEncoder::Seal(PageHeader header, std::string_view body) {
  std::shared_ptr<arrow::Buffer> stored = LIMNO_TRY(compressor_.Compress(body, header.type == PageHeader::kData));
  header.size = static_cast<int32_t>(body.size());
  header.stored_size = static_cast<int32_t>(stored->size());
  header.checksum = PageChecksum(std::string_view(*stored));
  return EncodedPage{header, std::move(stored)};
}

Result<Encoding::type> LeafEncoder::AppendValues(const arrow::ArrayData& values, PageBody& body) {
  thread_local std::vector<uint32_t> indices;
  const Physical::type physical = column_.physical_type();
  if (values.length == 0) {
    // Readers expect no dictionary page after a plain one.
    if (dictionary_.size() > 0 && !chunk_.dictionary_ended) return AppendIndices({}, dictionary_.size(), body);
    chunk_.dictionary_ended = true;
    return Encoding::PLAIN;
  }
  if (physical == Physical::BYTE_ARRAY) {
    const Strings strings(values);
    chunk_.string_bytes += strings.offsets[values.length] - strings.offsets[0];
    chunk_.dictionary_ended = chunk_.dictionary_ended || !dictionary_.Index(strings, values.length, indices);
    if (!chunk_.dictionary_ended) return AppendIndices(indices, dictionary_.size(), body);
    AppendPlainStrings(strings, values.length, body);
    return Encoding::PLAIN;
  }
  const std::shared_ptr<arrow::Buffer> buffer = LIMNO_TRY(ToPlain(values, column_, type_, context_));
  const std::string_view plain(*buffer);
  std::optional<int> delta_bits;
  if (deltas_ && physical == Physical::INT32) delta_bits = DeltaBits<int32_t>(plain);
  if (deltas_ && physical == Physical::INT64) delta_bits = DeltaBits<int64_t>(plain);
  if (const size_t width = plain.size() / values.length;
      physical != Physical::BOOLEAN && physical != Physical::FIXED_LEN_BYTE_ARRAY && width <= 8) {
    // A dictionary must beat deltas; one value makes a single run, which beats anything.
    const size_t limit = delta_bits ? size_t{1} << std::clamp(*delta_bits - 1, 0, 14) : SIZE_MAX;
    chunk_.dictionary_ended = chunk_.dictionary_ended || !dictionary_.Index(plain, width, limit, indices);
    if (!chunk_.dictionary_ended) return AppendIndices(indices, dictionary_.size(), body);
  }
  if (!delta_bits) {
    body.Append(plain);
    return Encoding::PLAIN;
  }
  (physical == Physical::INT32 ? AppendDeltas<parquet::Int32Type> : AppendDeltas<parquet::Int64Type>)(plain, column_,
                                                                                                      context_, body);
  return Encoding::DELTA_BINARY_PACKED;
}

Result<parquet::EncodedStatistics> LeafEncoder::EncodeStats(const StatsCollector& values, int64_t nulls,
                                                            bool all_null) const {
  parquet::EncodedStatistics encoded;
  encoded.set_null_count(nulls);
  encoded.all_null_value = all_null;
  encoded.set_is_signed(column_.sort_order() == parquet::SortOrder::SIGNED);
  ColumnStats stats = TruncateBounds(values.stats(), type_, kBoundLength);
  if (IsNull(stats.min) || column_.sort_order() == parquet::SortOrder::UNKNOWN) return encoded;
  // Readers take the bound of a fixed-length column to have that length.
  if (std::cmp_greater(column_.type_length(), kBoundLength)) return encoded;
  // Parquet's bounds must cover both zeros.
  if (stats.min == Value{0.0}) stats.min = -0.0;
  if (stats.max == Value{0.0}) stats.max = 0.0;
  const auto encode = [&](const Value& bound) -> Result<std::string> {
    if (const auto* bytes = std::get_if<std::string>(&bound)) return *bytes;
    const Column column = LIMNO_TRY(Repeat(bound, type_, 1, context_));
    return LIMNO_TRY(ToPlain(*column, column_, type_, context_))->ToString();
  };
  encoded.set_min(LIMNO_TRY(encode(stats.min)));
  encoded.set_max(LIMNO_TRY(encode(stats.max)));
  return encoded;
}

Result<EncodedChunk> LeafEncoder::FinishChunk() {
  chunk_.stats = LIMNO_TRY(EncodeStats(chunk_stats_, chunk_nulls_, false));
  if (const auto values = static_cast<int32_t>(dictionary_.size()); values > 0) {
    const PageHeader header{.type = PageHeader::kDictionary, .slots = values, .encoding = Encoding::PLAIN};
    chunk_.pages.insert(chunk_.pages.begin(), LIMNO_TRY(Seal(header, dictionary_.plain())));
  }
  file_stats_.Add(std::exchange(chunk_stats_, {}));
  dictionary_ = {};
  file_nulls_ += std::exchange(chunk_nulls_, 0);
  return std::exchange(chunk_, {});
}

}  // namespace limno

#include "file/parquet/page_decoder.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <parquet/column_reader.h>
#include <parquet/encoding.h>
#include <parquet/schema.h>

#include "file/parquet/widths.h"
#include "model/buffers.h"
#include "model/vectorized.h"

namespace limno {
namespace {

using Body = std::span<const uint8_t>;
using parquet::Encoding;

// Far above what writers put in a page; a damaged count must not become a huge allocation.
constexpr int kMaxPageSlots = 1 << 27;

void Require(bool holds, const char* otherwise) {
  if (!holds) throw parquet::ParquetException(otherwise);
}

template <typename T>
T* Room(std::vector<T>& storage, size_t count) {
  if (storage.size() < count) storage.resize(count);
  return storage.data();
}

Body TakeFront(Body& body, int64_t length) {
  Require(length >= 0 && length <= std::ssize(body), "a page is shorter than its levels");
  return std::exchange(body, body.subspan(length)).first(length);
}

// Whether run-length encoded levels start with one run of `level` over the whole page.
bool IsOneRun(Body levels, int count, int16_t level) {
  uint64_t header = 0;
  for (size_t i = 0; i + 1 < levels.size() && i < 5; ++i) {
    header |= uint64_t{levels[i] & 0x7fU} << (7 * i);
    if (levels[i] < 0x80) return header == uint64_t{2} * count && levels[i + 1] == level;
  }
  return false;
}

LIMNO_VECTORIZED uint32_t Greatest(const int32_t* indices, int count) {
  uint32_t greatest = 0;
  for (int i = 0; i < count; ++i) greatest = std::max(greatest, static_cast<uint32_t>(indices[i]));
  return greatest;
}

template <typename Type>
int DecodeAs(parquet::Decoder& decoder, void* out, int count) {
  return dynamic_cast<parquet::TypedDecoder<Type>&>(decoder).Decode(static_cast<Type::c_type*>(out), count);
}

int DecodeWith(parquet::Decoder& decoder, const parquet::ColumnDescriptor& column, uint8_t* out, int count) {
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return DecodeAs<parquet::BooleanType>(decoder, out, count);
    case parquet::Type::INT32:
      return DecodeAs<parquet::Int32Type>(decoder, out, count);
    case parquet::Type::INT64:
      return DecodeAs<parquet::Int64Type>(decoder, out, count);
    case parquet::Type::FLOAT:
      return DecodeAs<parquet::FloatType>(decoder, out, count);
    case parquet::Type::DOUBLE:
      return DecodeAs<parquet::DoubleType>(decoder, out, count);
    case parquet::Type::BYTE_ARRAY:
      return DecodeAs<parquet::ByteArrayType>(decoder, out, count);
    default: {
      std::vector<parquet::FixedLenByteArray> pointers(count);
      const int decoded = DecodeAs<parquet::FLBAType>(decoder, pointers.data(), count);
      for (int i = 0; i < decoded; ++i) out = std::copy_n(pointers[i].ptr, column.type_length(), out);
      return decoded;
    }
  }
}

void SplitPlainStrings(Body body, int count, parquet::ByteArray* out) {
  size_t position = 0;
  for (int i = 0; i < count; ++i) {
    Require(position + 4 <= body.size(), "a page is shorter than its strings");
    uint32_t length = 0;
    std::memcpy(&length, body.data() + position, 4);
    out[i] = {length, body.data() + position + 4};
    position += size_t{4} + length;
  }
  Require(position <= body.size(), "a page is shorter than its strings");
}

}  // namespace

PageDecoder::PageDecoder(InputFile& file, const parquet::ColumnChunkMetaData& chunk,
                         const parquet::ColumnDescriptor& column, const Context& context)
    : column_(column), context_(context), width_(ValueWidth(column)), source_(file, chunk, column, context) {}

PageDecoder::~PageDecoder() = default;

size_t PageDecoder::ValueWidth(const parquet::ColumnDescriptor& column) {
  if (column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY) return column.type_length();
  return parquet::GetTypeByteSize(column.physical_type());
}

void PageDecoder::Load(int64_t slot, int64_t next) {
  const bool was_cut_short = slot < source_.end_slot();
  if (was_cut_short) source_.Rewind();
  const bool may_cut = !was_cut_short && column_.max_definition_level() <= 1 && column_.max_repetition_level() == 0 &&
                       column_.physical_type() != parquet::Type::BOOLEAN;
  const StoredPage stored = source_.Next(slot, may_cut ? next : 0);
  const PageHeader& page = stored.header;
  if (page.type == PageHeader::kDictionary) return LoadDictionary(stored);
  Require(page.slots <= kMaxPageSlots, "a page has too many values");
  Require(page.encoding >= 0 && page.encoding < Encoding::UNDEFINED, "a page has an unknown encoding");
  const auto encoding = static_cast<Encoding::type>(page.encoding);
  page_ = {.slots = {source_.end_slot() - page.slots, source_.end_slot()}};
  Body body = stored.body;
  int count = DecodeLevels(page, body);
  if (!stored.whole) count = CutToValues(body, count);
  if (encoding == Encoding::RLE_DICTIONARY || encoding == Encoding::PLAIN_DICTIONARY) {
    DecodeIndices(body, count);
  } else {
    page_.values = DecodeValues(encoding, body, count, decoded_);
    if (encoding == Encoding::PLAIN) page_.readable_end = body.data() + body.size();
  }
  if (count < page_.slots.size()) SpreadOverNulls(count);
}

// Ends the page before the first of its `count` plain values that `body` lacks. Returns how many it has.
int PageDecoder::CutToValues(Body body, int count) {
  int whole = 0;
  if (column_.physical_type() != parquet::Type::BYTE_ARRAY) {
    whole = static_cast<int>(std::min<size_t>(count, body.size() / std::max<size_t>(width_, 1)));
  } else {
    for (uint32_t length = 0; whole < count && body.size() >= 4; ++whole, body = body.subspan(size_t{4} + length)) {
      std::memcpy(&length, body.data(), 4);
      if (length > body.size() - 4) break;
    }
  }
  int64_t slots = page_.definitions == nullptr ? whole : 0;
  for (int seen = 0; page_.definitions != nullptr && seen < whole; ++slots)
    seen += static_cast<int>(page_.definitions[slots] == 1);
  page_.slots.end = page_.slots.begin + slots;
  return whole;
}

void PageDecoder::LoadDictionary(const StoredPage& page) {
  const int count = page.header.slots;
  Require(count <= std::ssize(page.body), "a dictionary is shorter than its values");
  dictionary_page_.assign_range(page.body);
  dictionary_page_.resize(page.body.size() + kShortCopy);
  const uint8_t* values =
      DecodeValues(Encoding::PLAIN, Body(dictionary_page_).first(page.body.size()), count, decoded_);
  dictionary_.assign(values, values + (count * width_));
  dictionary_.resize(dictionary_.size() + width_);
}

// Returns how many slots have a value, and leaves `body` at those values.
int PageDecoder::DecodeLevels(const PageHeader& page, Body& body) {
  const int slots = page.slots;
  const auto next_levels = [&](bool repetitions) {
    if (page.type == PageHeader::kDataV2)
      return TakeFront(body, repetitions ? page.repetition_bytes : page.definition_bytes);
    if ((repetitions ? column_.max_repetition_level() : column_.max_definition_level()) == 0) return Body{};
    Require((repetitions ? page.repetition_encoding : page.definition_encoding) == PageHeader::kRunLength,
            "levels in the BIT_PACKED encoding are not supported");
    int32_t length = 0;
    std::memcpy(&length, TakeFront(body, 4).data(), 4);
    return TakeFront(body, length);
  };
  const auto decode = [&](Body levels, int16_t max_level, std::vector<int16_t>& storage) {
    parquet::LevelDecoder decoder;
    decoder.SetDataV2(static_cast<int32_t>(levels.size()), max_level, slots, levels.data());
    Require(decoder.Decode(slots, Room(storage, slots)) == slots, "a page has fewer levels than values");
    return storage.data();
  };
  const Body repetitions = next_levels(true);
  const Body definitions = next_levels(false);
  const int16_t defined = column_.max_definition_level();
  if (column_.max_repetition_level() > 0) {
    page_.repetitions = decode(repetitions, column_.max_repetition_level(), repetitions_);
  }
  if (defined == 0 || IsOneRun(definitions, slots, defined)) return slots;
  page_.definitions = decode(definitions, defined, definitions_);
  return static_cast<int>(std::count(page_.definitions, page_.definitions + slots, defined));
}

const uint8_t* PageDecoder::DecodeValues(Encoding::type encoding, Body body, int count, std::vector<uint8_t>& storage) {
  const parquet::Type::type physical = column_.physical_type();
  if (count == 0) return nullptr;
  if (encoding == Encoding::PLAIN && physical != parquet::Type::BOOLEAN && physical != parquet::Type::BYTE_ARRAY) {
    Require(count * width_ <= body.size(), "a page is shorter than its values");
    return body.data();
  }
  uint8_t* out = Room(storage, count * width_);
  if (encoding == Encoding::PLAIN && physical == parquet::Type::BYTE_ARRAY) {
    SplitPlainStrings(body, count, reinterpret_cast<parquet::ByteArray*>(out));
    return out;
  }
  decoder_ = parquet::MakeDecoder(physical, encoding, &column_, ArrowPool(context_));
  decoder_->SetData(count, body.data(), static_cast<int>(body.size()));
  Require(DecodeWith(*decoder_, column_, out, count) == count, "a page has fewer values than levels");
  return out;
}

void PageDecoder::DecodeIndices(Body body, int count) {
  Require(!dictionary_.empty(), "a column lacks its dictionary");
  page_.indices = Room(indices_, page_.slots.size());
  page_.values = dictionary_.data();
  page_.readable_end = dictionary_page_.data() + dictionary_page_.size();
  if (count == 0) return;
  const auto decoder = parquet::MakeDictDecoder<parquet::Int32Type>(nullptr, ArrowPool(context_));
  decoder->SetData(count, body.data(), static_cast<int>(body.size()));
  Require(decoder->DecodeIndices(count, indices_.data()) == count, "a page has fewer values than levels");
  Require(Greatest(page_.indices, count) < (dictionary_.size() / width_) - 1, "an index lies outside its dictionary");
}

void PageDecoder::SpreadOverNulls(int count) {
  const int16_t defined = column_.max_definition_level();
  const int16_t* definitions = page_.definitions;
  const int64_t slots = page_.slots.size();
  if (page_.indices != nullptr) {
    const auto null_index = static_cast<int32_t>((dictionary_.size() / width_) - 1);
    for (int64_t slot = slots - 1; slot >= 0; --slot) {
      const bool valid = definitions[slot] == defined;
      count -= static_cast<int>(valid);
      indices_[slot] = valid ? indices_[count] : null_index;
    }
    return;
  }
  const std::vector<uint8_t> zeros(width_);
  uint8_t* out = Room(spread_, slots * width_);
  const uint8_t* next = std::exchange(page_.values, out);
  VisitWidth(width_, [&](auto width) {
    for (int64_t slot = 0; slot < slots; ++slot) {
      const size_t valid = definitions[slot] == defined;
      const std::array<const uint8_t*, 2> choices{zeros.data(), next};  // A branch here would often be mispredicted.
      std::memcpy(out + (slot * width), choices[valid], width);
      next += valid * width;
    }
  });
}

}  // namespace limno

#include "file/parquet/page_header.h"

#include <array>
#include <stdexcept>

#include <libdeflate.h>

namespace limno {
namespace {

// The types of Thrift's compact protocol.
enum Wire : uint8_t { kStop, kTrue, kFalse, kByte, kI16, kI32, kI64, kDouble, kBinary, kList, kSet, kMap, kStruct };

// The fields of a page header.
enum : uint8_t { kType = 1, kSize, kStoredSize, kChecksum, kDataPart, kIndexPart, kDictionaryPart, kDataV2Part };

// Past the end of its bytes it reads zeros, which end every loop.
class CompactReader {
 public:
  explicit CompactReader(std::string_view bytes) : bytes_(bytes) {}

  bool ran_out() const { return position_ > bytes_.size(); }
  size_t position() const { return position_; }

  // Calls `read(id, type)` for each field of a struct, and skips those for which it returns false.
  void Struct(auto read, int depth = 0) {
    int id = 0;
    for (uint8_t tag = Byte(); tag != kStop; tag = Byte()) {
      id = tag >> 4 != 0 ? (id + (tag >> 4)) & 0xffff : Integer() & 0xffff;
      if (!read(id, tag & 15)) Skip(tag & 15, depth + 1);
    }
  }

  bool Integer(int type, int32_t& out) {
    if (type == kI32) out = Integer();
    return type == kI32;
  }

 private:
  uint8_t Byte() { return position_++ < bytes_.size() ? bytes_[position_ - 1] : 0; }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = Byte();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw std::runtime_error("a page header is damaged");
  }

  int32_t Integer() {
    const uint64_t zigzag = Varint();
    return static_cast<int32_t>((zigzag >> 1) ^ -(zigzag & 1));
  }

  void Skip(int type, int depth) {
    if (depth > 16 || type == kStop || type == kMap || type > kStruct)
      throw std::runtime_error("a page header is damaged");
    if (type == kByte || type == kDouble) position_ += type == kByte ? 1 : 8;
    if (type == kI16 || type == kI32 || type == kI64) Varint();
    if (type == kBinary) {
      const uint64_t length = Varint();
      position_ += std::min<uint64_t>(length, bytes_.size() + 1);
    }
    if (type == kStruct) Struct([](int, int) { return false; }, depth);
    if (type != kList && type != kSet) return;
    const uint8_t tag = Byte();
    for (uint64_t left = tag >> 4 == 15 ? Varint() : tag >> 4; left > 0 && !ran_out(); --left) {
      Skip((tag & 15) <= kFalse ? int{kByte} : tag & 15, depth + 1);
    }
  }

  std::string_view bytes_;
  size_t position_ = 0;
};

void ReadPart(CompactReader& reader, int part, PageHeader& header) {
  using Members = std::array<int32_t*, 7>;
  const Members members = part == kDataV2Part ? Members{nullptr,
                                                        &header.slots,
                                                        nullptr,
                                                        nullptr,
                                                        &header.encoding,
                                                        &header.definition_bytes,
                                                        &header.repetition_bytes}
                                              : Members{nullptr, &header.slots, &header.encoding,
                                                        &header.definition_encoding, &header.repetition_encoding};
  reader.Struct([&](size_t id, int type) {
    if (part == kDataV2Part && id == members.size()) header.compressed = type == kTrue;
    return id < members.size() && members[id] != nullptr && reader.Integer(type, *members[id]);
  });
}

// As the field after the one before it.
void AppendInteger(std::string& out, int32_t value) {
  out += static_cast<char>(0x10 | kI32);
  uint32_t zigzag = (static_cast<uint32_t>(value) << 1) ^ static_cast<uint32_t>(value >> 31);
  for (; zigzag >= 0x80; zigzag >>= 7) out += static_cast<char>(zigzag | 0x80);
  out += static_cast<char>(zigzag);
}

}  // namespace

std::optional<PageHeader> ParsePageHeader(std::string_view& bytes) {
  CompactReader reader(bytes);
  PageHeader header;
  reader.Struct([&](int id, int type) {
    if (id == kType) return reader.Integer(type, header.type);
    if (id == kSize) return reader.Integer(type, header.size);
    if (id == kStoredSize) return reader.Integer(type, header.stored_size);
    if (int32_t checksum = 0; id == kChecksum && reader.Integer(type, checksum)) {
      header.checksum = checksum;
      return true;
    }
    const bool is_part = type == kStruct && (id == kDataPart || id == kDictionaryPart || id == kDataV2Part);
    if (is_part) ReadPart(reader, id, header);
    return is_part;
  });
  if (reader.ran_out()) return std::nullopt;
  bytes.remove_prefix(reader.position());
  return header;
}

std::string EncodePageHeader(const PageHeader& header) {
  const bool is_data = header.type == PageHeader::kData;
  std::string out;
  for (const int32_t value : {header.type, header.size, header.stored_size, static_cast<int32_t>(*header.checksum)}) {
    AppendInteger(out, value);
  }
  out += static_cast<char>((((is_data ? kDataPart : kDictionaryPart) - kChecksum) << 4) | kStruct);
  AppendInteger(out, header.slots);
  AppendInteger(out, header.encoding);
  if (is_data) AppendInteger(out, header.definition_encoding);
  if (is_data) AppendInteger(out, header.repetition_encoding);
  return out.append(2, kStop);
}

uint32_t PageChecksum(std::string_view stored) { return libdeflate_crc32(0, stored.data(), stored.size()); }

}  // namespace limno

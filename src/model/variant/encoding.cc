#include "model/variant/encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/try.h"
#include "model/characters.h"
#include "model/number_bytes.h"
#include "model/number_text.h"

namespace limno::variant {
namespace {

using enum TypeId;

// The two low bits of a value's first byte. The six others say more.
enum Basic : uint8_t { kPrimitive, kShortString, kObject, kList };

constexpr int kVersion = 1;
constexpr size_t kLongestShortString = 63;
// The bytes of a string or binary, which come after their number.
constexpr int kCounted = -1;

struct Primitive {
  TypeId kind;
  int bytes = 0;
  int scale = 0;
};

enum PrimitiveId : uint8_t { kTrue = 1, kFalse = 2, kInt8 = 3, kDecimal4 = 8 };

constexpr auto kPrimitives = std::to_array<Primitive>({
    {kNull},
    {kBoolean},
    {kBoolean},
    {kDecimal, 1},
    {kDecimal, 2},
    {kDecimal, 4},
    {kDecimal, 8},
    {kDouble, 8},
    {kDecimal, 5},
    {kDecimal, 9},
    {kDecimal, 17},
    {kDate, 4},
    {kTimestampTz, 8, 6},
    {kTimestamp, 8, 6},
    {kFloat, 4},
    {kVarBinary, kCounted},
    {kVarChar, kCounted},
    {kTime, 8, 6},
    {kTimestampTz, 8, 9},
    {kTimestamp, 8, 9},
    {kUuid, 16},
});

uint32_t Load(const char* at, int width) {
  uint32_t number = 0;
  for (int i = 0; i < width; ++i) number |= uint32_t{static_cast<uint8_t>(at[i])} << (8 * i);
  return number;
}

char* Store(char* at, size_t number, int width) {
  for (int i = 0; i < width; ++i) *at++ = static_cast<char>(number >> (8 * i));
  return at;
}

int WidthOf(size_t number) { return static_cast<int>(std::bit_width(number | 1) + 7) / 8; }

Int128 LoadSigned(std::string_view bytes) {
  Int128 number = static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

// Takes `length` bytes off the front.
const char* Take(std::string_view& bytes, uint64_t length) {
  if (length > bytes.size()) ThrowDamaged("it is cut short");
  const char* taken = bytes.data();
  bytes.remove_prefix(length);
  return taken;
}

uint8_t HeaderOf(std::string_view value) { return *Take(value, 1); }

const Primitive& PrimitiveOf(uint8_t header) {
  const size_t id = header >> 2;
  if (id >= kPrimitives.size()) throw Unsupported("a variant has a value of the unknown type {}", id);
  return kPrimitives[id];
}

// What follows the header and the length of a value that is not a container.
std::string_view PayloadOf(std::string_view value) {
  const uint8_t header = *Take(value, 1);
  int64_t length = (header & 3) == kShortString ? header >> 2 : PrimitiveOf(header).bytes;
  if (length == kCounted) length = Load(Take(value, 4), 4);
  return {Take(value, length), static_cast<size_t>(length)};
}

void ValidateValue(std::string_view value, const Keys& keys, int depth) {
  const Scalar scalar = Decode(value);
  if (scalar.kind == kVarChar && !IsUtf8(scalar.bytes)) ThrowDamaged("a string is not UTF-8");
  if (scalar.kind != kRow && scalar.kind != kArray) return;
  CheckDepth(depth);
  std::string_view last;
  Container(value).ForEach([&](uint32_t id, std::string_view member) {
    if (scalar.kind == kRow) {
      // Some writers order keys as UTF-16, which differs only among the last planes of Unicode.
      const std::string_view key = keys[id];
      const auto [before, after] = std::ranges::mismatch(last, key);
      const bool as_utf16 = before != last.end() && after != key.end() && static_cast<uint8_t>(*after) >= 0xee;
      if (last.data() != nullptr && key <= last && !as_utf16) ThrowDamaged("its keys are repeated or out of order");
      last = key;
    }
    ValidateValue(member, keys, depth + 1);
  });
}

void AppendNumber(std::string& out, const Scalar& number) {
  const Int128 magnitude = number.count < 0 ? ~number.count : number.count;
  size_t id = kInt8;
  if (number.scale == 0 && magnitude <= INT64_MAX) {
    id += (magnitude > INT8_MAX) + (magnitude > INT16_MAX) + (magnitude > INT32_MAX);
  } else {
    const auto needs_more = [&](int digits) {
      return number.scale > digits || number.count >= PowerOfTen(digits) || number.count <= -PowerOfTen(digits);
    };
    id = kDecimal4 + needs_more(9) + needs_more(18);
  }
  out += static_cast<char>(id << 2);
  if (id >= kDecimal4) out += static_cast<char>(number.scale);
  out += BytesIn(number.count).substr(0, kPrimitives[id].bytes - (id >= kDecimal4));
}

}  // namespace

void ThrowDamaged(std::string_view how) { throw Corrupt("a variant is damaged: {}", how); }

void CheckDepth(int depth) {
  if (depth >= kMaxDepth) throw Unsupported("a variant may nest {} levels deep at most", kMaxDepth);
}

Keys::Keys(std::string_view metadata) {
  const uint8_t header = *Take(metadata, 1);
  if ((header & 15) != kVersion) throw Unsupported("a variant has the unknown version {}", header & 15);
  width_ = (header >> 6) + 1;
  size_ = Load(Take(metadata, width_), width_);
  offsets_ = Take(metadata, (uint64_t{size_} + 1) * width_);
  text_ = metadata;
}

std::string_view Keys::operator[](uint32_t id) const {
  if (id >= size_) ThrowDamaged("its metadata lacks a key");
  const char* offset = offsets_ + (size_t{id} * width_);
  const uint32_t begin = Load(offset, width_);
  const uint32_t end = Load(offset + width_, width_);
  if (begin > end || end > text_.size()) ThrowDamaged("a key lies outside its metadata");
  return text_.substr(begin, end - begin);
}

bool IsObject(std::string_view value) { return (HeaderOf(value) & 3) == kObject; }
bool IsArray(std::string_view value) { return (HeaderOf(value) & 3) == kList; }

std::string_view FirstValue(std::string_view bytes) {
  if ((HeaderOf(bytes) & 3) >= kObject) return Container(bytes).whole();
  return {bytes.begin(), PayloadOf(bytes).end()};
}

Scalar Decode(std::string_view value) {
  const uint8_t header = HeaderOf(value);
  if ((header & 3) >= kObject) return {.kind = (header & 3) == kObject ? kRow : kArray};
  std::string_view payload = PayloadOf(value);
  if ((header & 3) == kShortString) return {.kind = kVarChar, .bytes = payload};
  const Primitive& primitive = PrimitiveOf(header);
  Scalar scalar{.kind = primitive.kind, .scale = primitive.scale};
  if (primitive.bytes == 0) {
    scalar.count = header >> 2 == kTrue;
  } else if (primitive.bytes == kCounted || scalar.kind == kUuid) {
    scalar.bytes = payload;
  } else if (scalar.kind == kFloat) {
    scalar.real = std::bit_cast<float>(Load(payload.data(), 4));
  } else if (scalar.kind == kDouble) {
    std::memcpy(&scalar.real, payload.data(), sizeof scalar.real);
  } else if (scalar.kind == kDecimal && header >> 2 >= kDecimal4) {
    scalar.scale = static_cast<uint8_t>(*Take(payload, 1));
    scalar.count = LoadSigned(payload);
    if (scalar.scale > 38 || scalar.count >= PowerOfTen(38) || scalar.count <= -PowerOfTen(38)) {
      ThrowDamaged("a decimal has more than 38 digits");
    }
  } else {
    scalar.count = LoadSigned(payload);
  }
  return scalar;
}

Container::Container(std::string_view value) : start_(value.data()) {
  const uint8_t header = *Take(value, 1);
  const bool object = (header & 3) == kObject;
  offset_width_ = ((header >> 2) & 3) + 1;
  id_width_ = object ? ((header >> 4) & 3) + 1 : 0;
  const int size_width = ((header >> (object ? 6 : 4)) & 1) != 0 ? 4 : 1;
  size_ = Load(Take(value, size_width), size_width);
  ids_ = Take(value, uint64_t{size_} * id_width_);
  offsets_ = Take(value, uint64_t{size_} * offset_width_);
  const uint32_t length = Load(Take(value, offset_width_), offset_width_);
  data_ = {Take(value, length), length};
}

uint32_t Container::IdAt(uint32_t position) const { return Load(ids_ + (size_t{position} * id_width_), id_width_); }

std::string_view Container::operator[](uint32_t position) const {
  std::string_view rest = data_;
  Take(rest, Load(offsets_ + (size_t{position} * offset_width_), offset_width_));
  return FirstValue(rest);
}

std::string_view Container::Find(std::string_view key, const Keys& keys) const {
  uint32_t low = 0;
  // Only for such a key does it matter whether the writer ordered UTF-8 or UTF-16.
  if (std::ranges::any_of(key, [](char c) { return static_cast<uint8_t>(c) >= 0xee; })) {
    while (low < size_ && keys[IdAt(low)] != key) ++low;
  } else {
    for (uint32_t high = size_; low < high;) {
      const uint32_t middle = low + ((high - low) / 2);
      keys[IdAt(middle)] < key ? low = middle + 1 : high = middle;
    }
  }
  return low < size_ && keys[IdAt(low)] == key ? (*this)[low] : std::string_view();
}

void Validate(std::string_view metadata, std::string_view value) {
  if (std::max(metadata.size(), value.size()) > kMaxBytes) throw Unsupported("a variant may have 128 MiB at most");
  const Keys keys(metadata);
  for (uint32_t id = 0; id < keys.size(); ++id) {
    if (!IsUtf8(keys[id])) ThrowDamaged("a key is not UTF-8");
  }
  ValidateValue(value, keys, 0);
}

void AppendScalar(std::string& out, const Scalar& scalar) {
  if (scalar.kind == kDecimal) return AppendNumber(out, scalar);
  if (scalar.kind == kVarChar && scalar.bytes.size() <= kLongestShortString) {
    (out += static_cast<char>((scalar.bytes.size() << 2) | kShortString)) += scalar.bytes;
    return;
  }
  // Milliseconds are stored as microseconds.
  const int scale = scalar.scale == 3 ? 6 : scalar.scale;
  const Int128 count = scalar.scale == 3 ? scalar.count * 1000 : scalar.count;
  const auto primitive =
      std::ranges::find_if(kPrimitives, [&](const Primitive& p) { return p.kind == scalar.kind && p.scale == scale; });
  const ptrdiff_t id = scalar.kind == kBoolean && count == 0 ? ptrdiff_t{kFalse} : primitive - kPrimitives.begin();
  out += static_cast<char>(id << 2);
  if (primitive->bytes == kCounted) out += BytesIn(static_cast<uint32_t>(scalar.bytes.size()));
  if (primitive->bytes == kCounted || scalar.kind == kUuid) {
    out += scalar.bytes;
  } else if (scalar.kind == kFloat) {
    out += BytesIn(static_cast<float>(scalar.real));
  } else {
    out += scalar.kind == kDouble ? BytesIn(scalar.real) : BytesIn(count).substr(0, primitive->bytes);
  }
}

void CloseContainer(std::string& out, size_t start, std::span<const Member> members, bool object) {
  const size_t length = out.size() - start;
  const bool large = members.size() > UINT8_MAX;
  uint32_t last_id = 0;
  for (const Member& member : members) last_id = std::max(last_id, member.id);
  const int size_width = large ? 4 : 1;
  const int id_width = object ? WidthOf(last_id) : 0;
  const int offset_width = WidthOf(length);
  out.insert(start, 1 + size_width + (members.size() * (id_width + offset_width)) + offset_width, '\0');
  const int widths = (object ? (large << 4) | ((id_width - 1) << 2) : large << 2) | (offset_width - 1);
  char* at = Store(out.data() + start, (widths << 2) | (object ? kObject : kList), 1);
  at = Store(at, members.size(), size_width);
  for (const Member& member : members) at = Store(at, member.id, id_width);
  for (const Member& member : members) at = Store(at, member.offset, offset_width);
  Store(at, length, offset_width);
}

void AppendMetadata(std::string& out, std::span<const std::string_view> keys) {
  size_t length = 0;
  for (const std::string_view key : keys) length += key.size();
  const int width = WidthOf(std::max(length, keys.size()));
  const size_t start = out.size();
  out.resize(start + 1 + ((keys.size() + 2) * width));
  char* at = Store(out.data() + start, ((width - 1) << 6) | kVersion, 1);
  at = Store(Store(at, keys.size(), width), 0, width);
  for (size_t end = 0; const std::string_view key : keys) at = Store(at, end += key.size(), width);
  for (const std::string_view key : keys) out += key;
}

}  // namespace limno::variant

#include "base/java_bytes.h"

#include <algorithm>

#include "base/try.h"

namespace limno {
namespace {

constexpr int64_t kLeastFetch = 16 << 10;
constexpr std::string_view kModifiedNull = "\xc0\x80";

// The low `bits` of the first byte, then six of each other one.
uint32_t CodePoint(std::string_view bytes, int bits) {
  uint32_t point = static_cast<uint8_t>(bytes[0]) & ((1 << bits) - 1);
  for (const char byte : bytes.substr(1)) point = (point << 6) | (byte & 0x3f);
  return point;
}

void PutCodePoint(std::string& out, uint32_t point, int length) {
  out += static_cast<char>((0xf00 >> length) | (point >> (6 * (length - 1))));
  for (int shift = 6 * (length - 2); shift >= 0; shift -= 6) out += static_cast<char>(0x80 | ((point >> shift) & 0x3f));
}

}  // namespace

void PutBytes(std::string& out, std::string_view bytes) {
  PutInt(out, std::ssize(bytes));
  out += bytes;
}

Status PutUtf(std::string& out, std::string_view text) {
  std::string modified;
  for (size_t at = 0; at < text.size(); ++at) {
    if (static_cast<uint8_t>(text[at]) >= 0xf0 && at + 4 <= text.size()) {
      const uint32_t beyond = CodePoint(text.substr(at, 4), 3) - 0x10000;
      PutCodePoint(modified, 0xd800 + (beyond >> 10), 3);
      PutCodePoint(modified, 0xdc00 + (beyond & 0x3ff), 3);
      at += 3;
    } else {
      modified += text[at] == '\0' ? kModifiedNull : text.substr(at, 1);
    }
  }
  if (modified.size() > UINT16_MAX) return Unsupported("a name or path is longer than {} bytes", UINT16_MAX);
  PutNumber(out, static_cast<uint16_t>(modified.size()));
  out += modified;
  return {};
}

void ByteReader::Fail(Error error) const {
  if (ok()) *status_ = std::move(error);
}

void ByteReader::Expect(bool holds, std::string_view what) const {
  if (!holds && ok()) Fail(Corrupt("{} is wrong", what));
}

std::string_view ByteReader::Peek(int64_t length) {
  Expect(length >= 0 && length <= remaining(), "a length");
  if (!ok()) return {};
  if (position_ + length > window_start_ + std::ssize(window_)) {
    fetched_ = std::make_shared<std::string>(std::min(std::max(length, kLeastFetch), remaining()), '\0');
    window_ = *fetched_;
    window_start_ = position_;
    *status_ = file_->ReadAt(position_, std::ssize(window_), fetched_->data());
  }
  return ok() ? window_.substr(position_ - window_start_, length) : "";
}

std::string_view ByteReader::Take(int64_t length) {
  const std::string_view bytes = Peek(length);
  position_ += std::ssize(bytes);
  return bytes;
}

ByteReader ByteReader::Part(int64_t offset, int64_t length) const {
  Expect(offset >= 0 && length >= 0 && length <= remaining() - offset, "an offset");
  ByteReader part = *this;
  if (ok()) part.position_ += offset;
  part.end_ = part.position_ + (ok() ? length : 0);
  return part;
}

ByteReader ByteReader::Split(int64_t length) {
  ByteReader part = Part(0, length);
  position_ = part.end_;
  return part;
}

bool ByteReader::Flag() {
  const auto flag = Number<uint8_t>();
  Expect(flag <= 1, "a flag");
  return flag == 1;
}

int32_t ByteReader::Count() {
  const int32_t count = Int();
  Expect(count >= 0 && count <= remaining(), "a count");
  return ok() ? count : 0;
}

std::string ByteReader::Utf() {
  std::string text;
  for (std::string_view rest = Take(Number<uint16_t>()); !rest.empty();) {
    if (rest.size() >= 6 && rest[0] == '\xed' && (rest[1] & 0xf0) == 0xa0) {
      const uint32_t high = CodePoint(rest.substr(0, 3), 4) & 0x3ff;
      PutCodePoint(text, 0x10000 + (high << 10) + (CodePoint(rest.substr(3, 3), 4) & 0x3ff), 4);
      rest.remove_prefix(6);
    } else {
      const bool null = rest.starts_with(kModifiedNull);
      text += null ? '\0' : rest[0];
      rest.remove_prefix(null ? 2 : 1);
    }
  }
  return text;
}

}  // namespace limno

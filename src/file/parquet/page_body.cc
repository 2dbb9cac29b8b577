#include "file/parquet/page_body.h"

#include <array>
#include <bit>
#include <cstring>

namespace limno {
namespace {

// Runs are looked for in whole strides, which is quick and loses little: the codec shrinks what is missed.
constexpr size_t kStride = 64;

char* PutVarint(char* out, size_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

char* PutRun(char* out, size_t count, uint32_t value, int bits) {
  out = PutVarint(out, count << 1);
  std::memcpy(out, &value, 4);
  return out + ((bits + 7) / 8);
}

// Eight values fill `bits` whole bytes. Writes up to 16 bytes more.
char* PackEight(char* out, const uint32_t* values, int bits) {
  if (bits <= 16) {
    const auto four = [bits](const uint32_t* v) {
      return v[0] | (uint64_t{v[1]} << bits) | (uint64_t{v[2]} << (2 * bits)) | (uint64_t{v[3]} << (3 * bits));
    };
    const auto word = four(values) | (static_cast<unsigned __int128>(four(values + 4)) << (4 * bits));
    std::memcpy(out, &word, 16);
    return out + bits;
  }
  uint64_t word = 0;
  for (int i = 0, filled = 0; i < 8; ++i) {
    word |= uint64_t{values[i]} << filled;
    std::memcpy(out, &word, 8);
    filled += bits;
    out += filled / 8;
    word >>= filled & ~7;
    filled &= 7;
  }
  return out;
}

char* PutLiterals(char* out, std::span<const uint32_t> values, int bits) {
  if (values.empty()) return out;
  out = PutVarint(out, (((values.size() + 7) / 8) << 1) | 1);
  for (; values.size() >= 8; values = values.subspan(8)) out = PackEight(out, values.data(), bits);
  if (values.empty()) return out;
  std::array<uint32_t, 8> last{};
  std::ranges::copy(values, last.begin());
  return PackEight(out, last.data(), bits);
}

}  // namespace

void PageBody::AppendPacked(std::span<const uint32_t> values, int bits) {
  char* out = Reserve((values.size() * bits / 8) + (values.size() / 4) + 96);
  size_t written = 0;
  for (size_t begin = 0; begin < values.size();) {
    size_t end = begin + 1;
    while (end < values.size() && values[end] == values[begin]) ++end;
    if (end - begin < kStride && end < values.size()) {
      begin += kStride;
      continue;
    }
    out = PutLiterals(out, values.subspan(written, begin - written), bits);
    out = PutRun(out, end - begin, values[begin], bits);
    written = begin = end;
  }
  Keep(PutLiterals(out, values.subspan(written), bits));
}

void PageBody::AppendLevels(std::span<const uint32_t> levels, int max_level) {
  const size_t start = size_;
  Keep(Reserve(4) + 4);
  AppendPacked(levels, std::bit_width(static_cast<unsigned>(max_level)));
  const auto length = static_cast<uint32_t>(size_ - start - 4);
  std::memcpy(storage_.data() + start, &length, 4);
}

void PageBody::AppendFullLevels(size_t count, int max_level) {
  char* start = Reserve(24);
  const char* end = PutRun(start + 4, count, max_level, std::bit_width(static_cast<unsigned>(max_level)));
  const auto length = static_cast<uint32_t>(end - start - 4);
  std::memcpy(start, &length, 4);
  Keep(end);
}

}  // namespace limno

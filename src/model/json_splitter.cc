#include "model/json_splitter.h"

#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "model/characters.h"

namespace limno {
namespace {

constexpr bool IsSpace(char c) { return c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\r'); }

// Looks at eight bytes at a time.
const char* FindQuoteOrBackslash(const char* at, const char* end) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const auto zero_bytes = [](uint64_t word) { return (word - kOnes) & ~word & (kOnes << 7); };
  for (uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, 8);
    const uint64_t found = zero_bytes(word ^ (kOnes * '"')) | zero_bytes(word ^ (kOnes * '\\'));
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
  while (at < end && *at != '"' && *at != '\\') ++at;
  return at;
}

const char* SkipDigits(const char* at, const char* end) {
  while (at < end && IsDigit(*at)) ++at;
  return at;
}

// Returns `start` if no number starts there.
const char* SkipNumber(const char* start, const char* end) {
  const char* digits = start + (*start == '-');
  const char* at = SkipDigits(digits, end);
  if (at > digits && at < end && *at == '.') at = SkipDigits(digits = at + 1, end);
  if (at > digits && end - at > 1 && (*at | 0x20) == 'e')
    at = SkipDigits(digits = at + 1 + (at[1] == '+' || at[1] == '-'), end);
  return at > digits ? at : start;
}

void AppendUtf8(std::string& out, uint32_t code) {
  const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += static_cast<char>((trailing == 0 ? 0 : 0xff80 >> trailing) | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

// Python and others write the last three, though JSON has no such words.
constexpr auto kWords = std::to_array<std::pair<std::string_view, JsonKind>>({{"null", kJsonNull},
                                                                              {"true", kJsonBoolean},
                                                                              {"false", kJsonBoolean},
                                                                              {"NaN", kJsonNumber},
                                                                              {"Infinity", kJsonNumber},
                                                                              {"-Infinity", kJsonNumber}});

}  // namespace

[[gnu::flatten]] bool JsonSplitter::Split(std::string_view json, bool object) {
  at_ = json.begin();
  end_ = json.end();
  members_.clear();
  unescaped_.clear();
  // Unescaping only shortens, so the views into it stay valid.
  unescaped_.reserve(json.size());
  const char close = object ? '}' : ']';
  SkipSpace();
  if (!Accept(object ? '{' : '[')) return false;
  if (Accept(close)) return at_ == end_;
  do {
    JsonMember& member = members_.emplace_back();
    if (object && !(ReadString(member.key) && Accept(':'))) return false;
    if (!ReadValue(member)) return false;
  } while (Accept(','));
  return Accept(close) && at_ == end_;
}

void JsonSplitter::SkipSpace() {
  while (at_ < end_ && IsSpace(*at_)) ++at_;
}

bool JsonSplitter::Accept(char c) {
  SkipSpace();
  if (at_ == end_ || *at_ != c) return false;
  ++at_;
  SkipSpace();
  return true;
}

bool JsonSplitter::ReadValue(JsonMember& member) {
  const char* const start = at_;
  if (start == end_) return false;
  if (*start == '"') {
    member.kind = kJsonText;
    return ReadString(member.value);
  }
  if (*start == '[' || *start == '{') {
    member.kind = *start == '[' ? kJsonArray : kJsonObject;
    if (!SkipNested()) return false;
  } else {
    member.kind = kJsonNumber;
    at_ = SkipNumber(start, end_);
  }
  for (auto word = kWords.begin(); at_ == start && word != kWords.end(); ++word) {
    member.kind = word->second;
    if (rest().starts_with(word->first)) at_ += word->first.size();
  }
  member.value = {start, at_};
  return at_ > start;
}

bool JsonSplitter::ReadString(std::string_view& out) {
  if (at_ == end_ || *at_ != '"') return false;
  const size_t first = unescaped_.size();
  for (++at_;;) {
    const char* const stop = FindQuoteOrBackslash(at_, end_);
    if (stop == end_) return false;
    out = {at_, stop};
    at_ = stop + 1;
    if (*stop == '"' && unescaped_.size() == first) return true;
    unescaped_ += out;
    if (*stop == '"') break;
    if (!ReadEscape()) {
      at_ = stop;
      return false;
    }
  }
  out = std::string_view(unescaped_).substr(first);
  return true;
}

bool JsonSplitter::ReadEscape() {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (const size_t letter = at_ < end_ ? kLetters.find(*at_) : kLetters.npos; letter != kLetters.npos) {
    unescaped_ += kMeanings[letter];
    ++at_;
    return true;
  }
  uint32_t code = 0;
  if (!ReadCodeUnit(code)) return false;
  if (code >> 11 == 0xd800 >> 11) {
    uint32_t low = 0;
    if (code >= 0xdc00 || at_ == end_ || *at_ != '\\') return false;
    ++at_;
    if (!ReadCodeUnit(low) || low >> 10 != 0xdc00 >> 10) return false;
    code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
  }
  AppendUtf8(unescaped_, code);
  return true;
}

bool JsonSplitter::ReadCodeUnit(uint32_t& unit) {
  if (end_ - at_ < 5 || *at_ != 'u' || std::from_chars(at_ + 1, at_ + 5, unit, 16).ptr != at_ + 5) return false;
  at_ += 5;
  return true;
}

bool JsonSplitter::SkipNested() {
  int64_t depth = 0;
  for (const char* at = at_; at < end_; ++at) {
    if (*at == '"') {
      at = FindQuoteOrBackslash(at + 1, end_);
      while (end_ - at > 1 && *at == '\\') at = FindQuoteOrBackslash(at + 2, end_);
      if (at == end_) return false;
      continue;
    }
    depth += ((*at | 0x20) == '{') - ((*at | 0x20) == '}');
    if (depth == 0) {
      at_ = at + 1;
      return true;
    }
  }
  return false;
}

}  // namespace limno

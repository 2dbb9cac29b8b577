#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace limno {

/// Each is a bit, so that they can form sets.
enum JsonKind : uint8_t {
  kJsonNull = 0,
  kJsonText = 1,
  kJsonNumber = 2,
  kJsonBoolean = 4,
  kJsonArray = 8,
  kJsonObject = 16
};

/// A member of an object, or an element of an array. Strings are unescaped, and all else keeps its spelling.
struct JsonMember {
  std::string_view key;
  std::string_view value;
  JsonKind kind = kJsonNull;
};

/// Takes JSON apart by one level. What lies within brackets is checked when its own level is split.
class JsonSplitter {
 public:
  /// Returns false unless `json` is an object or an array, as `object` asks.
  bool Split(std::string_view json, bool object);

  /// Valid until the next `Split`.
  std::span<const JsonMember> members() const { return members_; }
  /// After a failure: the text from about where it went wrong.
  std::string_view rest() const { return {at_, end_}; }

 private:
  void SkipSpace();
  bool Accept(char c);
  bool ReadValue(JsonMember& member);
  bool ReadString(std::string_view& out);
  bool ReadEscape();
  bool ReadCodeUnit(uint32_t& unit);
  bool SkipNested();

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::vector<JsonMember> members_;
  std::string unescaped_;
};

}  // namespace limno

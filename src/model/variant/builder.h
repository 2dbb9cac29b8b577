#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/variant/encoding.h"

namespace limno::variant {

/// Makes a VARIANT column, a value at a time. Its calls throw an `Error`, after which it is of no use.
class Builder {
 public:
  /// Lives as long as the builder, so that a key which comes in many rows is looked up once.
  struct Key {
    std::string_view text;
    /// The last row that had it, and its id there.
    int64_t row = -1;
    uint32_t id = 0;
  };

  explicit Builder(const Context& context);
  ~Builder();

  Key& Intern(std::string_view text);

  void Add(const Scalar& scalar) { AppendScalar(value_, scalar); }
  /// Adds a value of another variant.
  void Add(std::string_view value, const Keys& keys);

  /// Starts an object or an array. Each of its values comes after a call of `Next`.
  void Begin();
  void Next(Key& key);
  void Next();
  void EndObject();
  void EndArray();

  /// Ends a row of one value.
  void EndRow();
  void AddNullRow();
  Result<Column> Finish();

 private:
  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };
  struct Open {
    size_t start;
    size_t first_member;
  };
  struct Columns;

  void End(bool object);

  std::unordered_map<std::string, Key, Hash, std::equal_to<>> known_keys_;
  int64_t row_ = 0;
  std::vector<std::string_view> keys_;
  std::string metadata_;
  std::string value_;
  std::vector<Open> open_;
  /// Of all open containers.
  std::vector<Member> members_;
  std::unique_ptr<Columns> columns_;
};

}  // namespace limno::variant

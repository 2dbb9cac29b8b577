#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <arrow/buffer_builder.h>

#include "file/input/source.h"
#include "model/json_splitter.h"

namespace limno {

/// More keys than this, beyond those that any one object has, are taken for data and not for names.
inline constexpr size_t kMaxStrayKeys = 1000;

/// Collects JSON values into a text column.
class JsonColumn {
 public:
  /// Strings lose their quotes, unless it is `quoted`.
  explicit JsonColumn(const Context& context, bool quoted = false);

  /// Puts a value in `row`, and nulls in the rows that were passed over.
  Status Put(int64_t row, const JsonMember& member);
  int64_t rows() const { return validity_.length(); }
  /// A set of `JsonKind`.
  uint8_t kinds() const { return kinds_; }
  Result<Column> Finish(int64_t rows);

 private:
  Status FillTo(int64_t rows);

  arrow::TypedBufferBuilder<bool> validity_;
  arrow::TypedBufferBuilder<int32_t> starts_;
  arrow::BufferBuilder bytes_;
  bool quoted_;
  uint8_t kinds_ = 0;
};

/// Collects JSON objects into a text column for each key.
class JsonColumns {
 public:
  explicit JsonColumns(Context context, TakesJson takes_json = nullptr)
      : context_(std::move(context)), takes_json_(std::move(takes_json)) {}

  Status Add(std::span<const JsonMember> object);
  /// Leaves `name_row` unset.
  Result<Rows> Finish();

 private:
  Result<size_t> Find(std::string_view key, size_t object_size);

  Context context_;
  TakesJson takes_json_;
  std::vector<std::string> keys_;
  std::vector<JsonColumn> columns_;
  std::unordered_map<std::string, size_t> positions_;
  std::string sought_;
  size_t widest_ = 0;
  int64_t rows_ = 0;
};

}  // namespace limno

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/result.h"

namespace limno {

/// A column's SQL type. The comments give the Arrow type that scans return.
enum class TypeId {
  kBoolean,      ///< bool
  kTinyInt,      ///< int8
  kSmallInt,     ///< int16
  kInt,          ///< int32
  kBigInt,       ///< int64
  kFloat,        ///< float32
  kDouble,       ///< float64
  kDecimal,      ///< decimal128
  kChar,         ///< utf8
  kVarChar,      ///< utf8. STRING is the one of unlimited length.
  kBinary,       ///< binary
  kVarBinary,    ///< binary. BYTES is the one of unlimited length.
  kDate,         ///< date32
  kTime,         ///< time32 in milliseconds up to precision 3, otherwise time64 in microseconds
  kTimestamp,    ///< timestamp in milliseconds up to precision 3, microseconds up to 6, otherwise nanoseconds
  kTimestampTz,  ///< the same with the zone "UTC": TIMESTAMP WITH LOCAL TIME ZONE
  kUuid,         ///< the extension type arrow.uuid
  kArray,        ///< list. One child, "element".
  kMap,          ///< map. Two children, "key" and "value".
  kMultiset,     ///< map. Two children, "key" and a "value" of INT NOT NULL that counts it.
  kRow,          ///< struct
  kVariant,      ///< struct of the binaries "metadata" and "value" in Parquet's variant encoding, its two children
};

inline constexpr int32_t kUnlimitedLength = INT32_MAX;

struct Field;

struct DataType {
  TypeId id = TypeId::kVarChar;
  bool nullable = true;
  /// Digits of a decimal, fraction digits of a time or timestamp, or the greatest length of a string or binary.
  int32_t precision = 0;
  int32_t scale = 0;
  std::vector<Field> children;
};

struct Field {
  /// Stays the same through renames. A table assigns it at creation; Paimon's elements, keys and values have none.
  int32_t id = -1;
  std::string name;
  DataType type;
  std::string comment;
  /// The field's value in files that were written before it was added, and in input that lacks it. As text.
  std::optional<std::string> initial_default;
  std::optional<std::string> write_default;
};

using Schema = std::vector<Field>;

/// Parses SQL such as `DECIMAL(10, 2) NOT NULL` or `MAP<STRING, ARRAY<INT>>`.
Result<DataType> ParseType(std::string_view text);

/// Parses SQL such as `id BIGINT NOT NULL, name STRING DEFAULT 'none'`.
Result<Schema> ParseSchema(std::string_view text);

/// The SQL that `ParseType` reads back, in Paimon's spelling.
std::string ToString(const DataType& type);

}  // namespace limno

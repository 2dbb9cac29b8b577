#pragma once

#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "model/batch.h"
#include "model/schema.h"
#include "model/value.h"

namespace limno {

struct TypeLimits {
  /// Levels of arrays, maps and rows. 0 gives no nested types.
  int depth = 3;
  /// Avro stores up to 6.
  int timestamp_precision = 9;
  /// Only the types that Iceberg has, with ids in collections too.
  bool iceberg = false;
};

/// Schemas and columns that depend on the seed alone.
class RandomData {
 public:
  /// With `full_binaries`, each value of a BINARY(n) has n bytes.
  explicit RandomData(uint64_t seed, bool full_binaries = false) : bits_(seed), full_binaries_(full_binaries) {}

  /// Both ends are included.
  int64_t Between(int64_t low, int64_t high);
  bool OneIn(int64_t count) { return Between(1, count) == 1; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Between(0, std::ssize(choices) - 1)];
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, std::ssize(choices) - 1)];
  }

  DataType Type(TypeLimits limits = {});
  /// Every field, nested ones too, has a name and an id of its own.
  Schema Columns(int64_t count, TypeLimits limits = {});

  /// A value of a type that is not nested, often an extreme one. Timestamps lie between 1678 and 2261.
  Value Scalar(const DataType& type);
  /// Each column has its own share of nulls, and values that are few, in runs, rising or all different. It may have
  /// an offset, and there may be values under its nulls.
  Column Values(const DataType& type, int64_t rows);
  Batch Rows(Fields fields, int64_t rows);

  /// Some of 0 to `count - 1`, rising and at least one: sparse, dense or in stretches.
  std::vector<uint32_t> Offsets(int64_t count);

 private:
  void ToIceberg(DataType& type);
  std::string Bytes(const DataType& type);
  Int128 Count(Int128 min, Int128 max);
  std::vector<Value> Scalars(const DataType& type, int64_t rows);
  Column Nested(const DataType& type, int64_t rows);

  std::mt19937_64 bits_;
  bool full_binaries_;
  int32_t next_id_ = 0;
};

}  // namespace limno

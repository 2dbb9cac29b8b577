#pragma once

#include <vector>

#include "file/file_format.h"

namespace limno::avro {

/// Encodes the rows of some columns as records of the schema that the dialect gives them. Throws.
class Encoder {
 public:
  /// Both must outlive it.
  Encoder(Fields fields, std::span<const Column> columns, Dialect dialect);
  ~Encoder();

  /// The most bytes that encoding all rows can touch.
  int64_t bound() const { return bound_; }
  /// Returns the end of the record.
  uint8_t* Encode(int64_t row, uint8_t* out) const;

 private:
  struct Source;

  std::vector<Source> sources_;
  int64_t bound_;
};

}  // namespace limno::avro

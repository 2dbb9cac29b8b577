#pragma once

#include "file/avro/binary.h"
#include "file/avro/plan.h"
#include "limno/context.h"
#include "model/batch.h"

namespace limno::avro {

/// Decodes records straight into columns. Throws, and is of no use afterwards.
class Decoder {
 public:
  Decoder(const StoredType& record, Fields fields, Context context);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Makes room for this many rows in the batch, which saves growing to them.
  void Expect(int64_t rows);
  /// Adds the first `rows` records of `in` to the batch, and returns what follows them.
  Padded Decode(Padded in, int64_t rows);
  Padded Skip(Padded in, int64_t rows) const;
  /// Returns the batch and starts the next.
  Batch Finish();

 private:
  const StoredType& record_;
  Schema fields_;
  Context context_;
  Step root_;
  int64_t rows_ = 0;
};

}  // namespace limno::avro

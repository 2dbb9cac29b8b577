#pragma once

#include <functional>
#include <optional>
#include <span>

#include "file/file_format.h"

namespace limno {

/// Which parts of variants get columns of their own in a Parquet file. docs/variant.md has the rules.
struct Shredding {
  /// The shapes of top-level columns, by name, as `ShreddedType` takes them. Without it, each file's first rows decide.
  std::optional<Schema> shapes;
  int64_t sample_rows = 4096;
  /// Of all variants of a file together. A scalar counts twice, for its two columns.
  int64_t max_width = 300;
  int64_t max_depth = 50;
  /// The share of the sampled variants that must have a key.
  double min_share = 0.1;
};

/// The fields with a stored type for each variant that is shredded. `sample` has rows of `fields`, and needs only the
/// columns that have variants.
Result<Schema> StoredFieldsOf(Fields fields, const Shredding& shredding, std::span<const Batch> sample,
                              const Context& context);

using FileWriterMaker = std::move_only_function<Result<std::unique_ptr<FileWriter>>(Schema stored)>;

/// Holds rows back until `StoredFieldsOf` has its sample, or they take `most_bytes`. Then it makes the real writer.
std::unique_ptr<FileWriter> NewSamplingWriter(Fields fields, Shredding shredding, int64_t most_bytes,
                                              FileWriterMaker make, const Context& context);

}  // namespace limno

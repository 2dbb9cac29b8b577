#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/schema.h"
#include "model/value.h"

// Paimon's BinaryRow: how keys, partitions and statistics are stored in manifests, and what is hashed for buckets.
namespace limno::paimon {

/// The row's kind and null bits, which come before a slot of 8 bytes for each field.
constexpr size_t RowHeaderBytes(size_t fields) { return (fields + 71) / 64 * 8; }
/// Strings up to this length lie in their slot.
inline constexpr size_t kInlineBytes = 7;

/// A binary column with the BinaryRow of each row, without the field count before it. Nested values must be null.
Result<Column> EncodeRows(Fields fields, std::span<const Column> columns, int64_t rows, const Context& context);

/// The hash of each row's BinaryRow.
Result<std::vector<int32_t>> HashRows(Fields fields, std::span<const Column> columns, int64_t rows,
                                      const Context& context);
/// The bucket of a hash among `count` fixed ones.
inline int32_t BucketOf(int32_t hash, int32_t count) { return std::abs(hash % count); }

/// Puts the field count before one of `EncodeRows`, as manifests do. The functions below use this form.
std::string StoredRow(std::string_view row, size_t fields);
Result<std::string> EncodeRow(Fields fields, std::span<const Value> values, const Context& context);
/// The field at `position`. Timestamps that their Arrow type cannot hold are an error.
Result<Value> DecodeField(std::string_view stored, size_t position, const DataType& type);
Result<std::vector<Value>> DecodeRow(std::string_view stored, Fields fields);

}  // namespace limno::paimon

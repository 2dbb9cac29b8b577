#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "index/coded_column.h"
#include "index/row_set.h"

// The four kinds of index.
namespace limno {

/// Each key costs a pass over all slices, so for more than these it is cheaper to read the column.
inline constexpr size_t kMostSlicedKeys = 256;

/// One stored index. It answers with nothing where it cannot tell, and reports damage to its `ByteReader`.
/// Keys are those of its `KeyType`.
class ColumnIndex {
 public:
  virtual ~ColumnIndex() = default;

  /// False if it may answer `AnyOf` with rows too many.
  virtual bool exact() const { return true; }
  virtual std::optional<RowSet> NotNull() { return std::nullopt; }
  /// The keys rise.
  virtual std::optional<RowSet> AnyOf(std::span<const Value> keys) = 0;
  virtual std::optional<RowSet> Below(const Value& /*key*/, bool /*or_equal*/) { return std::nullopt; }
};

/// What an index is opened with.
struct StoredIndex {
  ByteReader bytes;
  KeyType type;
  int64_t rows;
};

// Each of these gives null for a version that it does not know.
std::unique_ptr<ColumnIndex> OpenBloomFilter(StoredIndex stored);
std::unique_ptr<ColumnIndex> OpenBitmap(StoredIndex stored);
std::unique_ptr<ColumnIndex> OpenBitSlices(StoredIndex stored);
std::unique_ptr<ColumnIndex> OpenRangeBitmap(StoredIndex stored);

/// The bits of the filter, unrounded.
double BloomFilterBits(const IndexSpec& spec);
std::unique_ptr<IndexBuilder> NewBloomFilterBuilder(const IndexSpec& spec);
std::optional<std::string> EncodeBitmap(const CodedColumn& column, const IndexSpec& spec);
std::optional<std::string> EncodeBitSlices(const CodedColumn& column, const IndexSpec& spec);
std::optional<std::string> EncodeRangeBitmap(const CodedColumn& column, const IndexSpec& spec);

}  // namespace limno

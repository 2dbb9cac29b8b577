#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/file_system.h"
#include "model/predicate.h"

// The indexes of one data file, in Paimon's container.
namespace limno {

enum class IndexKind { kBloomFilter, kBitmap, kBitSlices, kRangeBitmap };
inline constexpr auto kIndexNames = std::to_array<std::string_view>({"bloom-filter", "bitmap", "bsi", "range-bitmap"});

/// After the name of a data file, it makes that of the file with its indexes.
inline constexpr std::string_view kIndexSuffix = ".index";

/// One index to build.
struct IndexSpec {
  IndexKind kind = IndexKind::kBloomFilter;
  /// Of the rows.
  size_t column = 0;
  /// If set, the column is a map, of which the values of this key are indexed.
  std::optional<std::string> map_key;
  /// What the container calls the indexed values, and their type.
  std::string name;
  DataType type;

  /// Of a Bloom filter: the distinct values that it is sized for, and how often it then errs.
  int64_t items = 1'000'000;
  double false_positives = 0.1;
  /// Of a bitmap index.
  int64_t version = 2;
  /// Of a block of a bitmap's or range bitmap's dictionary.
  int64_t block_bytes = 16 << 10;
};

/// Fails unless that kind of index takes the type and the settings.
Status CheckIndex(const IndexSpec& spec);

/// Builds one index. For one thread at a time.
class IndexBuilder {
 public:
  virtual ~IndexBuilder() = default;
  virtual void Add(const arrow::ArrayData& values) = 0;
  /// Nothing if the index cannot hold the values.
  virtual std::optional<std::string> Finish() = 0;
};

/// Builds all indexes of a file.
class FileIndexWriter {
 public:
  /// The specs have been checked, and outlive it.
  FileIndexWriter(std::span<const IndexSpec> specs, Context context);

  /// Adds the next rows. `fetch` is thread-safe.
  Status Add(const std::function<Result<Column>(size_t column)>& fetch);
  /// Nothing if the indexes pass the container's 2 GiB.
  Result<std::optional<std::string>> Finish();

 private:
  std::span<const IndexSpec> specs_;
  Context context_;
  std::vector<std::unique_ptr<IndexBuilder>> builders_;
};

/// What to ask the indexes of a file.
struct IndexQuery {
  Predicate filter;
  /// The tested fields whose indexes may be used, with the names and types that they were written with.
  Schema fields;
  int64_t rows = 0;
};

/// Rising positions among which are all that the filter keeps. Nothing if the indexes do not rule out most rows.
using Candidates = std::optional<std::vector<uint32_t>>;

/// Kinds and versions of indexes that Limno does not know rule out nothing.
Result<Candidates> FindCandidates(std::string_view container, const IndexQuery& query);
Result<Candidates> FindCandidates(InputFile& container, const IndexQuery& query);

}  // namespace limno

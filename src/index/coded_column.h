#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index/file_index.h"
#include "index/index_keys.h"

namespace limno {

/// A column as its distinct keys, rising, and the rank of each row's key among them.
struct CodedColumn {
  static constexpr uint32_t kNull = UINT32_MAX;

  size_t key_count() const { return stored_starts.size() - 1; }
  /// The keys of these ranks as indexes store them, one after another.
  std::string_view Stored(size_t rank, size_t count = 1) const {
    return std::string_view(stored).substr(stored_starts[rank], stored_starts[rank + count] - stored_starts[rank]);
  }

  std::vector<uint32_t> ranks;
  /// Empty if the keys are strings.
  std::vector<int64_t> numbers;
  std::string stored;
  std::vector<size_t> stored_starts{0};
};

using IndexEncoder = std::optional<std::string> (*)(const CodedColumn& column, const IndexSpec& spec);

/// Codes the values as they come, and has `encode` make the index of them. `spec` outlives it.
std::unique_ptr<IndexBuilder> NewCodingBuilder(const IndexSpec& spec, IndexEncoder encode);

}  // namespace limno

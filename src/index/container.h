#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/java_bytes.h"

// Paimon's container of file indexes: a directory by column and kind, then the indexes.
namespace limno {

template <typename Bytes>
struct NamedIndex {
  std::string column;
  std::string kind;
  Bytes bytes;
};

/// Nothing if it would pass 2 GiB.
Result<std::optional<std::string>> EncodeContainer(std::vector<NamedIndex<std::string>> indexes);

/// An index that Java marked as empty has no bytes. None if the container is of an unknown version.
std::vector<NamedIndex<ByteReader>> ReadContainer(const ByteReader& container);

}  // namespace limno

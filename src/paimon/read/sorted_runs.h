#pragma once

#include <vector>

#include "paimon/metadata/snapshot_files.h"

namespace limno::paimon {

/// A file of a primary-key table, with its keys decoded.
struct KeyedFile {
  File entry;
  std::vector<Value> first;
  std::vector<Value> last;

  bool Overlaps(const KeyedFile& other) const;
};

Result<std::vector<KeyedFile>> WithKeys(const Files& files, Fields key);

/// Orders a bucket's files as Java does: by level, and within level 0 by sequence number, newest first.
void SortNewestFirst(Files& files);

/// Files whose keys overlap, directly or through others. Runs come oldest first, and their files in key order.
using Overlap = std::vector<Files>;

/// Divides a bucket's files, in key order, and packs each part into few runs.
Result<std::vector<Overlap>> FindOverlaps(Files files, Fields key);

Files LiveWhere(const Partition& partition, int32_t bucket, const std::function<bool(const DataFile&)>& wanted);
Result<bool> AnyOverlap(const Files& some, const Files& others, Fields key);

Files Flatten(const Overlap& runs);
int64_t TotalBytes(std::span<const File> files);

}  // namespace limno::paimon

#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>

#include "paimon/read/scan.h"
#include "paimon/read/split.h"

namespace limno::paimon {

/// Spreads groups of one bucket's files over splits of about the table's target size.
class Packer {
 public:
  /// `start` makes each split, which is added to `splits`. The options and the splits outlive it.
  Packer(const Options& options, Splits& splits, std::function<std::shared_ptr<DataSplit>()> start)
      : options_(options), splits_(splits), start_(std::move(start)) {}

  /// The split that the caller is to add these files to.
  DataSplit& RoomFor(std::span<const File> files) {
    const int64_t cost = std::max(TotalBytes(files), options_.open_file_bytes);
    if (!split_ || weight_ + cost > options_.split_bytes) {
      splits_.push_back(split_ = start_());
      weight_ = 0;
    }
    weight_ += cost;
    return *split_;
  }

 private:
  const Options& options_;
  Splits& splits_;
  std::function<std::shared_ptr<DataSplit>()> start_;
  std::shared_ptr<DataSplit> split_;
  int64_t weight_ = 0;
};

}  // namespace limno::paimon

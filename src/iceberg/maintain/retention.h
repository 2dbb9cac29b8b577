#pragma once

#include <set>
#include <string>
#include <vector>

#include "iceberg/metadata/store.h"

// Which snapshots and refs a table still has to keep.
namespace limno::iceberg {

struct Expired {
  std::vector<std::string> refs;
  std::set<int64_t> snapshot_ids;
};

Expired FindExpired(const Store& store, const ExpireOptions& options, int64_t now_millis);

/// The last commit of each Flink, Spark or Kafka Connect job that may yet restart from it.
std::vector<const Snapshot*> LastStreamingCommits(const Store& store, int64_t now_millis);

}  // namespace limno::iceberg

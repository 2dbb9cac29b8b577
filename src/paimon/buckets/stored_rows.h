#pragma once

#include <map>

#include "paimon/read/sections.h"

// Reads of one partition's files, for writing their rows again.
namespace limno::paimon {

std::map<int32_t, Files> ByBucket(const Files& files);
/// All but the postponed ones.
Files PlacedFiles(const Partition& partition);

/// Adds files whose rows come as they are stored, to a plan that has its fields.
Status AddAsStored(const Store& store, const Partition& partition, const Files& files, ReadPlan& plan);
/// The same, but the files of each real bucket are merged.
Status AddMerged(const Store& store, const Partition& partition, const Files& files, const DeletionVectors& deleted,
                 ReadPlan& plan);

/// An empty plan for rows with their kinds, in order. It leaves memory for a writer.
ReadPlan CopyPlan(const TableSchema& schema, Retractions retractions = Retractions::kKeep);

}  // namespace limno::paimon

#pragma once

#include "paimon/read/sections.h"
#include "paimon/write/message.h"
#include "table/deletion_vector.h"

namespace limno::paimon {

/// More deleted rows, by the name of their data file.
using Marks = std::map<std::string, DeletionVector>;

Result<DeletionVectors> VectorsOf(const Store& store, const Partition& partition, int32_t bucket);

void AddMarks(Marks& marks, const Marks& more);

/// Sets the deletion vectors of a rewrite of one bucket, whose files are set: files that leave lose theirs, and others
/// gain `marks`. Each index file that has one of them is written again, and in a bucketed table the bucket's only one.
Status RewriteVectors(const Store& store, const Partition& partition, int32_t bucket, Marks marks, Rewrite& rewrite,
                      NewFiles& new_files);

/// The index files that must be replaced when the vectors of these data files of a bucket change.
std::vector<IndexEntry> VectorFilesOf(const TableSchema& schema, const Partition& partition, int32_t bucket,
                                      const std::set<std::string>& data_files);

}  // namespace limno::paimon

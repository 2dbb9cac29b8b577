#pragma once

#include "paimon/metadata/manifest.h"

namespace limno::paimon {

Result<StoredStats> EncodeStats(Fields fields, std::span<const ColumnStats> stats, const Context& context);

/// What cannot be decoded is unknown.
ColumnStats DecodeStats(const StoredStats& stats, size_t position, const DataType& type);

/// Whether values keep their order and meaning from one type to the other.
bool SameOrder(const DataType& from, const DataType& to);

/// How many of a data file's stored rows `filter` keeps. It is bound to the store's schema.
Result<Match> MatchFile(const Store& store, const Predicate& filter, const DataFile& file,
                        std::span<const Value> partition);

}  // namespace limno::paimon

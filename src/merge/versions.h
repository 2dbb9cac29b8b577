#pragma once

#include <memory>
#include <span>

#include "merge/newest.h"

namespace limno {

/// The positions of `rows` in the order of their keys, as `SortKeys` gives them. There is at least one row.
std::unique_ptr<uint32_t[]> OrderByKey(std::span<const Versions* const> sources, std::span<const RowRef> rows);

/// Whether `a` is newer than `b` wherever the two stand.
bool Outranks(std::span<const Versions* const> sources, RowRef a, RowRef b);

}  // namespace limno

#pragma once

#include <span>

#include "file/parquet/shred.h"

namespace limno {

/// The part of `Shred` for a VARIANT column whose stored type has a `typed_value`. `levels` lead to the variants, and
/// `rows` says which one each slot has, or is `kNoRow`.
///
/// Its memory grows with the values that are there, and not with the keys that a row lacks.
Status ShredVariants(const arrow::ArrayData& column, const DataType& stored, std::span<const uint32_t> rows,
                     ShreddedLeaf levels, uint32_t repeated, const LeafSink& sink, const Context& context);

}  // namespace limno

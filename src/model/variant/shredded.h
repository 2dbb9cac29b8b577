#pragma once

#include <span>

#include "limno/context.h"
#include "model/batch.h"
#include "model/variant/path.h"
#include "model/variant/type.h"

// Reads columns of a stored type, which model/variant/type.h describes.
namespace limno {

/// Puts shredded variants together again, at any depth. `stored` is `type` but for the parts of its variants.
Result<Column> Unshred(const Column& column, const DataType& stored, const DataType& type, const Context& context);

/// A value inside a variant. Its type is VARIANT, or is not nested.
struct VariantPart {
  VariantPath path;
  DataType type;
};

/// A ROW of those parts of a stored type that it takes to extract `parts`.
DataType NeededFor(const DataType& stored, std::span<const VariantPart* const> parts);

/// The part's values in a column whose type is a stored one, or one that `NeededFor` gave. They are null where the path
/// is missing, and where `ColumnOfScalars` says so.
Result<Column> ExtractPart(const arrow::ArrayData& column, const DataType& stored, const VariantPart& part,
                           const Context& context);

}  // namespace limno

#pragma once

#include "limno/context.h"
#include "model/batch.h"

namespace limno {

/// The same values in one of the few Arrow layouts that conversion reads. Children of nested arrays stay as they are.
///
/// No dictionary, run-end encoding, extension, null type, unsigned number, half float, or large, view or
/// fixed-size string is left. Decimals that no column type holds become text.
Result<Column> PlainLayout(const Column& column, const Context& context);

}  // namespace limno

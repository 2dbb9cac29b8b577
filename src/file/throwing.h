#pragma once

#include "base/try.h"

namespace limno {

/// The value of a `Result`, `arrow::Result` or `arrow::Status`. Throws its error, for file/open.cc to catch.
/// For inner loops and for the callbacks of libraries, neither of which can return an error.
template <typename R>
auto OrThrow(R result) {
  if (!result.ok()) throw detail::ErrorOf(result);
  return detail::ValueOf(result);
}

}  // namespace limno

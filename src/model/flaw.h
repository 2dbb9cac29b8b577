#pragma once

#include <cstdint>

namespace limno {

/// Why a value does not go into a type. Loops over cells pass this around, and only the first one becomes an `Error`.
enum class Flaw : uint8_t {
  kNone,
  kAbsent,  ///< There is no value, so a column gets a null.
  kMalformed,
  kAmbiguous,
  kTooFine,
  kOutOfRange,
  kHasZone,
  kTooLong,
  kNotUtf8,
};

}  // namespace limno

#pragma once

#include <string>
#include <string_view>

#include "model/flaw.h"
#include "model/value.h"

// Numbers to and from text. Nothing here allocates.
namespace limno {

/// For exponents from 0 to 38.
Int128 PowerOfTen(int exponent);

/// A number counted in some unit, such as hundredths: whole units, and how much of one more.
/// Numbers of more than 38 digits stop at 10^38, which no type holds.
struct Scaled {
  enum class Rest : uint8_t { kNone, kBelowHalf, kHalf, kAboveHalf };
  Int128 floor = 0;
  Rest rest = Rest::kNone;

  bool exact() const { return rest == Rest::kNone; }
  Int128 TowardsZero() const { return floor + (!exact() && floor < 0); }
  /// Halves go away from zero.
  Int128 Nearest() const { return floor + (rest == Rest::kAboveHalf || (rest == Rest::kHalf && floor >= 0)); }
};

/// Changes the unit that numbers are counted in. One of the two units must be a multiple of the other.
class Rescaler {
 public:
  Rescaler(Int128 from_unit, Int128 to_unit);
  /// From one number of decimal places to another.
  static Rescaler Places(int from, int to) { return {PowerOfTen(to), PowerOfTen(from)}; }

  Scaled operator()(Int128 value) const {
    if (divisor_ > 1) return Divide(value);
    if (value > limit_ || value < -limit_) [[unlikely]]
      return {value < 0 ? -PowerOfTen(38) : PowerOfTen(38)};
    return {value * factor_};
  }

 private:
  Scaled Divide(Int128 value) const;

  Int128 factor_;
  Int128 divisor_;
  Int128 limit_;
};

/// Reads a number as programs write it, such as `-12.5` or `+1e3`, in units of the `scale`th decimal place.
bool ScanPlainNumber(std::string_view text, int scale, Scaled& out);
/// Also takes thousands separators and a decimal comma, where they can mean only one thing.
Flaw ScanNumber(std::string_view text, int scale, Scaled& out);
/// The same for the nearest `float` or `double`, NaN and Infinity included. Out of range, that is infinite or zero.
template <typename Real>
Flaw ScanReal(std::string_view text, Real& out);

/// The shortest decimal that names a finite `value`, as in `ScanPlainNumber`.
template <typename Real>
Scaled ScaleReal(Real value, int scale);

/// The `float` or `double` nearest to a decimal.
template <typename Real>
Real NearestReal(Int128 unscaled, int scale);

void AppendDecimal(std::string& out, Int128 unscaled, int scale);
/// The shortest text that reads back as `value`: `1.0`, `1e+20`, `NaN` or `-Infinity`.
template <typename Real>
void AppendReal(std::string& out, Real value);
/// As Java's `toString`: `1.0` or `1.0E20`.
template <typename Real>
void AppendJavaReal(std::string& out, Real value);

}  // namespace limno

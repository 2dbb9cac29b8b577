#include "model/number_text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "model/characters.h"

namespace limno {
namespace {

using Rest = Scaled::Rest;
using Scratch = std::array<char, 128>;

constexpr auto kPowersOfTen = [] {
  std::array<Int128, 39> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

std::string_view TakeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && IsDigit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Returns whether it was a minus.
bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// The first `kept` digits of `whole` and `fraction` in a row, with zeros after them if there are fewer.
Scaled CutDigits(std::string_view whole, std::string_view fraction, int64_t kept) {
  const int64_t count = std::ssize(whole) + std::ssize(fraction);
  if (count <= kept && kept <= 18) [[likely]] {
    int64_t value = 0;
    for (const char c : whole) value = value * 10 + (c - '0');
    for (const char c : fraction) value = value * 10 + (c - '0');
    return {value * static_cast<int64_t>(kPowersOfTen[kept - count])};
  }
  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= count) return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  Scaled cut;
  for (int64_t i = 0; i < std::min(kept, count + 39); ++i) {
    cut.floor = cut.floor >= kPowersOfTen[37] ? kPowersOfTen[38] : cut.floor * 10 + digit(i);
  }
  bool more = false;
  for (int64_t i = std::max<int64_t>(kept + 1, 0); i < count; ++i) more |= digit(i) != 0;
  if (digit(kept) >= 5) {
    cut.rest = digit(kept) == 5 && !more ? Rest::kHalf : Rest::kAboveHalf;
  } else if (digit(kept) > 0 || more) {
    cut.rest = Rest::kBelowHalf;
  }
  return cut;
}

// Rewrites `text`, if it is a number with `group` between thousands and `point` before its fraction.
std::string_view Ungroup(std::string_view text, std::string_view group, char point, Scratch& scratch) {
  char* out = scratch.data();
  if (TakeSign(text)) *out++ = '-';
  const std::string_view first = TakeDigits(text);
  if (first.empty() || (text.starts_with(group) && (first.size() > 3 || first[0] == '0'))) return {};
  out = std::ranges::copy(first, out).out;
  while (text.starts_with(group)) {
    text.remove_prefix(group.size());
    const std::string_view digits = TakeDigits(text);
    if (digits.size() != 3) return {};
    out = std::ranges::copy(digits, out).out;
  }
  if (text.size() > 1 && text[0] == point) {
    text.remove_prefix(1);
    *out++ = '.';
    out = std::ranges::copy(TakeDigits(text), out).out;
  }
  return text.empty() ? std::string_view(scratch.data(), out) : std::string_view();
}

// Turns a number as people write it into a plain one, which lies in `scratch`.
Flaw MakePlain(std::string_view& text, Scratch& scratch) {
  if (text.size() > scratch.size()) return Flaw::kMalformed;
  for (const std::string_view group : {",", ".", " ", "'", "_", "\u00a0", "\u202f"}) {
    for (const char point : {'.', ','}) {
      const std::string_view plain = group[0] == point ? "" : Ungroup(text, group, point, scratch);
      if (plain.empty()) continue;
      const bool lone_comma = group == "," && std::ranges::count(text, ',') == 1 && !text.contains('.');
      if (lone_comma) return Flaw::kAmbiguous;
      text = plain;
      return Flaw::kNone;
    }
  }
  return Flaw::kMalformed;
}

template <typename Real>
Flaw ScanPlainReal(std::string_view text, Real& out) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), out);
  if (end != text.end() || fault == std::errc::invalid_argument || text.ends_with(')')) return Flaw::kMalformed;
  if (fault == std::errc{}) return Flaw::kNone;
  Scaled size;
  ScanPlainNumber(text, 0, size);
  out = std::copysign(size.TowardsZero() == 0 ? 0 : INFINITY, text[0] == '-' ? -1 : 1);
  return Flaw::kOutOfRange;
}

template <typename... Args>
std::string_view Print(Scratch& scratch, Args... args) {
  return {scratch.data(), std::to_chars(scratch.data(), scratch.data() + scratch.size(), args...).ptr};
}

// Returns false, having appended nothing, for a value that needs an exponent: one outside `min` to `max`.
template <typename Real>
bool AppendWithoutExponent(std::string& out, Real value, Real min, Real max) {
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
  } else if (value == 0 || (std::abs(value) >= min && std::abs(value) < max)) {
    Scratch scratch;
    const std::string_view text = Print(scratch, value, std::chars_format::fixed);
    out.append(text).append(text.contains('.') ? "" : ".0");
  } else {
    return false;
  }
  return true;
}

}  // namespace

Int128 PowerOfTen(int exponent) { return kPowersOfTen[exponent]; }

Rescaler::Rescaler(Int128 from_unit, Int128 to_unit)
    : factor_(from_unit / to_unit),
      divisor_(to_unit / from_unit),
      limit_(PowerOfTen(38) / std::max<Int128>(factor_, 1)) {}

Scaled Rescaler::Divide(Int128 value) const {
  const bool narrow = value == static_cast<int64_t>(value) && divisor_ <= INT64_MAX;
  Int128 floor = narrow ? static_cast<int64_t>(value) / static_cast<int64_t>(divisor_) : value / divisor_;
  Int128 rest = value - floor * divisor_;
  if (rest == 0) return {floor};
  if (rest < 0) {
    --floor;
    rest += divisor_;
  }
  if (rest == divisor_ - rest) return {floor, Rest::kHalf};
  return {floor, rest < divisor_ - rest ? Rest::kBelowHalf : Rest::kAboveHalf};
}

bool ScanPlainNumber(std::string_view text, int scale, Scaled& out) {
  const bool negative = TakeSign(text);
  const std::string_view whole = TakeDigits(text);
  if (text.starts_with('.')) text.remove_prefix(1);
  const std::string_view fraction = TakeDigits(text);
  if (whole.empty() && fraction.empty()) return false;
  int64_t exponent = 0;
  if (!text.empty()) {
    if ((text[0] | 0x20) != 'e') return false;
    text.remove_prefix(1);
    const bool shrinks = TakeSign(text);
    const std::string_view digits = TakeDigits(text);
    if (digits.empty() || !text.empty()) return false;
    for (const char c : digits) exponent = std::min<int64_t>(exponent * 10 + (c - '0'), INT32_MAX);
    if (shrinks) exponent = -exponent;
  }
  out = CutDigits(whole, fraction, std::ssize(whole) + exponent + scale);
  if (negative) {
    out.floor = -out.floor - !out.exact();
    if (!out.exact() && out.rest != Rest::kHalf)
      out.rest = out.rest < Rest::kHalf ? Rest::kAboveHalf : Rest::kBelowHalf;
  }
  return true;
}

Flaw ScanNumber(std::string_view text, int scale, Scaled& out) {
  if (ScanPlainNumber(text, scale, out)) [[likely]]
    return Flaw::kNone;
  Scratch scratch;
  const Flaw flaw = MakePlain(text, scratch);
  if (flaw == Flaw::kNone) ScanPlainNumber(text, scale, out);
  return flaw;
}

template <typename Real>
Flaw ScanReal(std::string_view text, Real& out) {
  if (const Flaw flaw = ScanPlainReal(text, out); flaw != Flaw::kMalformed) [[likely]]
    return flaw;
  Scratch scratch;
  const Flaw flaw = MakePlain(text, scratch);
  return flaw == Flaw::kNone ? ScanPlainReal(text, out) : flaw;
}

template <typename Real>
Scaled ScaleReal(Real value, int scale) {
  Scratch scratch;
  Scaled scaled;
  ScanPlainNumber(Print(scratch, value, std::chars_format::scientific), scale, scaled);
  return scaled;
}

template <typename Real>
Real NearestReal(Int128 unscaled, int scale) {
  if (scale == 0) return static_cast<Real>(unscaled);
  Scratch scratch;
  char* const digits_end = std::to_chars(scratch.data(), &scratch[scratch.size() / 2], unscaled).ptr;
  *digits_end = 'e';
  Real real = 0;
  ScanPlainReal({scratch.data(), std::to_chars(digits_end + 1, scratch.data() + scratch.size(), -scale).ptr}, real);
  return real;
}

void AppendDecimal(std::string& out, Int128 unscaled, int scale) {
  Scratch scratch;
  std::string_view digits = Print(scratch, unscaled);
  if (TakeSign(digits)) out += '-';
  if (std::ssize(digits) <= scale) out.append(scale + 1 - digits.size(), '0');
  out += digits;
  if (scale > 0) out.insert(out.end() - scale, '.');
}

template <typename Real>
void AppendReal(std::string& out, Real value) {
  // Past this, the digits of a whole number are more than those that tell it from its neighbours.
  const auto max = static_cast<Real>(PowerOfTen(std::numeric_limits<Real>::digits10 + 1));
  Scratch scratch;
  if (!AppendWithoutExponent<Real>(out, value, 1e-4, max)) out += Print(scratch, value, std::chars_format::scientific);
}

template <typename Real>
void AppendJavaReal(std::string& out, Real value) {
  if (AppendWithoutExponent<Real>(out, value, 1e-3, 1e7)) return;
  Scratch scratch;
  std::string_view text = Print(scratch, value, std::chars_format::scientific);
  if (!text.contains('.')) text = Print(scratch, value, std::chars_format::scientific, 1);
  std::string_view exponent = text.substr(text.find('e') + 1);
  out.append(text.substr(0, text.find('e'))).append(TakeSign(exponent) ? "E-" : "E");
  out += exponent.substr(exponent.find_first_not_of('0'));
}

template Flaw ScanReal(std::string_view, float&);
template Flaw ScanReal(std::string_view, double&);
template Scaled ScaleReal(float, int);
template Scaled ScaleReal(double, int);
template float NearestReal(Int128, int);
template double NearestReal(Int128, int);
template void AppendReal(std::string&, float);
template void AppendReal(std::string&, double);
template void AppendJavaReal(std::string&, float);
template void AppendJavaReal(std::string&, double);

}  // namespace limno

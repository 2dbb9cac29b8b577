#pragma once

#include <cstddef>
#include <type_traits>

namespace limno {

/// Calls `visit(width)`, with a compile-time constant for the common widths, so that copying a value is one move.
template <typename Visitor>
void VisitWidth(size_t width, Visitor&& visit) {
  switch (width) {
    case 4:
      return visit(std::integral_constant<size_t, 4>{});
    case 8:
      return visit(std::integral_constant<size_t, 8>{});
    case 16:
      return visit(std::integral_constant<size_t, 16>{});
    default:
      return visit(width);
  }
}

}  // namespace limno

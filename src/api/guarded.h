#pragma once

#include "base/try.h"

namespace limno {

/// No exception crosses the public interface.
auto Guarded(const auto& call) { return Catching(ErrorKind::kIo, call); }

}  // namespace limno

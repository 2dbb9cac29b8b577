#pragma once

#include <format>
#include <string_view>
#include <utility>

#include "limno/result.h"

namespace arrow {
class Status;
}

namespace limno {

/// An error with a formatted message: `return Fail(ErrorKind::kIo, "cannot read {}", path);`
template <typename... Args>
Error Fail(ErrorKind kind, std::format_string<Args...> format, Args&&... args) {
  return {kind, std::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error Invalid(std::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorKind::kInvalid, format, std::forward<Args>(args)...);
}

template <typename... Args>
Error Corrupt(std::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorKind::kCorrupt, format, std::forward<Args>(args)...);
}

template <typename... Args>
Error Unsupported(std::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorKind::kUnsupported, format, std::forward<Args>(args)...);
}

/// An `Error` sent through Arrow by `ToArrowStatus` comes back from `FromArrowStatus` unchanged.
Error FromArrowStatus(const arrow::Status& status);
arrow::Status ToArrowStatus(const Error& error);

/// Puts `subject` (a path, say) before the message of a failed result, unless the message names it already.
template <typename T>
Result<T> Naming(std::string_view subject, Result<T> result) {
  if (result.ok() || result.error().message.contains(subject)) return result;
  return Fail(result.error().kind, "{}: {}", subject, result.error().message);
}

template <typename T>
bool IsNotFound(const Result<T>& result) {
  return !result.ok() && result.error().kind == ErrorKind::kNotFound;
}

/// Describes the exception being handled. Those of no known kind get `kind`.
Error CurrentException(ErrorKind kind);

/// Calls a function that returns a `Result` and uses a library that throws.
template <typename Function>
auto Catching(ErrorKind kind, Function&& function) -> decltype(function()) {
  try {
    return function();
  } catch (...) {
    return CurrentException(kind);
  }
}

namespace detail {

template <typename R>
Error ErrorOf(const R& result) {
  if constexpr (requires { result.error(); }) {
    return result.error();
  } else if constexpr (requires { result.status(); }) {
    return FromArrowStatus(result.status());
  } else {
    return FromArrowStatus(result);
  }
}

template <typename R>
auto ValueOf(R& result) {
  if constexpr (requires { *std::move(result); }) return *std::move(result);
}

}  // namespace detail
}  // namespace limno

/// Yields the value of a `Result`, `arrow::Result` or `arrow::Status`, or returns its error from the calling function.
#define LIMNO_TRY(...)                              \
  ({                                                \
    auto limno_tried = (__VA_ARGS__);               \
    if (!limno_tried.ok()) [[unlikely]]             \
      return ::limno::detail::ErrorOf(limno_tried); \
    ::limno::detail::ValueOf(limno_tried);          \
  })

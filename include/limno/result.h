#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace limno {

/// What went wrong, in terms that a caller can act on.
enum class ErrorKind {
  kInvalid,        ///< The caller's data, options or filter are wrong. Nothing was changed.
  kNotFound,       ///< No such table, snapshot, tag or file.
  kAlreadyExists,  ///< The table or file exists.
  kUnsupported,    ///< The table uses a feature that Limno does not understand. The message names it.
  kCorrupt,        ///< A stored file is damaged.
  kIo,             ///< The file system failed.
  kOutOfMemory,    ///< An allocation failed.
  kConflict,       ///< Another commit made this one impossible. Nothing was committed.
  kCommitUnknown,  ///< The commit may or may not have happened. Its files were kept.
  kCancelled,      ///< `Context::Cancel` was called.
};

struct Error {
  ErrorKind kind;
  std::string message;
};

/// A value or an `Error`. Reading the side that is not there is a programming error.
template <typename T>
class [[nodiscard]] Result {
 public:
  template <typename U = T, std::enable_if_t<std::is_convertible_v<U&&, T>, int> = 0>
  Result(U&& value) : state_(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  const Error& error() const { return std::get<1>(state_); }

  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }

 private:
  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  bool ok() const { return !error_; }
  const Error& error() const { return error_.value(); }
  void operator*() const {}

 private:
  std::optional<Error> error_;
};

/// Success (`return {};`) or an `Error`.
using Status = Result<void>;

}  // namespace limno

#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "base/try.h"

namespace limno {

/// The value of a `Result`, `arrow::Result` or `arrow::Status`. An error fails the test.
template <typename R>
auto Must(R result) {
  if (!result.ok()) throw std::runtime_error(detail::ErrorOf(result).message);
  return detail::ValueOf(result);
}

/// The message of a failed result, or "succeeded".
template <typename T>
std::string ErrorText(const Result<T>& result) {
  return result.ok() ? "succeeded" : result.error().message;
}

/// A new directory that is removed with all in it.
class TempDirectory {
 public:
  TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace limno

#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "limno/context.h"

namespace limno {

/// Files that were made for a commit that has not happened. They are removed with this object, unless it is told to
/// keep them. Thread-safe.
class NewFiles {
 public:
  explicit NewFiles(Context context) : context_(std::move(context)) {}
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() { std::ignore = Remove(); }

  Result<std::unique_ptr<OutputFile>> Create(const std::string& path);
  /// Creates, writes and closes.
  Status Write(const std::string& path, std::string_view contents);
  void Adopt(const std::vector<std::string>& paths);
  /// Lets go of the files, and returns their paths.
  std::vector<std::string> Keep();
  /// Lets go of the files whose last path part is that of one of `paths`.
  void KeepNamed(std::span<const std::string_view> paths);
  /// Tries every file, and returns the first error.
  Status Remove();

 private:
  Context context_;
  std::mutex mutex_;
  std::vector<std::string> paths_;
};

}  // namespace limno

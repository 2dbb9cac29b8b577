#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "limno/file_system.h"

namespace limno {

struct FileOperation {
  enum class Kind { kOpen, kRead, kExists, kList, kCreate, kWrite, kClose, kCreateIfAbsent, kReplace, kRemove };

  bool Changes() const { return kind >= Kind::kCreate; }
  bool CreatesSnapshot() const {
    return kind == Kind::kCreateIfAbsent && (path.contains("/snapshot/snapshot-") || path.ends_with(".metadata.json"));
  }
  std::string Describe() const;

  Kind kind;
  std::string path;
  /// Of `kCreateIfAbsent`.
  std::string contents;
};

/// Runs a test's code around each operation of another file system, for one operation at a time.
class WatchedFileSystem final : public FileSystem {
 public:
  using Hook = std::function<Status(const FileOperation&)>;

  explicit WatchedFileSystem(std::shared_ptr<FileSystem> inner) : inner_(std::move(inner)) {}

  /// Its error takes the place of the operation.
  Hook before;
  /// Its error takes the place of the operation's result, although the operation took effect.
  Hook after;
  std::atomic<int> open_inputs = 0;

  Result<std::unique_ptr<InputFile>> Open(const std::string& path) override;
  Result<std::unique_ptr<OutputFile>> Create(const std::string& path) override;
  Result<bool> CreateIfAbsent(const std::string& path, std::string_view contents) override;
  Status Replace(const std::string& path, std::string_view contents) override;
  Result<bool> Exists(const std::string& path) override;
  Result<std::vector<DirectoryEntry>> List(const std::string& directory) override;
  Status Remove(const std::string& path) override;
  Result<std::optional<int64_t>> ModifiedMillis(const std::string& path) override {
    return inner_->ModifiedMillis(path);
  }
  Result<std::string> RealPath(const std::string& path) override { return inner_->RealPath(path); }

 private:
  class Input;
  class Output;

  template <typename Action>
  auto Watch(const FileOperation& operation, const Action& action) -> decltype(action());

  std::shared_ptr<FileSystem> inner_;
  std::mutex mutex_;
};

/// The error of a failing disk.
Error DiskError(const FileOperation& operation);

/// A hook that runs `action` at the first operation that passes `test`.
WatchedFileSystem::Hook Once(std::function<bool(const FileOperation&)> test, WatchedFileSystem::Hook action);

}  // namespace limno

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/result.h"

namespace limno {

/// An open file that does not change. Any number of threads may read it at once.
class InputFile {
 public:
  virtual ~InputFile() = default;
  virtual int64_t size() const = 0;
  /// Reads exactly `length` bytes.
  virtual Status ReadAt(int64_t offset, int64_t length, void* out) = 0;
};

/// A new file, written by one thread at a time. Destroying it unclosed may leave a partial file behind.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual Status Write(std::string_view bytes) = 0;
  /// After success, the file's bytes and its name survive a power cut.
  virtual Status Close() = 0;
};

struct DirectoryEntry {
  std::string name;
  bool is_directory = false;
};

/// All of Limno's access to tables. Thread-safe. Calls that create a file also create its parent directories, and
/// errors name the path. `kNotFound` means that the file is certainly absent.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual Result<std::unique_ptr<InputFile>> Open(const std::string& path) = 0;
  /// Starts a file under a name that nobody else uses.
  virtual Result<std::unique_ptr<OutputFile>> Create(const std::string& path) = 0;
  /// Makes the whole file appear at once and durably, or returns false if the name is taken. Of all processes that
  /// race for a name, at most one gets true. After an error, the file may or may not exist.
  virtual Result<bool> CreateIfAbsent(const std::string& path, std::string_view contents) = 0;
  /// Replaces a file at once. A power cut may undo it.
  virtual Status Replace(const std::string& path, std::string_view contents) = 0;
  virtual Result<bool> Exists(const std::string& path) = 0;
  /// In no particular order. A missing directory is empty.
  virtual Result<std::vector<DirectoryEntry>> List(const std::string& directory) = 0;
  /// Succeeds if the file is already gone.
  virtual Status Remove(const std::string& path) = 0;

  /// Succeeds if the directory is gone or has entries, or if the store has no directories.
  virtual Status RemoveEmptyDirectory(const std::string& /*path*/) { return {}; }
  /// Moves a directory at once and durably. Fails with `kAlreadyExists` if the target has entries.
  virtual Status MoveDirectory(const std::string& from, const std::string& /*to*/) {
    return Error{ErrorKind::kUnsupported, "the store of " + from + " cannot move a directory at once"};
  }

  /// When a file was last written, in milliseconds since 1970 by the store's clock. Empty if the store cannot tell:
  /// cleaning then keeps the file.
  virtual Result<std::optional<int64_t>> ModifiedMillis(const std::string& /*path*/) { return std::nullopt; }
  /// The one spelling that all paths of a file or directory share: absolute, and without links. It need not exist.
  virtual Result<std::string> RealPath(const std::string& path) { return path; }
};

/// The machine's own disks.
std::shared_ptr<FileSystem> LocalFileSystem();

}  // namespace limno

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "limno/clock.h"
#include "limno/file_system.h"

namespace limno {

/// Files in memory, which makes a table cheap to copy. A file stays empty until it is closed, as after a power cut.
class MemoryFileSystem final : public FileSystem {
 public:
  /// Without a clock, files have no times.
  explicit MemoryFileSystem(std::shared_ptr<Clock> clock = nullptr) : clock_(std::move(clock)) {}

  std::shared_ptr<MemoryFileSystem> Copy();
  std::set<std::string> Paths();

  Result<std::unique_ptr<InputFile>> Open(const std::string& path) override;
  Result<std::unique_ptr<OutputFile>> Create(const std::string& path) override;
  Result<bool> CreateIfAbsent(const std::string& path, std::string_view contents) override;
  Status Replace(const std::string& path, std::string_view contents) override;
  Result<bool> Exists(const std::string& path) override;
  Result<std::vector<DirectoryEntry>> List(const std::string& directory) override;
  Status Remove(const std::string& path) override;
  Result<std::optional<int64_t>> ModifiedMillis(const std::string& path) override;

 private:
  class Output;

  std::shared_ptr<Clock> clock_;
  std::map<std::string, int64_t> times_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const std::string>> files_;
};

}  // namespace limno

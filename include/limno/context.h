#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "limno/clock.h"
#include "limno/executor.h"
#include "limno/file_system.h"

namespace limno {

struct ContextOptions {
  /// Threads that work at once, the caller's included. 0 is every core. Has no effect with an `executor`.
  int threads = 0;
  /// Bytes that one scan, write or compaction plans to use; it spills beyond them. 0 is a quarter of the machine's.
  int64_t memory_limit = 0;
  /// Where spill files go. Empty is the system's temporary directory.
  std::string temp_directory;
  std::shared_ptr<FileSystem> file_system;
  std::shared_ptr<Executor> executor;
  std::shared_ptr<Clock> clock;
};

class Scheduler;

/// The resources that Limno's work runs on. Copies share them. Thread-safe.
class Context {
 public:
  Context() : Context(ContextOptions{}) {}
  explicit Context(ContextOptions options);

  /// Makes running and later calls on this context fail with `kCancelled`. Safe in a signal handler.
  void Cancel() const;
  /// Fails once `Cancel` was called.
  Status CheckCancelled() const;

  int threads() const;
  int64_t memory_limit() const;
  const std::string& temp_directory() const;
  FileSystem& file_system() const;
  Clock& clock() const;
  Scheduler& scheduler() const;

 private:
  struct Resources;
  std::shared_ptr<Resources> resources_;
};

}  // namespace limno

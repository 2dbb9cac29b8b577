#include "limno/context.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/memory.h"
#include "base/tasks.h"

namespace limno {
namespace {

class SystemClock final : public Clock {
 public:
  int64_t NowMillis() override {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  }
  void SleepMillis(int64_t millis) override { std::this_thread::sleep_for(std::chrono::milliseconds(millis)); }
};

ContextOptions WithDefaults(ContextOptions options) {
  if (!options.executor)
    options.executor = NewThreadPool((options.threads > 0 ? options.threads : AvailableCores()) - 1);
  options.threads = options.executor->concurrency() + 1;
  if (options.memory_limit <= 0) options.memory_limit = AvailableMemory() / 4;
  if (options.temp_directory.empty()) {
    const char* directory = std::getenv("TMPDIR");
    options.temp_directory = directory != nullptr && *directory != '\0' ? directory : "/tmp";
  }
  if (!options.file_system) options.file_system = LocalFileSystem();
  if (!options.clock) options.clock = std::make_shared<SystemClock>();
  return options;
}

}  // namespace

struct Context::Resources {
  explicit Resources(ContextOptions complete) : options(std::move(complete)), scheduler(options.executor) {}

  ContextOptions options;
  Scheduler scheduler;
  std::atomic<bool> cancelled = false;
};

Context::Context(ContextOptions options) : resources_(std::make_shared<Resources>(WithDefaults(std::move(options)))) {}

void Context::Cancel() const { resources_->cancelled = true; }

Status Context::CheckCancelled() const {
  if (resources_->cancelled) return Error{ErrorKind::kCancelled, "cancelled"};
  return {};
}

int Context::threads() const { return resources_->options.threads; }
int64_t Context::memory_limit() const { return resources_->options.memory_limit; }
const std::string& Context::temp_directory() const { return resources_->options.temp_directory; }
FileSystem& Context::file_system() const { return *resources_->options.file_system; }
Clock& Context::clock() const { return *resources_->options.clock; }
Scheduler& Context::scheduler() const { return resources_->scheduler; }

}  // namespace limno

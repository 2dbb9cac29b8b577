#include "base/memory.h"

#include <algorithm>
#include <fstream>

#include <arrow/memory_pool.h>
#include <sched.h>
#include <unistd.h>

namespace limno {

arrow::MemoryPool* ArrowPool(const Context& /*context*/) { return arrow::default_memory_pool(); }

int64_t AvailableMemory() {
  const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  int64_t container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(physical, container) : physical;
}

int AvailableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace limno

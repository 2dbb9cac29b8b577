#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <arrow/type_fwd.h>
#include <orc/OrcFile.hh>

#include "limno/context.h"

// A context's memory and files, as the ORC library takes them. All of it throws.
namespace limno {

class OrcMemory final : public orc::MemoryPool {
 public:
  /// The library allocates and fills whatever a file claims to need, so larger requests count as damage.
  explicit OrcMemory(const Context& context, uint64_t largest_request = INT64_MAX / 2);

  char* malloc(uint64_t size) override;
  void free(char* bytes) override;
  int64_t held() const { return held_; }

 private:
  arrow::MemoryPool* pool_;
  uint64_t largest_request_;
  std::atomic<int64_t> held_ = 0;
};

std::unique_ptr<orc::InputStream> NewOrcInput(std::shared_ptr<InputFile> file);
std::unique_ptr<orc::OutputStream> NewOrcOutput(std::unique_ptr<OutputFile> file);

}  // namespace limno

#include "file/orc/resources.h"

#include <arrow/memory_pool.h>

#include "base/memory.h"
#include "file/throwing.h"

namespace limno {
namespace {

// Arrow's pool wants a block's size back, so it is kept before the block.
constexpr int64_t kHeaderBytes = 16;
constexpr uint64_t kTransferBytes = 256 << 10;

class Input final : public orc::InputStream {
 public:
  explicit Input(std::shared_ptr<InputFile> file) : file_(std::move(file)) {}

  uint64_t getLength() const override { return file_->size(); }
  uint64_t getNaturalReadSize() const override { return kTransferBytes; }
  const std::string& getName() const override { return name_; }

  void read(void* out, uint64_t length, uint64_t offset) override {
    if (offset > getLength() || length > getLength() - offset) throw Corrupt("an ORC stream lies outside the file");
    OrThrow(file_->ReadAt(offset, length, out));
  }

 private:
  std::shared_ptr<InputFile> file_;
  std::string name_ = "the ORC file";
};

// Joins the many small streams of a stripe into fewer writes.
class Output final : public orc::OutputStream {
 public:
  explicit Output(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  uint64_t getLength() const override { return length_; }
  uint64_t getNaturalWriteSize() const override { return kTransferBytes; }
  const std::string& getName() const override { return name_; }

  void write(const void* bytes, size_t length) override {
    length_ += length;
    pending_.append(static_cast<const char*>(bytes), length);
    if (pending_.size() >= kTransferBytes) flush();
  }

  void flush() override {
    OrThrow(file_->Write(pending_));
    pending_.clear();
  }

  void close() override {
    flush();
    OrThrow(file_->Close());
  }

 private:
  std::unique_ptr<OutputFile> file_;
  std::string name_ = "the ORC file";
  std::string pending_;
  uint64_t length_ = 0;
};

}  // namespace

OrcMemory::OrcMemory(const Context& context, uint64_t largest_request)
    : pool_(ArrowPool(context)), largest_request_(largest_request) {}

char* OrcMemory::malloc(uint64_t size) {
  if (size > largest_request_) throw Corrupt("the ORC file is damaged: it claims a buffer of {} bytes", size);
  const int64_t total = static_cast<int64_t>(size) + kHeaderBytes;
  uint8_t* block = nullptr;
  OrThrow(pool_->Allocate(total, &block));
  *reinterpret_cast<int64_t*>(block) = total;
  held_ += total;
  return reinterpret_cast<char*>(block) + kHeaderBytes;
}

void OrcMemory::free(char* bytes) {
  if (bytes == nullptr) return;
  auto* block = reinterpret_cast<uint8_t*>(bytes - kHeaderBytes);
  const int64_t total = *reinterpret_cast<int64_t*>(block);
  held_ -= total;
  pool_->Free(block, total);
}

std::unique_ptr<orc::InputStream> NewOrcInput(std::shared_ptr<InputFile> file) {
  return std::make_unique<Input>(std::move(file));
}

std::unique_ptr<orc::OutputStream> NewOrcOutput(std::unique_ptr<OutputFile> file) {
  return std::make_unique<Output>(std::move(file));
}

}  // namespace limno

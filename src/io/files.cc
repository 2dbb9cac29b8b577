#include "io/files.h"

#include <algorithm>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include "base/text.h"
#include "base/try.h"

namespace limno {
namespace {

class ArrowFile final : public arrow::io::RandomAccessFile {
 public:
  ArrowFile(std::shared_ptr<InputFile> file, arrow::MemoryPool* pool) : file_(std::move(file)), pool_(pool) {}

  using RandomAccessFile::ReadAt;

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t length, void* out) override {
    length = Clamp(position, length);
    const Status status = file_->ReadAt(position, length, out);
    if (!status.ok()) return ToArrowStatus(status.error());
    return length;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t length) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(Clamp(position, length), pool_));
    ARROW_RETURN_NOT_OK(ReadAt(position, length, buffer->mutable_data()));
    return buffer;
  }

  arrow::Result<int64_t> Read(int64_t length, void* out) override {
    return ReadAt(std::exchange(position_, position_ + Clamp(position_, length)), length, out);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override {
    return ReadAt(std::exchange(position_, position_ + Clamp(position_, length)), length);
  }

  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Result<int64_t> GetSize() override { return file_->size(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  int64_t Clamp(int64_t position, int64_t length) const {
    return position < 0 ? 0 : std::max<int64_t>(0, std::min(length, file_->size() - position));
  }

  std::shared_ptr<InputFile> file_;
  arrow::MemoryPool* pool_;
  int64_t position_ = 0;
};

}  // namespace

Result<std::string> ReadFile(FileSystem& file_system, const std::string& path) {
  const std::unique_ptr<InputFile> file = LIMNO_TRY(file_system.Open(path));
  std::string contents(file->size(), '\0');
  LIMNO_TRY(file->ReadAt(0, file->size(), contents.data()));
  return contents;
}

Status WriteFile(FileSystem& file_system, const std::string& path, std::string_view contents) {
  const std::unique_ptr<OutputFile> file = LIMNO_TRY(file_system.Create(path));
  LIMNO_TRY(file->Write(contents));
  return file->Close();
}

Result<std::string> ResolveLocation(std::string_view location) {
  if (Lower(location.substr(0, 6)) == "file:/") {
    location.remove_prefix(location.substr(5).starts_with("///") ? 7 : 5);
  } else if (const size_t end = location.find("://"); end != std::string_view::npos) {
    return Unsupported("{}: the \"{}\" file system is not supported; use a local path", location,
                       location.substr(0, end));
  }
  while (location.size() > 1 && location.ends_with('/')) location.remove_suffix(1);
  if (location.empty()) return Invalid("the location is empty");
  return std::string(location);
}

std::shared_ptr<arrow::io::RandomAccessFile> ToArrowFile(std::shared_ptr<InputFile> file, arrow::MemoryPool* pool) {
  return std::make_shared<ArrowFile>(std::move(file), pool);
}

}  // namespace limno

#include "file/input/user_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <arrow/buffer.h>
#include <arrow/io/buffered.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <arrow/util/io_util.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/try.h"

namespace limno {
namespace {

using Stream = std::shared_ptr<arrow::io::InputStream>;

// Arrow's own stream would sit out a cancellation for as long as the other end is silent.
class Pipe final : public arrow::io::InputStream {
 public:
  Pipe(int descriptor, Context context) : descriptor_(descriptor), context_(std::move(context)) {}

  arrow::Result<int64_t> Read(int64_t length, void* out) override {
    constexpr int kPatienceMillis = 100;
    int64_t filled = 0;
    while (filled < length) {
      if (const Status status = context_.CheckCancelled(); !status.ok()) return ToArrowStatus(status.error());
      pollfd readable{.fd = descriptor_.fd(), .events = POLLIN};
      if (poll(&readable, 1, kPatienceMillis) <= 0) continue;
      const ssize_t count = read(readable.fd, static_cast<char*>(out) + filled, length - filled);
      if (count == 0) break;
      if (count < 0 && errno != EINTR && errno != EAGAIN) return arrow::Status::IOError(std::strerror(errno));
      filled += std::max<ssize_t>(count, 0);
    }
    position_ += filled;
    return filled;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(length, ArrowPool(context_)));
    ARROW_ASSIGN_OR_RAISE(length, Read(length, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(length));
    return buffer;
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return descriptor_.Close(); }
  bool closed() const override { return descriptor_.closed(); }

 private:
  arrow::internal::FileDescriptor descriptor_;
  Context context_;
  int64_t position_ = 0;
};

Result<Stream> Peekable(Stream stream, const Context& context) {
  constexpr int64_t kBufferBytes = 4096;
  return LIMNO_TRY(arrow::io::BufferedInputStream::Create(kBufferBytes, ArrowPool(context), std::move(stream)));
}

// The stream only borrows its codec.
Result<Stream> Decompress(const Stream& stream, arrow::Compression::type compression, const Context& context) {
  struct Owner {
    std::unique_ptr<arrow::util::Codec> codec;
    Stream stream;
  };
  const auto owner = std::make_shared<Owner>(LIMNO_TRY(arrow::util::Codec::Create(compression)));
  owner->stream = LIMNO_TRY(arrow::io::CompressedInputStream::Make(owner->codec.get(), stream, ArrowPool(context)));
  return Peekable(Stream(owner, owner->stream.get()), context);
}

}  // namespace

std::string DataExtension(std::string_view path) {
  std::filesystem::path name = Lower(path);
  if (name.extension() == ".gz" || name.extension() == ".zst" || name.extension() == ".zstd") name = name.stem();
  return name.has_extension() ? name.extension().string().substr(1) : "";
}

Result<Contents> Contents::Open(const UserFile& file, const Context& context) {
  Contents contents{.file = file.copy};
  if (!file.copy) {
    const int descriptor = file.path == "-" ? dup(STDIN_FILENO) : open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return Fail(ErrorKind::kIo, "cannot open {}: {}", file.name, std::strerror(errno));
    if (file.size) {
      contents.file = LIMNO_TRY(arrow::io::ReadableFile::Open(descriptor, ArrowPool(context)));
    } else {
      contents.stored = std::make_shared<Pipe>(descriptor, context);
    }
  }
  if (contents.file) {
    contents.size = LIMNO_TRY(contents.file->GetSize());
    contents.stored = LIMNO_TRY(arrow::io::RandomAccessFile::GetStream(contents.file, 0, *contents.size));
  }
  contents.stream = LIMNO_TRY(Peekable(contents.stored, context));
  const std::string_view head = LIMNO_TRY(contents.stream->Peek(4));
  if (const bool gzip = head.starts_with("\x1f\x8b"); gzip || head.starts_with("\x28\xb5\x2f\xfd")) {
    const auto compression = gzip ? arrow::Compression::GZIP : arrow::Compression::ZSTD;
    contents.stream = LIMNO_TRY(Decompress(contents.stream, compression, context));
    contents.file = nullptr;
  }
  return contents;
}

Result<std::shared_ptr<arrow::io::RandomAccessFile>> Contents::Seekable(const Context& context) const {
  constexpr int64_t kStepBytes = 1 << 20;
  if (file) return file;
  std::string path = context.temp_directory() + "/limno-input-XXXXXX";
  arrow::internal::FileDescriptor copy(mkostemp(path.data(), O_CLOEXEC));
  if (copy.closed()) {
    return Fail(ErrorKind::kIo, "cannot make a temporary copy in {}: {}", context.temp_directory(),
                std::strerror(errno));
  }
  unlink(path.c_str());
  while (true) {
    LIMNO_TRY(context.CheckCancelled());
    const std::shared_ptr<arrow::Buffer> bytes = LIMNO_TRY(stream->Read(kStepBytes));
    if (bytes->size() == 0) return LIMNO_TRY(arrow::io::ReadableFile::Open(copy.Detach(), ArrowPool(context)));
    if (!arrow::internal::FileWrite(copy.fd(), bytes->data(), bytes->size()).ok()) {
      return Fail(ErrorKind::kIo, "cannot write a temporary copy in {}: {}", context.temp_directory(),
                  std::strerror(errno));
    }
  }
}

double Contents::share() const {
  return size.value_or(0) > 0 ? static_cast<double>(stored->Tell().ValueOr(0)) / static_cast<double>(*size) : 0;
}

}  // namespace limno

#include "file/avro/container.h"

#include <algorithm>
#include <string>

namespace limno::avro {
namespace {

constexpr int64_t kHeadBytes = 1 << 20;
constexpr int64_t kMaxBlockRows = 1 << 26;

Error CutShort() { return Corrupt("the Avro file is damaged or cut short"); }

}  // namespace

// Reads the framing from front to back.
class Container::Scanner {
 public:
  explicit Scanner(const Container& container) : container_(container) {}

  int64_t offset() const { return offset_; }
  int64_t left() const { return container_.size() - offset_; }

  void Skip(int64_t length) {
    if (length < 0 || length > std::min(left(), kMaxBlockBytes)) throw CutShort();
    offset_ += length;
  }

  // Valid until the next call.
  std::string_view Bytes(int64_t length) {
    const int64_t start = offset_;
    Skip(length);
    return {reinterpret_cast<const char*>(At(start, length)), static_cast<size_t>(length)};
  }

  int64_t Long() {
    const uint8_t* start = At(offset_, std::min(left(), kMaxLongBytes));
    const uint8_t* next = start;
    const int64_t value = ReadLong(next);
    Skip(next - start);
    return value;
  }

 private:
  // One read brings the marker that ends a block and the two numbers that start the next.
  const uint8_t* At(int64_t offset, int64_t length) {
    if (offset + length > window_start_ + std::ssize(window_) || window_.empty()) {
      const int64_t wanted = std::max(length, kSyncBytes + (2 * kMaxLongBytes));
      window_ = container_.View(offset, std::min(wanted, container_.size() - offset), scratch_);
      window_start_ = offset;
    }
    return window_.data() + (offset - window_start_);
  }

  const Container& container_;
  int64_t offset_ = 0;
  Scratch scratch_;
  Padded window_;
  int64_t window_start_ = 0;
};

Container::Container(std::shared_ptr<InputFile> file) : file_(std::move(file)) {
  head_ = View(0, std::min(size(), kHeadBytes), head_memory_);
  Scanner scanner(*this);
  if (scanner.Bytes(std::ssize(kMagic)) != kMagic) throw Corrupt("this is not an Avro file");
  while (int64_t count = scanner.Long()) {
    if (count < 0) scanner.Long();
    for (; count != 0; count += count < 0 ? 1 : -1) {
      const std::string key(scanner.Bytes(scanner.Long()));
      const std::string_view value = scanner.Bytes(scanner.Long());
      if (key == "avro.schema") schema_ = ParseStoredSchema(value);
      if (key == "avro.codec") codec_ = OrThrow(ParseCodec(value));
      metadata_[key] = value;
    }
  }
  if (!schema_) throw Corrupt("the Avro file has no schema");
  const std::string sync(scanner.Bytes(kSyncBytes));
  for (int64_t row = 0; scanner.left() > 0;) {
    const int64_t rows = scanner.Long();
    const int64_t bytes = scanner.Long();
    const int64_t offset = scanner.offset();
    scanner.Skip(bytes);
    if (rows < 0 || rows > kMaxBlockRows || scanner.Bytes(kSyncBytes) != sync) throw CutShort();
    if (rows == 0) continue;
    blocks_.push_back({{row, row + rows}, offset, bytes});
    row += rows;
  }
}

Padded Container::View(int64_t offset, int64_t length, Scratch& scratch) const {
  if (!head_.empty() && offset + length <= std::ssize(head_)) return head_.subspan(offset, length);
  uint8_t* bytes = scratch.Reserve(length);
  OrThrow(file_->ReadAt(offset, length, bytes));
  std::memset(bytes + length, 0, kPadding);
  return {bytes, static_cast<size_t>(length)};
}

}  // namespace limno::avro

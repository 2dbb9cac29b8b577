#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "limno/file_system.h"

// The encodings of Java's `DataOutput`: big-endian numbers, and strings after their length.
namespace limno {

template <typename T>
void PutNumber(std::string& out, T number) {
  number = std::byteswap(number);
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

inline void PutFlag(std::string& out, bool flag) { out += static_cast<char>(flag); }
inline void PutInt(std::string& out, int64_t number) { PutNumber(out, static_cast<int32_t>(number)); }
/// After a 32-bit length.
void PutBytes(std::string& out, std::string_view bytes);
/// In Java's modified UTF-8, after a 16-bit length, which it must fit.
Status PutUtf(std::string& out, std::string_view text);

/// Reads them from memory or from a file, of which it fetches only what is needed.
///
/// The first fault is kept in `status`. After it, reads give zeros and empty strings, so that a parser need check only
/// once, at its end. The bytes or the file, and `status`, outlive the reader and its parts.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, Status& status) : status_(&status), window_(bytes), end_(std::ssize(bytes)) {}
  ByteReader(InputFile& file, Status& status) : status_(&status), file_(&file), end_(file.size()) {}

  bool ok() const { return status_->ok(); }
  void Fail(Error error) const;
  /// Fails, saying that `what` is wrong, unless `holds`.
  void Expect(bool holds, std::string_view what) const;
  int64_t remaining() const { return end_ - position_; }

  /// These two stay valid until the next read.
  std::string_view Peek(int64_t length);
  std::string_view Take(int64_t length);
  /// The bytes from `offset` past the position, to the end or of a length. Neither moves this reader.
  ByteReader From(int64_t offset) const { return Part(offset, offset < 0 ? 0 : remaining() - offset); }
  ByteReader Part(int64_t offset, int64_t length) const;
  /// Moves past `length` bytes, and returns a reader of them.
  ByteReader Split(int64_t length);

  template <typename T>
  T Number() {
    T number = 0;
    if (const std::string_view bytes = Take(sizeof number); ok()) std::memcpy(&number, bytes.data(), sizeof number);
    return std::byteswap(number);
  }
  int32_t Int() { return Number<int32_t>(); }
  bool Flag();
  /// Of items that follow, each of a byte or more.
  int32_t Count();
  std::string Bytes() { return std::string(Take(Int())); }
  std::string Utf();

 private:
  Status* status_;
  InputFile* file_ = nullptr;
  std::shared_ptr<std::string> fetched_;
  /// The bytes at hand, which start at `window_start_`.
  std::string_view window_;
  int64_t window_start_ = 0;
  int64_t position_ = 0;
  int64_t end_;
};

}  // namespace limno

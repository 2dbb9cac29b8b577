#include "file/input/text_blocks.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/utf8.h>

#include "base/try.h"
#include "model/vectorized.h"

namespace limno {
namespace {

constexpr int64_t kBlockBytes = 1 << 20;
constexpr int64_t kMaxRowBytes = 128 << 20;

// A line ends in LF, CR LF or CR.
LIMNO_VECTORIZED int64_t CountLines(std::string_view text) {
  uint32_t lines = text.ends_with('\n') || text.ends_with('\r');
  for (size_t i = 1; i < text.size(); ++i) lines += (text[i - 1] == '\n') | ((text[i - 1] == '\r') & (text[i] != '\n'));
  return lines;
}

}  // namespace

std::string TextBlock::NameLine(size_t offset) const {
  return std::format("{} line {}", file_name, first_line + CountLines(std::string_view(text).substr(0, offset)));
}

size_t WholeLines(std::string_view text) { return text.find_last_of("\r\n") + 1; }

Result<TextBlocks> TextBlocks::Open(std::string name, Contents contents) {
  TextBlocks blocks(std::move(name), std::move(contents));
  const std::string_view head = LIMNO_TRY(blocks.contents_.stream->Peek(2));
  if (head == "\xff\xfe") blocks.encoding_ = Encoding::kUtf16Little;
  if (head == "\xfe\xff") blocks.encoding_ = Encoding::kUtf16Big;
  LIMNO_TRY(blocks.ReadMore());
  if (constexpr std::string_view kMark = "\ufeff"; blocks.ahead_.text.starts_with(kMark)) blocks.Skip(kMark.size());
  const std::string_view text = blocks.ahead_.text;
  if (text.substr(0, text.find_first_of("\r\n")).contains('\0')) {
    return Invalid("it is not UTF-8 text, as its first line has zero bytes; save it as UTF-8");
  }
  return blocks;
}

void TextBlocks::Skip(size_t bytes) {
  ahead_.first_line += CountLines(std::string_view(ahead_.text).substr(0, bytes));
  ahead_.text.erase(0, bytes);
}

Result<std::shared_ptr<const TextBlock>> TextBlocks::Next(const std::function<size_t(std::string&)>& whole_rows) {
  if (!read_all_ && std::ssize(ahead_.text) < kBlockBytes / 2) LIMNO_TRY(ReadMore());
  while (!read_all_ || !ahead_.text.empty()) {
    if (const size_t length = whole_rows(ahead_.text); length > 0) {
      auto block = std::make_shared<TextBlock>(ahead_.file_name, ahead_.first_line, std::move(ahead_.text));
      ahead_.text = block->text.substr(length);
      block->text.resize(length);
      ahead_.first_line += CountLines(block->text);
      return block;
    }
    if (read_all_) return Invalid("{}: a quote is opened and never closed", ahead_.NameLine(0));
    if (std::ssize(ahead_.text) >= kMaxRowBytes) {
      return Invalid("{}: the row is longer than {} MiB; is a quote left open?", ahead_.NameLine(0),
                     kMaxRowBytes >> 20);
    }
    LIMNO_TRY(ReadMore());
  }
  return nullptr;
}

Status TextBlocks::ReadMore() {
  std::string& text = ahead_.text;
  // Doubling keeps the search for the end of a long row linear.
  const int64_t wanted = std::max(kBlockBytes, std::ssize(text));
  text += std::exchange(held_return_, "");
  arrow::Result<int64_t> count;
  if (encoding_ == Encoding::kUtf8) {
    const size_t filled = text.size();
    text.resize_and_overwrite(filled + wanted, [&](char* data, size_t) {
      count = contents_.stream->Read(wanted, data + filled);
      return filled + count.ValueOr(0);
    });
  } else {
    count = LIMNO_TRY(AppendUtf16(wanted / 2 * 2));
  }
  read_all_ = LIMNO_TRY(count) < wanted / 2 * 2;
  if (read_all_ && !text.empty() && !text.ends_with('\n')) text += '\n';
  if (text.ends_with('\r')) {
    held_return_ = '\r';
    text.pop_back();
  }
  return {};
}

Result<int64_t> TextBlocks::AppendUtf16(int64_t bytes) {
  const std::shared_ptr<arrow::Buffer> buffer = LIMNO_TRY(contents_.stream->Read(bytes));
  std::u16string units = std::exchange(held_surrogate_, u"");
  const int high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  for (int64_t i = 0; i + 1 < buffer->size(); i += 2) {
    units += static_cast<char16_t>((*buffer)[i + high] << 8 | (*buffer)[i + 1 - high]);
  }
  if (buffer->size() == bytes && (units.back() & 0xfc00) == 0xd800) {
    held_surrogate_ = units.back();
    units.pop_back();
  }
  const arrow::Result<std::string> text = arrow::util::UTF16StringToUTF8(units);
  if (!text.ok() || buffer->size() % 2 != 0) return Invalid("it starts as UTF-16 text, but does not go on so");
  ahead_.text += *text;
  return buffer->size();
}

}  // namespace limno

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "file/input/user_file.h"

namespace limno {

/// Whole rows of a text file, in UTF-8, ending in a line break.
struct TextBlock {
  /// `orders.csv line 12`, for the line in which `offset` lies.
  std::string NameLine(size_t offset) const;

  std::string file_name;
  int64_t first_line = 1;
  std::string text;
};

/// The length of the whole lines at the start of `text`.
size_t WholeLines(std::string_view text);

/// Cuts a text file into blocks. It is UTF-8, unless a byte-order mark says that it is UTF-16.
class TextBlocks {
 public:
  static Result<TextBlocks> Open(std::string name, Contents contents);

  /// What has been read ahead: after `Open`, the first block's worth.
  const TextBlock& ahead() const { return ahead_; }
  double share() const { return contents_.share(); }

  void Skip(size_t bytes);
  /// `whole_rows` gives the length of the whole rows at the start of a text, which it may tidy.
  /// Returns null at the end.
  Result<std::shared_ptr<const TextBlock>> Next(const std::function<size_t(std::string&)>& whole_rows);

 private:
  enum class Encoding { kUtf8, kUtf16Little, kUtf16Big };

  TextBlocks(std::string name, Contents contents) : contents_(std::move(contents)), ahead_{std::move(name)} {}

  Status ReadMore();
  Result<int64_t> AppendUtf16(int64_t bytes);

  Contents contents_;
  Encoding encoding_ = Encoding::kUtf8;
  TextBlock ahead_;
  /// A carriage return or the first of two surrogates waits here, so that it stays with what follows it.
  std::string held_return_;
  std::u16string held_surrogate_;
  bool read_all_ = false;
};

}  // namespace limno

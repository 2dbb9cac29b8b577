#include <algorithm>
#include <array>

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include "base/text.h"
#include "base/try.h"
#include "file/input/source.h"

namespace limno {
namespace {

using enum InputFormat;
using namespace std::string_view_literals;
using Sign = std::pair<std::string_view, InputFormat>;

constexpr auto kExtensions = std::to_array<Sign>({{"csv", kCsv},
                                                  {"tsv", kTsv},
                                                  {"tab", kTsv},
                                                  {"jsonl", kJsonLines},
                                                  {"ndjson", kJsonLines},
                                                  {"json", kJsonLines},
                                                  {"parquet", kParquet},
                                                  {"pq", kParquet},
                                                  {"orc", kOrc},
                                                  {"arrow", kArrow},
                                                  {"arrows", kArrow},
                                                  {"feather", kArrow},
                                                  {"ipc", kArrow}});

Result<InputFormat> FormatOf(std::string_view head, std::string_view extension) {
  if (head.starts_with("PK\x03\x04") || head.starts_with("\xd0\xcf\x11\xe0")) {
    return Unsupported("it is a spreadsheet or a ZIP archive; save the sheet as CSV, or unpack the archive");
  }
  if (head.starts_with("Obj\x01")) return Unsupported("it is an Avro file, which Limno does not load");
  if (const std::optional<InputFormat> format = ParseInputFormat(extension)) return *format;
  // A CSV header may start with the same letters, but has no control characters.
  const bool binary = std::ranges::any_of(head, [](char c) { return c >= 0 && c < '\t'; });
  if (binary && head.starts_with("PAR1")) return kParquet;
  if (binary && head.starts_with("ORC")) return kOrc;
  if (head.starts_with("ARROW1\0"sv) || head.starts_with("\xff\xff\xff\xff")) return kArrow;
  const std::string_view text = head.substr(std::min(head.find_first_not_of("\ufeff\xff\xfe\0 \t\r\n"sv), head.size()));
  return text.starts_with('{') || text.starts_with("[{") || text.starts_with("[\n") ? kJsonLines : kCsv;
}

}  // namespace

std::optional<InputFormat> ParseInputFormat(std::string_view extension) {
  const auto found = std::ranges::find(kExtensions, extension, &Sign::first);
  return found == kExtensions.end() ? std::nullopt : std::optional(found->second);
}

Result<std::unique_ptr<Source>> OpenSource(const UserFile& file, const InputOptions& options, TakesJson takes_json,
                                           const Context& context) {
  constexpr int64_t kHeadBytes = 256;
  SourceArguments arguments{file.name, LIMNO_TRY(Contents::Open(file, context)), options, context,
                            std::move(takes_json)};
  const std::string_view head = LIMNO_TRY(arguments.contents.stream->Peek(kHeadBytes));
  switch (options.format ? *options.format : LIMNO_TRY(FormatOf(head, DataExtension(file.path)))) {
    case kCsv:
      return OpenCsv(std::move(arguments), ',');
    case kTsv:
      return OpenCsv(std::move(arguments), '\t');
    case kJsonLines:
      return OpenJsonLines(std::move(arguments));
    case kParquet:
      return OpenParquet(arguments);
    case kOrc:
      return OpenOrc(arguments);
    case kArrow:
      return OpenArrow(arguments);
  }
  std::unreachable();
}

}  // namespace limno

#include "iceberg/metadata/version_files.h"

#include <algorithm>

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>

#include "base/text.h"
#include "base/try.h"
#include "model/characters.h"

namespace limno::iceberg {
namespace {

constexpr int64_t kMostJsonBytes = int64_t{1} << 30;

int64_t NumberOf(std::string_view digits) {
  const Result<int64_t> number = ParseInteger(digits);
  return number.ok() && std::ranges::all_of(digits, IsDigit) && *number < INT64_MAX ? *number : -1;
}

bool IsUuid(std::string_view text) {
  return text.size() == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-';
}

Result<std::string> Gunzip(std::string_view contents) {
  const auto codec = LIMNO_TRY(arrow::util::Codec::Create(arrow::Compression::GZIP));
  const auto stored = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(contents));
  const auto stream = LIMNO_TRY(arrow::io::CompressedInputStream::Make(codec.get(), stored));
  for (std::string text; std::ssize(text) <= kMostJsonBytes;) {
    const auto part = stream->Read(1 << 16);
    if (!part.ok()) return Corrupt("{}", part.status().message());
    if ((*part)->size() == 0) return text;
    text += std::string_view(**part);
  }
  return Unsupported("metadata of more than 1 GiB is not supported");
}

}  // namespace

std::optional<VersionName> ParseVersionName(std::string_view file) {
  if (file.starts_with('.')) return std::nullopt;
  for (const std::string_view suffix : {".gz.metadata.json", ".metadata.json", ".metadata.json.gz"}) {
    if (!file.ends_with(suffix)) continue;
    const std::string_view stem = file.substr(0, file.size() - suffix.size());
    const int64_t own = stem.starts_with('v') ? NumberOf(stem.substr(1)) : -1;
    return VersionName{std::string(file), std::string(stem), own >= 0,
                       own >= 0 ? own : NumberOf(stem.substr(0, stem.find('-')))};
  }
  return std::nullopt;
}

bool IsUncommitted(std::string_view file) {
  const std::optional<VersionName> name = ParseVersionName(file);
  return name && IsUuid(name->stem);
}

std::string VersionFileName(int64_t number, bool gzip) {
  return std::format("v{}{}.metadata.json", number, gzip ? ".gz" : "");
}

Result<std::vector<VersionName>> ListVersions(const std::string& root, const Context& context) {
  std::vector<VersionName> versions;
  for (const DirectoryEntry& entry : LIMNO_TRY(context.file_system().List(root + "/metadata"))) {
    std::optional<VersionName> name = ParseVersionName(entry.name);
    if (name && !entry.is_directory && !IsUuid(name->stem)) versions.push_back(*std::move(name));
  }
  std::ranges::sort(versions, {}, [](const VersionName& name) { return std::tie(name.number, name.file); });
  return versions;
}

Result<TableMetadata> DecodeVersion(std::string_view contents) {
  if (!contents.starts_with("\x1f\x8b")) return ParseTableMetadata(contents);
  return ParseTableMetadata(LIMNO_TRY(Gunzip(contents)));
}

Result<std::string> EncodeVersion(const TableMetadata& metadata, bool gzip) {
  std::string json =
      LIMNO_TRY(Catching(ErrorKind::kInvalid, [&]() -> Result<std::string> { return ToJson(metadata); }));
  if (!gzip) return json;
  const auto codec = LIMNO_TRY(arrow::util::Codec::Create(arrow::Compression::GZIP, 6));
  const auto* bytes = reinterpret_cast<const uint8_t*>(json.data());
  std::string packed(codec->MaxCompressedLen(std::ssize(json), bytes), '\0');
  auto* out = reinterpret_cast<uint8_t*>(packed.data());
  packed.resize(LIMNO_TRY(codec->Compress(std::ssize(json), bytes, std::ssize(packed), out)));
  return packed;
}

}  // namespace limno::iceberg

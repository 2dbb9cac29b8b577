#include <array>

#include "paimon/wire/framing.h"
#include "paimon/wire/java_formats.h"

namespace limno::paimon {
namespace {

constexpr int64_t kMagic = -2394839472490812314;
// The fields of a data file, from version 1 on.
constexpr auto kFileFields = std::to_array<size_t>({15, 16, 17, 17, 18, 18, 19, 20, 21});
constexpr auto kVersion = static_cast<int32_t>(kFileFields.size());

// `SplitSerializer` puts a magic number, a version and a kind before a split.
constexpr int64_t kEnvelopeMagic = 0x53504C49545F5631;
constexpr int32_t kEnvelopeVersion = 1;
constexpr int32_t kDataKind = 1;
constexpr int32_t kIncrementalKind = 2;
constexpr int32_t kFallbackDataKind = 6;
constexpr int32_t kIncrementalVersion = 2;

Status PutFiles(std::string& out, const SplitFiles& files) {
  PutRecords(out, files.files);
  PutFlag(out, files.vectors.has_value());
  if (!files.vectors) return {};
  PutInt(out, std::ssize(*files.vectors));
  for (const std::optional<VectorLocation>& vector : *files.vectors) {
    PutFlag(out, vector.has_value());
    if (!vector) continue;
    LIMNO_TRY(PutUtf(out, vector->path));
    for (const int64_t number : {vector->offset, vector->length, vector->cardinality.value_or(-1)})
      PutNumber(out, number);
  }
  return {};
}

SplitFiles ReadFiles(ByteReader& in, int32_t version) {
  if (!in.ok()) return {};
  SplitFiles files{ReadRecords<DataFile>(in, {.data_file = kFileFields[version - 1]})};
  if (!in.Flag()) return files;
  in.Expect(in.Int() == std::ssize(files.files), "the number of deletion vectors");
  for (std::optional<VectorLocation>& vector : files.vectors.emplace(files.files.size())) {
    if (!in.Flag()) continue;
    vector = VectorLocation{in.Utf(), in.Number<int64_t>(), in.Number<int64_t>()};
    if (const int64_t count = version >= 4 ? in.Number<int64_t>() : -1; count != -1) vector->cardinality = count;
  }
  return files;
}

Status PutDataSplit(std::string& out, const JavaSplit& split) {
  PutNumber(out, kMagic);
  PutInt(out, kVersion);
  PutNumber(out, split.snapshot);
  PutBytes(out, split.partition);
  PutInt(out, split.bucket);
  LIMNO_TRY(PutUtf(out, split.bucket_path));
  PutOptional(out, split.total_buckets);
  LIMNO_TRY(PutFiles(out, {}));
  LIMNO_TRY(PutFiles(out, split.data));
  PutFlag(out, split.streaming);
  PutFlag(out, split.raw_convertible);
  return {};
}

JavaSplit ReadDataSplit(ByteReader& in) {
  // Version 1 starts with the snapshot.
  const auto first = in.Number<int64_t>();
  const int32_t version = first == kMagic ? in.Int() : 1;
  ExpectVersion(in, "splits", version, kVersion);
  JavaSplit split{first == kMagic ? in.Number<int64_t>() : first, in.Bytes(), in.Int(), in.Utf()};
  if (version >= 6) split.total_buckets = ReadOptional<int32_t>(in);
  if (SplitFiles before = ReadFiles(in, version); !before.files.empty()) split.before = std::move(before);
  split.data = ReadFiles(in, version);
  split.streaming = in.Flag();
  split.raw_convertible = in.Flag();
  return split;
}

Status PutIncrementalSplit(std::string& out, const JavaSplit& split) {
  PutNumber(out, kEnvelopeMagic);
  for (const int32_t number : {kEnvelopeVersion, kIncrementalKind, kIncrementalVersion}) PutInt(out, number);
  PutNumber(out, split.snapshot);
  PutBytes(out, split.partition);
  PutInt(out, split.bucket);
  PutInt(out, split.total_buckets.value_or(-1));
  LIMNO_TRY(PutFiles(out, *split.before));
  LIMNO_TRY(PutFiles(out, split.data));
  PutFlag(out, split.streaming);
  return {};
}

JavaSplit ReadIncrementalSplit(ByteReader& in) {
  const int32_t version = in.Int();
  ExpectVersion(in, "incremental splits", version, kIncrementalVersion);
  const int32_t files_version = version == 1 ? 8 : 9;
  return {.snapshot = in.Number<int64_t>(),
          .partition = in.Bytes(),
          .bucket = in.Int(),
          .total_buckets = in.Int(),
          .before = ReadFiles(in, files_version),
          .data = ReadFiles(in, files_version),
          .streaming = in.Flag()};
}

int32_t ReadKind(ByteReader& in) {
  if (ByteReader(in).Number<int64_t>() != kEnvelopeMagic) return kDataKind;
  in.Take(sizeof kEnvelopeMagic);
  ExpectVersion(in, "the output of SplitSerializer", in.Int(), kEnvelopeVersion);
  const int32_t kind = in.Int();
  if (kind != kDataKind && kind != kIncrementalKind && kind != kFallbackDataKind) {
    in.Fail(Unsupported("Limno reads data and incremental splits, but not those of kind {}", kind));
  }
  return kind;
}

}  // namespace

Result<std::string> EncodeSplit(const JavaSplit& split) {
  std::string out;
  LIMNO_TRY(split.before ? PutIncrementalSplit(out, split) : PutDataSplit(out, split));
  if (split.fallback || split.note) PutFlag(out, split.fallback.value_or(false));
  if (split.note) PutNote(out, *split.note);
  return out;
}

Result<JavaSplit> DecodeSplit(std::string_view bytes) {
  return ParseBytes(bytes, "a split", [&](ByteReader& in) {
    JavaSplit split = ReadKind(in) == kIncrementalKind ? ReadIncrementalSplit(in) : ReadDataSplit(in);
    if (in.remaining() > 0) split.fallback = in.Flag();
    split.note = ReadNote(in, bytes);
    return split;
  });
}

}  // namespace limno::paimon

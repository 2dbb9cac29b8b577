#include <array>

#include "paimon/wire/framing.h"
#include "paimon/wire/java_formats.h"

namespace limno::paimon {
namespace {

// The fields of a data file, from version 1 on.
constexpr auto kFileFields = std::to_array<size_t>({13, 15, 16, 17, 17, 18, 18, 19, 20, 20, 20, 20, 21, 21});
constexpr auto kVersion = static_cast<int32_t>(kFileFields.size());

FieldCounts FieldCountsOf(int32_t version) {
  FieldCounts counts{.data_file = kFileFields[version - 1]};
  if (version < 12) counts.global_index = 5;
  if (version < 11) counts.index_file = 6;
  if (version < 9) counts.index_file = 5;
  if (version < 5) counts.deletion_range = 3;
  if (version < 2) counts.index_file = 4;
  return counts;
}

void PutMessage(std::string& out, const JavaMessage& message) {
  const auto& [partition, bucket, total_buckets, data, compaction, check_from_snapshot] = message;
  PutBytes(out, partition);
  PutInt(out, bucket);
  PutOptional(out, total_buckets);
  for (const auto* files : {&data.added, &data.removed, &data.changelog}) PutRecords(out, *files);
  for (const auto* indexes : {&data.added_indexes, &data.removed_indexes}) PutRecords(out, *indexes);
  for (const auto* files : {&compaction.removed, &compaction.added, &compaction.changelog}) PutRecords(out, *files);
  for (const auto* indexes : {&compaction.added_indexes, &compaction.removed_indexes}) PutRecords(out, *indexes);
  PutOptional(out, check_from_snapshot);
}

JavaMessage ReadMessage(ByteReader& in, int32_t version) {
  const FieldCounts counts = FieldCountsOf(version);
  const auto read_indexes = [&](FileChanges& changes) {
    changes.added_indexes = ReadRecords<IndexFile>(in, counts);
    if (version >= 3) changes.removed_indexes = ReadRecords<IndexFile>(in, counts);
  };
  JavaMessage message{in.Bytes(), in.Int()};
  auto& [partition, bucket, total_buckets, data, compaction, check_from_snapshot] = message;
  if (version >= 7) total_buckets = ReadOptional<int32_t>(in);
  data.added = ReadRecords<DataFile>(in, counts);
  if (version >= 2) data.removed = ReadRecords<DataFile>(in, counts);
  data.changelog = ReadRecords<DataFile>(in, counts);
  if (version >= 10) read_indexes(data);
  for (auto* files : {&compaction.removed, &compaction.added, &compaction.changelog}) {
    *files = ReadRecords<DataFile>(in, counts);
  }
  read_indexes(version < 10 && compaction.empty() ? data : compaction);
  if (version >= 14) check_from_snapshot = ReadOptional<int64_t>(in);
  return message;
}

std::vector<JavaMessage> ReadMessages(ByteReader& in, int32_t version) {
  ExpectVersion(in, "commit messages", version, kVersion);
  std::vector<JavaMessage> messages;
  for (int32_t left = in.Count(); left > 0 && in.ok(); --left) messages.push_back(ReadMessage(in, version));
  return messages;
}

struct Layout {
  bool log_offsets;
  bool properties;
  /// Paimon 0.7 called its messages version 2 too, though they have less. They are version 1 here.
  bool oldest_messages;
};

// Of versions 5, 4, 3 and 2.
constexpr auto kLayouts =
    std::to_array<Layout>({{false, true, false}, {true, true, false}, {true, false, false}, {true, false, true}});

Result<Committable> DecodeAs(const Layout& layout, std::string_view bytes) {
  return ParseBytes(bytes, "commit messages", [&](ByteReader& in) {
    Committable committable{in.Number<int64_t>()};
    if (!in.Flag()) committable.watermark = in.Number<int64_t>();
    if (layout.log_offsets) in.Take(int64_t{12} * in.Count());
    for (int64_t left = layout.properties ? int64_t{2} * in.Count() : 0; left > 0 && in.ok(); --left) in.Utf();
    const int32_t version = in.Int();
    in.Expect(!layout.oldest_messages || version == 2, "the version");
    committable.messages = ReadMessages(in, layout.oldest_messages ? 1 : version);
    committable.note = ReadNote(in, bytes);
    return committable;
  });
}

}  // namespace

std::string EncodeCommittable(const Committable& committable) {
  std::string out;
  PutNumber(out, committable.identifier);
  PutFlag(out, !committable.watermark);
  if (committable.watermark) PutNumber(out, *committable.watermark);
  const int32_t properties = 0;
  PutInt(out, properties);
  PutInt(out, kVersion);
  PutInt(out, std::ssize(committable.messages));
  for (const JavaMessage& message : committable.messages) PutMessage(out, message);
  if (committable.note) PutNote(out, *committable.note);
  return out;
}

Result<Committable> DecodeCommittable(std::string_view bytes) {
  Result<Committable> newest = DecodeAs(kLayouts[0], bytes);
  for (size_t i = 1; i < kLayouts.size() && !newest.ok(); ++i) {
    if (Result<Committable> older = DecodeAs(kLayouts[i], bytes); older.ok()) return older;
  }
  return newest;
}

Result<std::vector<JavaMessage>> DecodeMessages(std::string_view bytes, int32_t version) {
  return ParseBytes(bytes, "commit messages", [&](ByteReader& in) { return ReadMessages(in, version); });
}

}  // namespace limno::paimon

// Limno's side of the tests of serialized splits and commit messages. It prints JSON.
//
//     plan TABLE DIRECTORY [FILTER]      Writes each split into a file, and prints their paths.
//     between TABLE DIRECTORY TAG TAG    The same for the difference between two tags.
//     read TABLE FILTER SPLIT...         Prints the rows.
//     count TABLE FILTER...              Prints the planned files and the rows of each filter.
//     write TABLE ROWS MESSAGES          Writes the rows' files, and their messages.
//     commit TABLE MESSAGES...
//     decode split|committable|VERSION FILE
//                                        Prints the fields, with bytes in hex. With a version, it is a list of
//                                        messages.
//     recode FILE                        Prints a split's bytes as Limno writes them.

#include <iostream>

#include <nlohmann/json.hpp>

#include "io/files.h"
#include "paimon/wire/java_formats.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno::paimon {
namespace {

using Json = nlohmann::json;
using Arguments = std::span<const std::string>;

std::string Hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += std::format("{:02x}", static_cast<uint8_t>(byte));
  return hex;
}

// Records become lists of their fields.
template <typename T>
Json ToJson(const T& value) {
  if constexpr (record_row::Optional<T>) {
    return value ? ToJson(*value) : Json();
  } else if constexpr (std::is_scalar_v<T>) {
    return value;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return Hex(value);
  } else if constexpr (std::is_same_v<T, VectorLocation>) {
    return ToJson(std::tuple(value.path, value.offset, value.length, value.cardinality));
  } else if constexpr (Record<T>) {
    return std::apply([&](auto... member) { return Json::array({ToJson(std::invoke(member, value))...}); },
                      Members(&value));
  } else {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(ToJson(item));
    return list;
  }
}

Json Describe(const JavaSplit& split) {
  const SplitFiles before = split.before.value_or(SplitFiles());
  return {{"snapshot", split.snapshot},
          {"partition", ToJson(split.partition)},
          {"bucket", split.bucket},
          {"bucket_path", ToJson(split.bucket_path)},
          {"total_buckets", ToJson(split.total_buckets)},
          {"before_files", ToJson(before.files)},
          {"before_deletion_files", ToJson(before.vectors)},
          {"data_files", ToJson(split.data.files)},
          {"deletion_files", ToJson(split.data.vectors)},
          {"streaming", split.streaming},
          {"raw_convertible", split.raw_convertible},
          {"fallback", ToJson(split.fallback)}};
}

Json Describe(const std::vector<JavaMessage>& messages) {
  Json list = Json::array();
  for (const auto& [partition, bucket, total_buckets, data, compaction, check_from_snapshot] : messages) {
    list.push_back({{"partition", ToJson(partition)},
                    {"bucket", bucket},
                    {"total_buckets", ToJson(total_buckets)},
                    {"new_files", ToJson(data.added)},
                    {"deleted_files", ToJson(data.removed)},
                    {"changelog_files", ToJson(data.changelog)},
                    {"new_index_files", ToJson(data.added_indexes)},
                    {"deleted_index_files", ToJson(data.removed_indexes)},
                    {"compact_before", ToJson(compaction.removed)},
                    {"compact_after", ToJson(compaction.added)},
                    {"compact_changelog_files", ToJson(compaction.changelog)},
                    {"compact_new_index_files", ToJson(compaction.added_indexes)},
                    {"compact_deleted_index_files", ToJson(compaction.removed_indexes)}});
  }
  return list;
}

std::string Contents(const std::string& path) { return Must(ReadFile(*LocalFileSystem(), path)); }

Json Decode(const std::string& kind, const std::string& bytes) {
  if (kind == "split") return Describe(Must(DecodeSplit(bytes)));
  if (kind != "committable") return {{"messages", Describe(Must(DecodeMessages(bytes, std::stoi(kind))))}};
  const Committable committable = Must(DecodeCommittable(bytes));
  return {{"identifier", committable.identifier},
          {"watermark", ToJson(committable.watermark)},
          {"messages", Describe(committable.messages)}};
}

ScanOptions Where(const std::string& filter) {
  return {.filter = filter.empty() ? Expression() : Must(ParseFilter(filter))};
}

Json SavePlan(const Table& table, const ScanOptions& options, const std::string& directory) {
  std::vector<std::string> paths;
  for (const auto& split : Must(table.Plan(options)).splits) {
    paths.push_back(std::format("{}/split-{}", directory, paths.size()));
    Must(LocalFileSystem()->Replace(paths.back(), Must(table.SerializeSplit(*split))));
  }
  return paths;
}

Json Read(const Table& table, const std::string& filter, Arguments paths) {
  ScanPlan plan{.options = Where(filter), .table_schema = Must(table.Definition()).schema};
  for (const std::string& path : paths) plan.splits.push_back(Must(table.ParseSplit(Contents(path))));
  return Must(ReadLines(table, plan));
}

Json Count(const Table& table, Arguments filters) {
  Json counts;
  for (const std::string& filter : filters) {
    int64_t files = 0;
    for (const auto& split : Must(table.Plan(Where(filter))).splits) files += split->file_count();
    counts.push_back({files, Must(table.Count(Where(filter)))});
  }
  return counts;
}

Json Commit(const Table& table, Arguments paths) {
  CommitMessages messages;
  for (const std::string& path : paths) messages.append_range(Must(table.ParseMessages(Contents(path))));
  return ToJson(Must(table.Commit(messages)).snapshot_id);
}

Json Run(const std::vector<std::string>& words) {
  const std::string& command = words.at(0);
  if (command == "decode") return Decode(words.at(1), Contents(words.at(2)));
  if (command == "recode") return Hex(Must(EncodeSplit(Must(DecodeSplit(Contents(words.at(1)))))));
  const Table table = Must(Table::Open(words.at(1)));
  const std::string& first = words.at(2);
  if (command == "plan") return SavePlan(table, Where(words.size() > 3 ? words[3] : ""), first);
  if (command == "between") return SavePlan(table, {.tag = words.at(4), .since_tag = words.at(3)}, first);
  if (command == "read") return Read(table, first, Arguments(words).subspan(3));
  if (command == "count") return Count(table, Arguments(words).subspan(2));
  if (command == "commit") return Commit(table, Arguments(words).subspan(2));
  if (command != "write") throw std::runtime_error("unknown command " + command);
  Must(LocalFileSystem()->Replace(words.at(3), Must(table.SerializeMessages(Must(PrepareRows(table, first))))));
  return words[3];
}

}  // namespace
}  // namespace limno::paimon

int main(int count, char** words) {
  try {
    std::cout << limno::paimon::Run({words + 1, words + count}) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

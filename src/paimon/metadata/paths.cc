#include "paimon/metadata/paths.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/try.h"
#include "io/files.h"
#include "model/blank.h"
#include "model/time_text.h"
#include "model/value_text.h"

namespace limno::paimon {
namespace {

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool special = static_cast<uint8_t>(c) < 0x20 || std::string_view("\x7f\"#%'*/:=?\\{}[]^").contains(c);
    escaped += special ? std::format("%{:02X}", static_cast<uint8_t>(c)) : std::string(1, c);
  }
  return escaped;
}

// As Java's `LocalDateTime.toString`.
std::string LocalDateTimeText(int64_t ticks, int64_t per_second) {
  const int64_t seconds = FloorDivide(ticks, per_second);
  const int64_t nanos = FloorModulo(ticks, per_second) * (kNanosPerSecond / per_second);
  std::string text;
  AppendDate(text, FloorDivide(seconds, kSecondsPerDay));
  const int64_t of_day = FloorModulo(seconds, kSecondsPerDay);
  text += std::format("T{:02}:{:02}", of_day / 3600, of_day / 60 % 60);
  if (of_day % 60 != 0 || nanos != 0) text += std::format(":{:02}", of_day % 60);
  if (nanos != 0) text += std::format(".{:09}", nanos);
  while (nanos != 0 && text.ends_with("000")) text.resize(text.size() - 3);
  return text;
}

}  // namespace

std::string PartitionText(const Value& value, const DataType& type, bool legacy) {
  if (IsNull(value)) return "";
  if (IsVariableWidth(type)) return std::get<std::string>(value);
  if (legacy && (type.id == TypeId::kDate || type.id == TypeId::kTime)) return std::to_string(std::get<int64_t>(value));
  if (legacy && IsTimestamp(type)) return LocalDateTimeText(std::get<int64_t>(value), TicksPerSecond(type));
  return JavaText(value, type);
}

Result<std::string> PartitionDirectory(const Store& store, std::span<const Value> partition) {
  const TableSchema& schema = store.schema();
  std::string directory = store.root();
  if (!schema.options.data_directory.empty()) directory += "/" + schema.options.data_directory;
  for (size_t i = 0; i < partition.size(); ++i) {
    LIMNO_TRY(CheckPartitionType(schema.partition[i], schema.options));
    const std::string text =
        PartitionText(partition[i], schema.partition[i].type, schema.options.legacy_partition_names);
    directory += std::format("/{}={}", Escaped(schema.partition[i].name),
                             Escaped(IsBlank(text) ? schema.options.default_partition_name : text));
  }
  return directory;
}

Status CheckPartitionType(const Field& field, const Options& options) {
  if (!IsVariableWidth(field.type) || IsText(field.type) || !options.legacy_partition_names) return {};
  return Unsupported("the binary partition column \"{}\" needs the option partition.legacy-name=false", field.name);
}

std::function<bool(std::string_view)> RivalOf(std::string_view name) {
  return [prefix = std::format(".{}.", name)](std::string_view file) {
    return file.starts_with(prefix) && file.ends_with(".tmp");
  };
}

std::string BucketDirectory(const std::string& partition_directory, int32_t bucket) {
  if (bucket == kPostponedBucket) return partition_directory + "/bucket-postpone";
  return std::format("{}/bucket-{}", partition_directory, bucket);
}

Result<std::string> PathOf(const std::string& partition_directory, const ManifestEntry& entry) {
  if (entry.file.external_path) return ResolveLocation(*entry.file.external_path);
  return BucketDirectory(partition_directory, entry.bucket) + "/" + entry.file.name;
}

Result<std::string> PathOf(const Store& store, const std::string& partition_directory, const IndexEntry& entry) {
  if (entry.external_path) return ResolveLocation(*entry.external_path);
  const bool beside_data = store.schema().options.index_beside_data;
  return (beside_data ? BucketDirectory(partition_directory, entry.bucket) : store.root() + "/index") + "/" +
         entry.name;
}

std::string PathBeside(std::string_view data_path, std::string_view name) {
  return std::string(data_path.substr(0, data_path.rfind('/') + 1)).append(name);
}

std::vector<std::string> ExternalRoots(const Options& options) {
  std::vector<std::string> roots;
  for (const std::string& uri : SplitList(options.external_paths)) {
    if (Result<std::string> root = ResolveLocation(uri); root.ok() && root->starts_with('/')) roots.push_back(*root);
  }
  return roots;
}

Result<std::vector<std::string>> ExternalTargets(const Options& options) {
  static constexpr auto kStrategies = std::to_array<std::string_view>({"none", "round-robin", "specific-fs"});
  const std::string_view strategy = kStrategies[LIMNO_TRY(
      Naming("option data-file.external-paths.strategy", ParseChoice(options.external_strategy, kStrategies)))];
  std::vector<std::string> targets;
  const std::vector<std::string> uris = SplitList(options.external_paths);
  if (strategy == "none" || uris.empty()) return targets;
  for (const std::string& uri : uris) {
    const size_t colon = uri.find(":/");
    if (colon == std::string::npos || uri.find('/') < colon) {
      return Invalid("option data-file.external-paths: \"{}\" has no scheme, such as file:", uri);
    }
    const std::string scheme = Lower(uri.substr(0, colon));
    if (strategy == "specific-fs" && scheme != options.external_scheme) continue;
    if (scheme != "file") return Unsupported("option data-file.external-paths: Limno cannot write to {}", uri);
    targets.push_back(LIMNO_TRY(ResolveLocation(scheme + uri.substr(colon))));
  }
  if (!targets.empty()) return targets;
  return Invalid("option data-file.external-paths.specific-fs: no external path has the scheme \"{}\"",
                 options.external_scheme);
}

}  // namespace limno::paimon

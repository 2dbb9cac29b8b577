#include "paimon/write/file_options.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "paimon/metadata/paths.h"

namespace limno::paimon {
namespace {

using namespace option;
using O = DataFileOptions;

constexpr std::string_view kIndexPrefix = "file-index.";
constexpr std::string_view kColumnsSuffix = ".columns";

template <auto kMember>
Status ForChangelog(std::string_view text, O& options) {
  (options.*kMember).changelog = Lower(Trim(text));
  return {};
}

template <auto kMember>
Status ByLevel(std::string_view text, O& options) {
  for (const std::string& item : SplitList(text)) {
    const std::vector<std::string> parts = SplitList(item, ':');
    if (parts.size() != 2) return Invalid("\"{}\" is not a level, a colon and a value", item);
    (options.*kMember).levels[LIMNO_TRY(ParseInteger(parts[0]))] = Lower(parts[1]);
  }
  return {};
}

// `IndexesOf` reads these, as it needs the table's columns.
Status Columns(std::string_view /*text*/, O& /*options*/) { return {}; }

constexpr auto kSpecs = std::to_array<OptionSpec<O>>({
    {"file.format.per.level", "", "Formats for some levels, as in 0:avro,1:orc.", ByLevel<&O::format>},
    {"file.compression.per.level", "", "Codecs for some levels, as in 0:lz4.", ByLevel<&O::codec>},
    {"metadata.stats-mode.per.level", "", "Statistics for some levels, as in 0:none.", ByLevel<&O::stats_mode>},
    {"changelog-file.format", "", "The format of changelog files.", ForChangelog<&O::format>},
    {"changelog-file.compression", "", "The codec of changelog files.", ForChangelog<&O::codec>},
    {"changelog-file.stats-mode", "", "The statistics of changelog files.", ForChangelog<&O::stats_mode>},
    {"metadata.stats-keep-first-n-columns", "-1", "Columns after this many get no statistics. -1 is no limit.",
     Count<&O::columns_with_stats, -1>},
    {"file.suffix.include.compression", "false", "Names data files as in data-0.zst.parquet.", Flag<&O::codec_in_name>},
    {"file-index.bloom-filter.columns", "", "Columns that get a Bloom filter in each data file.", Columns},
    {"file-index.bitmap.columns", "", "Columns that get a bitmap index in each data file.", Columns},
    {"file-index.range-bitmap.columns", "", "Columns that get a range bitmap in each data file.", Columns},
    {"file-index.bsi.columns", "", "Columns that get a bit-slice index in each data file.", Columns},
    {"file-index.in-manifest-threshold", "500 b", "A data file's indexes get a file of their own above this size.",
     Size<&O::embedded_index_bytes, 0>},
    {"file-index.read.enabled", "true", "Scans use file indexes.", Flag<&O::read_indexes>},
});

struct Setting {
  IndexKind kind;
  std::string_view name;
  Status (*parse)(std::string_view text, IndexSpec& spec);
};

constexpr auto kSettings = std::to_array<Setting>({
    {IndexKind::kBloomFilter, "items", Count<&IndexSpec::items, 1>},
    {IndexKind::kBloomFilter, "fpp", Ratio<&IndexSpec::false_positives>},
    {IndexKind::kBitmap, "version", Count<&IndexSpec::version, 1, 2>},
    {IndexKind::kBitmap, "index-block-size", Size<&IndexSpec::block_bytes>},
    {IndexKind::kRangeBitmap, "chunk-size", Size<&IndexSpec::block_bytes, 0>},
});

std::string SettingKey(const Setting& setting, std::string_view column) {
  return std::format("{}{}.{}.{}", kIndexPrefix, kIndexNames[std::to_underlying(setting.kind)], column, setting.name);
}

// `name` is a column's, or `column[key]` for one key of a map.
Result<IndexSpec> IndexOf(const TableSchema& schema, IndexKind kind, const std::string& name) {
  const size_t bracket = name.ends_with(']') ? name.find('[') : std::string::npos;
  const Field* field = FindField(schema.fields, name.substr(0, bracket));
  if (field == nullptr) return Invalid("there is no column \"{}\"", name.substr(0, bracket));
  IndexSpec spec{.kind = kind, .column = PositionOf(schema.fields, field->id), .name = name, .type = field->type};
  if (bracket != std::string::npos) {
    if (field->type.id != TypeId::kMap || !IsText(field->type.children[0].type)) {
      return Invalid("\"{}\" is not a map with strings as keys", field->name);
    }
    spec.map_key = name.substr(bracket + 1, name.size() - bracket - 2);
    spec.type = field->type.children[1].type;
  }
  for (const Setting& setting : kSettings) {
    for (const std::string& key : {SettingKey(setting, field->name), SettingKey(setting, name)}) {
      const auto given = schema.raw_options.find(key);
      if (setting.kind != kind || given == schema.raw_options.end()) continue;
      LIMNO_TRY(Naming("option " + key, setting.parse(given->second, spec)));
    }
  }
  LIMNO_TRY(CheckIndex(spec));
  return spec;
}

Status CheckSettingsAreUsed(const TableSchema& schema, std::span<const IndexSpec> indexes) {
  std::vector<std::string> used;
  for (const IndexSpec& index : indexes) {
    for (const Setting& setting : kSettings) {
      if (setting.kind != index.kind) continue;
      used.push_back(SettingKey(setting, index.name));
      used.push_back(SettingKey(setting, schema.fields[index.column].name));
    }
  }
  for (const std::string& key : schema.raw_options | std::views::keys) {
    const bool is_setting = key.starts_with(kIndexPrefix) && std::ranges::count(key, '.') == 3;
    if (!is_setting || std::ranges::contains(used, key)) continue;
    return Invalid("option {} is not a setting of any of the table's file indexes{}", key, DidYouMean(key, used));
  }
  return {};
}

Status CheckFilesOf(const TableSchema& schema, const DataFileOptions& options, bool changelog, int32_t level) {
  LIMNO_TRY(ParseStatsMode(options.stats_mode.For(changelog, level, schema.options.stats_mode)));
  FileOptions file_options = schema.file_options();
  file_options.codec = options.codec.For(changelog, level, schema.options.codec);
  const FileFormat format =
      LIMNO_TRY(ParseFileFormat(options.format.For(changelog, level, schema.options.file_format)));
  return CheckWritable(format, schema.fields, file_options);
}

}  // namespace

const std::string& Overrides::For(bool is_changelog, int32_t level, const std::string& otherwise) const {
  if (is_changelog && !changelog.empty()) return changelog;
  const auto found = levels.find(level);
  return found == levels.end() ? otherwise : found->second;
}

std::span<const OptionSpec<DataFileOptions>> FileOptionSpecs() { return kSpecs; }

Result<DataFileOptions> FileOptionsOf(const TableSchema& schema) {
  DataFileOptions options{};
  LIMNO_TRY(ApplyOptions(FileOptionSpecs(), schema.raw_options, options));
  if (!schema.keyed()) options.format = options.codec = options.stats_mode = {};
  return options;
}

Result<std::vector<IndexSpec>> IndexesOf(const TableSchema& schema) {
  std::vector<IndexSpec> indexes;
  for (const auto& [key, value] : schema.raw_options) {
    if (!key.starts_with(kIndexPrefix) || !key.ends_with(kColumnsSuffix)) continue;
    const std::string subject = "option " + key;
    const std::string kind = key.substr(kIndexPrefix.size(), key.rfind('.') - kIndexPrefix.size());
    const auto* known = std::ranges::find(kIndexNames, kind);
    if (known == kIndexNames.end()) return Unsupported("{}: Limno cannot write \"{}\" file indexes", subject, kind);
    std::vector<std::string> names = SplitList(value);
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    for (const std::string& name : names) {
      const auto index_kind = static_cast<IndexKind>(known - kIndexNames.begin());
      indexes.push_back(LIMNO_TRY(Naming(subject, IndexOf(schema, index_kind, name))));
    }
  }
  return indexes;
}

Status CheckFileOptions(const TableSchema& schema) {
  LIMNO_TRY(ExternalTargets(schema.options));
  LIMNO_TRY(CheckSettingsAreUsed(schema, LIMNO_TRY(IndexesOf(schema))));
  const DataFileOptions options = LIMNO_TRY(FileOptionsOf(schema));
  for (const Overrides* overrides : {&options.format, &options.codec, &options.stats_mode}) {
    if (!overrides->changelog.empty()) LIMNO_TRY(Naming("changelog files", CheckFilesOf(schema, options, true, 0)));
    for (const int64_t level : overrides->levels | std::views::keys) {
      LIMNO_TRY(Naming(std::format("files of level {}", level), CheckFilesOf(schema, options, false, level)));
    }
  }
  return {};
}

}  // namespace limno::paimon

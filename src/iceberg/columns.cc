#include "iceberg/columns.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "iceberg/maintain/data_expiry.h"
#include "iceberg/maintain/survey.h"
#include "model/value_text.h"
#include "table/column_edits.h"

namespace limno::iceberg {
namespace {

using enum TypeId;

Error NeedsVersion3(std::string_view what) { return Unsupported("{} needs the option format-version=3", what); }

Status Widen(DataType& type, int format_version) {
  if (type.id == kTinyInt || type.id == kSmallInt) type.id = kInt;
  if (type.id == kChar) type.id = kVarChar;
  if (type.id == kMultiset) type.id = kMap;
  if (type.id == kVarChar || type.id == kVarBinary) type.precision = kUnlimitedLength;
  if (type.id == kVariant && format_version < 3) return NeedsVersion3("VARIANT");
  if (type.id == kRow && type.children.empty()) return Unsupported("a ROW needs at least one field");
  if (type.id == kTime && type.precision > 6) return Unsupported("Iceberg has no TIME finer than TIME(6)");
  if (type.id == kTime || IsTimestamp(type)) {
    if (type.precision > 6 && format_version < 3) return NeedsVersion3("a timestamp finer than microseconds");
    type.precision = type.precision > 6 ? 9 : 6;
  }
  if (type.id == kArray) type.children[0].name = "element";
  if (type.id == kMap) {
    type.children[0].name = "key";
    type.children[0].type.nullable = false;
    type.children[1].name = "value";
  }
  return {};
}

Status AdoptDefault(std::optional<std::string>& text, const DataType& type, int format_version) {
  if (!text) return {};
  if (format_version < 3) return NeedsVersion3("a default");
  if (IsNested(type))
    return Unsupported("Java cannot open a table with a default for a whole ROW, ARRAY, MAP or VARIANT");
  const Value value = LIMNO_TRY(ParseValue(*text, type));
  if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
    return Unsupported("Iceberg cannot store the default {}", *text);
  }
  if (type.id == kBinary && std::ssize(std::get<std::string>(value)) != type.precision) {
    return Invalid("the default must have exactly {}", Counted(type.precision, "byte"));
  }
  text = FormatValue(value, type);
  return {};
}

Status Adopt(Field& field, int format_version) {
  LIMNO_TRY(Widen(field.type, format_version));
  LIMNO_TRY(AdoptDefault(field.initial_default, field.type, format_version));
  LIMNO_TRY(AdoptDefault(field.write_default, field.type, format_version));
  for (Field& child : field.type.children) LIMNO_TRY(AdoptField(child, format_version));
  return {};
}

// Paimon's options that a user would expect to act, each with what takes its place. One that ends in `.` or `-` stands
// for all that start so.
constexpr auto kPaimonOptions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"bucket, bucket-key, bucket-function., dynamic-bucket., postpone.", "partition by bucket(N, column)"},
    {"merge-engine, sequence., fields., partial-update., aggregation., ignore-delete, ignore-update-before",
     "the row that is written last replaces a key's row"},
    {"rowkind.field", "name the column of row kinds when writing"},
    {"dynamic-partition-overwrite", "an overwrite replaces the partitions that are written"},
    {"file.format", "use write.format.default"},
    {"file.compression, file.compression.", "use write.parquet.compression-codec, or that of ORC or Avro"},
    {"file.block-size", "use write.parquet.row-group-size-bytes or write.orc.stripe-size-bytes"},
    {"target-file-size", "use write.target-file-size-bytes"},
    {"metadata.stats-", "use write.metadata.metrics.default"},
    {"data-file.", "use write.data.path"},
    {"source.split.", "use read.split.target-size and read.split.open-file-cost"},
    {"commit.max-retries, commit.min-retry-wait, commit.max-retry-wait",
     "use the options that start with commit.retry"},
    {"deletion-vectors.", "use format-version=3 and write.delete.mode=merge-on-read"},
    {"changelog-producer, changelog-producer., changelog., consumer.",
     "a scan of changes works them out from the snapshots"},
    {"snapshot.time-retained, snapshot.num-retained.", "use the options that start with history.expire"},
    {"partition.expiration-, record-level.", "use the options that start with data-expire"},
    {"num-sorted-run., num-levels, full-compaction., compaction.min., compaction.max-, compaction.size-ratio",
     "use the options that start with self-optimizing"},
    {"clustering.", "give the table a sort order, or optimize with columns to cluster by"},
    {"row-tracking.", "rows have ids from format-version 3"},
    {"file-index., data-evolution., tag.automatic-, tag.creation-, variant.shreddingSchema, "
     "variant.inferShreddingSchema",
     "Limno has nothing like it for Iceberg"},
});

Status RefusePaimonOption(std::string_view key) {
  for (const auto& [keys, instead] : kPaimonOptions) {
    for (const std::string& theirs : SplitList(keys)) {
      if (theirs.ends_with('.') || theirs.ends_with('-') ? key.starts_with(theirs) : key == theirs)
        return Unsupported("option {} is Paimon's, and would do nothing in an Iceberg table: {}", key, instead);
    }
  }
  return {};
}

}  // namespace

Status AdoptField(Field& field, int format_version) {
  return Naming(std::format("column \"{}\"", field.name), Adopt(field, format_version));
}

void NumberFields(std::span<Field> fields, int32_t& last_id) {
  for (Field& field : fields) field.id = ++last_id;
  for (Field& field : fields) {
    if (field.type.id != kVariant) NumberFields(field.type.children, last_id);
  }
}

Status CheckNames(Fields fields, std::span<const PartitionSpec> specs) {
  std::map<std::string, int32_t> ids;
  for (const auto& [id, path] : PathsOf(fields)) {
    if (!ids.emplace(path, id).second) return Invalid("there are two columns named \"{}\"", path);
  }
  for (const PartitionSpec& spec : specs) {
    for (const PartitionField& field : spec.fields) {
      const auto namesake = ids.find(field.name);
      if (namesake != ids.end() && namesake->second != field.source_id) {
        return Invalid("a column cannot be named \"{}\", as a partition field is or was", field.name);
      }
    }
  }
  return {};
}

std::string_view ColumnOfProperty(std::string_view key) {
  constexpr std::string_view kMark = ".column.";
  const size_t mark = key.find(kMark);
  const bool has_column = key.starts_with("write.metadata.metrics.") || key.starts_with("write.parquet.");
  return has_column && mark != std::string_view::npos ? key.substr(mark + kMark.size()) : std::string_view();
}

Status CheckProperty(const std::string& key, const std::string& value, Fields fields) {
  static constexpr auto kReserved = std::to_array<std::string_view>(
      {"uuid", "snapshot-count", "current-snapshot-id", "current-snapshot-summary", "current-snapshot-timestamp-ms",
       "current-schema", "default-partition-spec", "default-sort-order", "primary-key", "partition"});
  if (key.empty()) return Invalid("an option has no name");
  if (std::ranges::contains(kReserved, key)) return Invalid("{} is a part of the table, not an option", key);
  LIMNO_TRY(RefusePaimonOption(key));
  if (key == "encryption.key-id") return Unsupported("encrypted tables are not supported");
  if (key == "table-format" || key == "mixed-format.table-store" || key == "base.hive.location-root") {
    return Unsupported("option {}: Amoro's Mixed tables are not supported", key);
  }
  if ((key == "write.data.path" || key == "write.metadata.path") && !value.starts_with('/') && !value.contains(":/")) {
    return Invalid("option {}: \"{}\" is not an absolute path", key, value);
  }
  if (key == kNameMappingKey) {
    const auto mapping = NameMappingOf({.properties = {{key, value}}});
    if (!mapping.ok()) return Invalid("option {}", mapping.error().message);
  }
  if (const std::string_view column = ColumnOfProperty(key); !column.empty()) {
    const int32_t id = LIMNO_TRY(Naming("option " + key, FieldsOnPath(fields, column))).front()->id;
    if (const std::string path = PathsOf(fields)[id]; path != column) {
      return Invalid("option {}: the column is spelled \"{}\"", key, path);
    }
  }
  std::vector<std::string> known;
  for (const auto& spec : OptionSpecs()) known.emplace_back(spec.key);
  return CheckOption(key, value, known);
}

Status CheckUpkeep(const TableMetadata& metadata) {
  const Settings settings = LIMNO_TRY(ParseSettings(metadata.properties));
  LIMNO_TRY(OptimizingFilter(settings, metadata.schema().fields));
  return CheckDataExpiry(settings, metadata.schema().fields);
}

Result<int> ParseFormatVersion(const std::string& text) {
  LIMNO_TRY(ParseSettings({{"format-version", text}}));
  return static_cast<int>(LIMNO_TRY(ParseInteger(text)));
}

}  // namespace limno::iceberg

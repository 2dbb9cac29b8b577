#include "paimon/create.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/try.h"
#include "paimon/features.h"
#include "paimon/metadata/paths.h"
#include "table/commit_loop.h"
#include "table/definition.h"

namespace limno::paimon {
namespace {

Status CheckStorable(Fields fields) {
  for (const Field& field : fields) {
    if (field.type.id == TypeId::kUuid) {
      return Unsupported("column \"{}\": Paimon has no UUID type; use STRING or BINARY(16)", field.name);
    }
    if (field.initial_default || field.write_default) {
      return Unsupported("column \"{}\": Limno cannot give a default value to a column of a Paimon table", field.name);
    }
    LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), CheckStorable(field.type.children)));
  }
  return {};
}

void NumberFields(Schema& fields, bool named, int32_t& next_id) {
  for (Field& field : fields) {
    field.id = named ? next_id++ : -1;
    NumberFields(field.type.children, field.type.id == TypeId::kRow, next_id);
  }
}

Status CheckColumns(Schema& fields) {
  static constexpr auto kReserved =
      std::to_array<std::string_view>({"_SEQUENCE_NUMBER", "_VALUE_KIND", "_LEVEL", "_ROW_ID", "rowkind"});
  LIMNO_TRY(CheckFields(fields));
  for (const Field& field : fields) {
    if (field.name.starts_with("_KEY_") || std::ranges::contains(kReserved, field.name)) {
      return Invalid("Paimon keeps the column name \"{}\" for itself", field.name);
    }
  }
  LIMNO_TRY(CheckStorable(fields));
  int32_t next_id = 0;
  NumberFields(fields, true, next_id);
  return {};
}

Status SpellExactly(std::vector<std::string>& names, Fields fields, std::string_view role) {
  for (std::string& name : names) name = fields[LIMNO_TRY(Naming(role, ResolveColumn(fields, name)))].name;
  return {};
}

Status CheckOptionKeys(const TableDefinition& definition) {
  std::vector<std::string> known = FeatureKeys();
  for (const auto& spec : OptionSpecs()) known.emplace_back(spec.key);
  known.emplace_back("compaction.max.file-num");  // Older Java releases have it.
  for (const auto& [key, value] : definition.options) {
    if (key == "primary-key" || key == "partition")
      return Invalid("{} is a part of the definition, not an option", key);
    if (key.starts_with("fields.") && key.ends_with(".stats-mode")) LIMNO_TRY(Naming(key, ParseStatsMode(value)));
    LIMNO_TRY(CheckOption(key, value, known));
  }
  return {};
}

Status CheckBuckets(const TableSchema& schema) {
  const Options& options = schema.options;
  if (options.bucket == 0) return Invalid("option bucket: use a number above 0, or -1");
  if (options.max_buckets == 0) return Invalid("option dynamic-bucket.max-buckets: use a number above 0, or -1");
  const bool named = !Trim(options.bucket_key).empty();
  if (named && options.bucket < 0)
    return Invalid("option bucket-key needs a fixed number of buckets, such as bucket=4");
  if (!named && options.bucket > 0 && !schema.keyed()) {
    return Invalid("a table with fixed buckets needs a primary key or the option bucket-key");
  }
  for (const Field& field : named ? schema.bucket_key : Schema{}) {
    if (FindField(schema.partition, field.id) != nullptr) {
      return Invalid("option bucket-key: \"{}\" is a partition column", field.name);
    }
    if (schema.keyed() && FindField(schema.key, field.id) == nullptr) {
      return Invalid("option bucket-key: \"{}\" is not in the primary key", field.name);
    }
  }
  return {};
}

Status CheckOptionValues(const TableSchema& schema) {
  const Options& options = schema.options;
  LIMNO_TRY(CheckBuckets(schema));
  if (!schema.keyed() && !schema.sequence_fields.empty()) return Invalid("option sequence.field needs a primary key");
  if (!options.rowkind_field.empty()) {
    const Field* field = FindField(schema.fields, options.rowkind_field);
    if (!schema.keyed()) return Invalid("option rowkind.field needs a primary key");
    if (field == nullptr || !IsText(field->type)) {
      return Invalid("option rowkind.field: there is no string column \"{}\"", options.rowkind_field);
    }
  }
  if (options.file_prefix.contains('/')) return Invalid("option data-file.prefix may not have a /");
  if (options.data_directory.starts_with('/') || std::ranges::contains(SplitList(options.data_directory, '/'), "..")) {
    return Invalid("option data-file.path-directory must lie inside the table's directory");
  }
  for (const Field& field : schema.partition) LIMNO_TRY(CheckPartitionType(field, options));
  return Naming("option manifest.compression",
                CheckWritable(FileFormat::kAvro, std::array{Field{.name = "any"}}, {.codec = options.manifest_codec}));
}

}  // namespace

Status CreateTable(const std::string& root, TableDefinition definition, const Context& context) {
  if (!definition.sort_by.empty()) return Unsupported("a Paimon table has no sort order; its primary key orders it");
  LIMNO_TRY(CheckColumns(definition.schema));
  LIMNO_TRY(SpellExactly(definition.primary_key, definition.schema, "primary key"));
  LIMNO_TRY(SpellExactly(definition.partition_by, definition.schema, "partition key"));
  LIMNO_TRY(CheckOptionKeys(definition));
  // Java's default passes instants through the writer's time zone, so that readers in other zones see them shifted.
  if (const auto format = definition.options.find("file.format");
      format != definition.options.end() && Lower(Trim(format->second)) == "orc") {
    definition.options.emplace("orc.timestamp-ltz.legacy.type", "false");
  }
  const TableSchema schema = LIMNO_TRY(ResolveSchema(0, std::move(definition)));
  LIMNO_TRY(CheckWritable(schema));
  LIMNO_TRY(CheckOptionValues(schema));

  LIMNO_TRY(CheckVacant(root, context));
  const VersionFile version{root + "/schema", "schema-0", ToSchemaFile(schema, context.clock().NowMillis()),
                            RivalOf("schema-0"), [] { return true; }};
  return LIMNO_TRY(Publish(version, context)) == Attempt::kCommitted ? Status{} : TableExists(root);
}

}  // namespace limno::paimon

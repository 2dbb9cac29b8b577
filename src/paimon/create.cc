#include "paimon/create.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/try.h"
#include "model/value_text.h"
#include "paimon/buckets/bucket_options.h"
#include "paimon/changes/options.h"
#include "paimon/features.h"
#include "paimon/life/options.h"
#include "paimon/metadata/paths.h"
#include "paimon/option_list.h"
#include "paimon/read/merge_engine.h"
#include "paimon/shredding.h"
#include "paimon/write/compaction.h"
#include "paimon/write/file_options.h"
#include "table/commit_loop.h"
#include "table/definition.h"

namespace limno::paimon {
namespace {

Status CheckStorable(const DataType& type) {
  if (type.id == TypeId::kUuid) return Unsupported("Paimon has no UUID type; use STRING or BINARY(16)");
  for (const Field& child : type.children) {
    if (child.initial_default || child.write_default) {
      return Unsupported("field \"{}\": in Paimon, only a column of the table itself has a default", child.name);
    }
    LIMNO_TRY(Naming(std::format("field \"{}\"", child.name), CheckStorable(child.type)));
  }
  return {};
}

// Both engines must read the text as the same value.
Status AdoptDefault(Field& field) {
  if (field.initial_default && field.initial_default != field.write_default) {
    return Unsupported("in Paimon, a default applies only to rows that are written afterwards");
  }
  field.initial_default.reset();
  if (!field.write_default) return {};
  const Value value = LIMNO_TRY(ParseValue(*field.write_default, field.type));
  const std::string text = JavaText(value, field.type);
  const Result<Value> again = ParseValue(text, field.type);
  if (!IsUtf8(text) || !again.ok() || Compare(*again, value) != 0) {
    return Unsupported("Paimon cannot store the default {}", *field.write_default);
  }
  field.write_default = text;
  return {};
}

void Number(Field& field, bool named, int32_t& highest_id) {
  field.id = named ? ++highest_id : -1;
  for (Field& child : field.type.children) Number(child, field.type.id == TypeId::kRow, highest_id);
}

Status CheckColumnNames(Fields fields) {
  static constexpr auto kReserved =
      std::to_array<std::string_view>({"_SEQUENCE_NUMBER", "_VALUE_KIND", "_LEVEL", "_ROW_ID", "rowkind"});
  for (const Field& field : fields) {
    if (field.name.starts_with("_KEY_") || std::ranges::contains(kReserved, field.name)) {
      return Invalid("Paimon keeps the column name \"{}\" for itself", field.name);
    }
  }
  return {};
}

Status SpellExactly(std::vector<std::string>& names, Fields fields, std::string_view role) {
  for (std::string& name : names) name = fields[LIMNO_TRY(Naming(role, ResolveColumn(fields, name)))].name;
  return {};
}

std::vector<std::string> KnownKeys() {
  std::vector<std::string> known;
  for (ListedOption& option : ListOptions()) known.push_back(std::move(option.key));
  return known;
}

Status CheckOptionValues(const TableSchema& schema) {
  const Options& options = schema.options;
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

Status AdoptField(Field& field, int32_t& highest_id) {
  const std::string subject = std::format("column \"{}\"", field.name);
  LIMNO_TRY(Naming(subject, CheckStorable(field.type)));
  LIMNO_TRY(Naming(subject, AdoptDefault(field)));
  Number(field, true, highest_id);
  return {};
}

Status CheckOptionKey(const std::string& key, const std::string& value) {
  static const std::vector<std::string> known = KnownKeys();
  if (key.empty()) return Invalid("an option has no name");
  if (key == "primary-key" || key == "partition") return Invalid("{} is a part of the definition, not an option", key);
  if (key.starts_with("fields.") && key.ends_with(".stats-mode")) LIMNO_TRY(Naming(key, ParseStatsMode(value)));
  const auto covers = [&](const std::string& pattern) {
    return pattern.ends_with('*') && key.starts_with(std::string_view(pattern).substr(0, pattern.size() - 1));
  };
  return CheckOption(key, value, std::ranges::any_of(known, covers) ? std::span<const std::string>() : known);
}

Status CheckSchema(const TableSchema& schema, const TableSchema* before) {
  using Check = Status (*)(const TableSchema&);
  static constexpr auto kChecks = std::to_array<Check>({
      [](const TableSchema& checked) { return CheckColumnNames(checked.fields); },
      CheckWritable,
      CheckOptionValues,
      CheckBucketOptions,
      CheckMergeEngine,
      CheckCompactionOptions,
      CheckFileOptions,
      [](const TableSchema& checked) -> Status {
        LIMNO_TRY(ChangeOptionsOf(checked));
        return {};
      },
      CheckLifeOptions,
      CheckShredding,
  });
  for (const Check check : kChecks) {
    Status status = check(schema);
    if (!status.ok() && (before == nullptr || check(*before).ok())) return status;
  }
  return {};
}

Status CreateTable(const std::string& root, TableDefinition definition, const Context& context) {
  if (!definition.sort_by.empty()) return Unsupported("a Paimon table has no sort order; its primary key orders it");
  LIMNO_TRY(CheckFields(definition.schema));
  int32_t highest_id = -1;
  for (Field& field : definition.schema) LIMNO_TRY(AdoptField(field, highest_id));
  LIMNO_TRY(SpellExactly(definition.primary_key, definition.schema, "primary key"));
  LIMNO_TRY(SpellExactly(definition.partition_by, definition.schema, "partition key"));
  for (const auto& [key, value] : definition.options) LIMNO_TRY(CheckOptionKey(key, value));
  // Java's default passes instants through the writer's time zone, so that readers in other zones see them shifted.
  if (const auto format = definition.options.find("file.format");
      format != definition.options.end() && Lower(Trim(format->second)) == "orc") {
    definition.options.emplace("orc.timestamp-ltz.legacy.type", "false");
  }
  const TableSchema schema = LIMNO_TRY(ResolveSchema(0, std::move(definition)));
  LIMNO_TRY(CheckSchema(schema));

  LIMNO_TRY(CheckVacant(root, context));
  const VersionFile version{root + "/schema", "schema-0", ToSchemaFile(schema, context.clock().NowMillis()),
                            RivalOf("schema-0"), [] { return true; }};
  return LIMNO_TRY(Publish(version, context)) == Attempt::kCommitted ? Status{} : TableExists(root);
}

}  // namespace limno::paimon

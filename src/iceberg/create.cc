#include "iceberg/create.h"

#include <algorithm>
#include <ranges>

#include "iceberg/columns.h"
#include "iceberg/layout_text.h"
#include "iceberg/metadata/change.h"
#include "model/field_path.h"
#include "table/column_edits.h"
#include "table/definition.h"

namespace limno::iceberg {
namespace {

Status AddToKey(TableSchema& schema, const std::string& name) {
  const std::vector<const Field*> path = LIMNO_TRY(FieldsOnPath(schema.fields, name));
  const Field& field = *path[0];
  if (AncestryOf(schema.fields, field.id).empty()) return Invalid("\"{}\" is inside a collection", name);
  if (IsNested(field.type) || field.type.id == TypeId::kFloat || field.type.id == TypeId::kDouble) {
    return Invalid("Iceberg allows no {} in a key, which column \"{}\" is", limno::ToString(field.type), field.name);
  }
  if (std::ranges::contains(schema.identifier_ids, field.id)) return Invalid("\"{}\" is named twice", field.name);
  for (Schema* siblings = &schema.fields; const Field* part : path | std::views::reverse) {
    DataType& type = (*siblings)[part - siblings->data()].type;
    type.nullable = false;
    siblings = &type.children;
  }
  schema.identifier_ids.push_back(field.id);
  return {};
}

Result<TableSchema> FirstSchema(Schema fields, std::span<const std::string> primary_key, int format_version) {
  LIMNO_TRY(CheckFields(fields));
  for (Field& field : fields) LIMNO_TRY(AdoptField(field, format_version));
  int32_t last_id = 0;
  NumberFields(fields, last_id);
  LIMNO_TRY(CheckNames(fields, {}));
  TableSchema schema{.fields = std::move(fields)};
  for (const std::string& name : primary_key) LIMNO_TRY(Naming("primary key", AddToKey(schema, name)));
  return schema;
}

Result<TableMetadata> FirstMetadata(TableDefinition definition, const std::string& location, int64_t now_millis) {
  Properties& properties = definition.options;
  const auto given_version = properties.extract("format-version");
  const int version = LIMNO_TRY(ParseFormatVersion(given_version ? given_version.mapped() : "2"));
  if (version == 1 && !definition.primary_key.empty()) return Invalid("a primary key needs format-version 2 or 3");
  const TableSchema schema = LIMNO_TRY(FirstSchema(std::move(definition.schema), definition.primary_key, version));
  for (const auto& [key, value] : properties) LIMNO_TRY(CheckProperty(key, value, schema.fields));
  // Without the property, every engine takes gzip.
  properties.emplace("write.parquet.compression-codec", "zstd");

  const PartitionSpec spec = LIMNO_TRY(ParsePartitioning(definition.partition_by, schema, {}, version));
  const SortOrder order = LIMNO_TRY(ParseSorting(definition.sort_by, schema));
  const Change change{.updates = {AssignUuid{NewUuid()}, UpgradeFormatVersion{version}, SetLocation{location},
                                  AddSchema{schema}, SetCurrentSchema{}, AddSpec{spec}, SetDefaultSpec{},
                                  AddSortOrder{order}, SetDefaultSortOrder{}, SetProperties{properties}}};
  TableMetadata metadata = LIMNO_TRY(ApplyChange({}, change, now_millis));
  LIMNO_TRY(CheckDefinition(metadata));
  LIMNO_TRY(CheckUpkeep(metadata));
  return metadata;
}

TableDefinition Describe(const TableMetadata& metadata) {
  const TableSchema& schema = metadata.schema();
  TableDefinition definition{.schema = schema.fields,
                             .partition_by = TermsOf(metadata.spec(), schema),
                             .options = metadata.properties,
                             .format = "iceberg",
                             .sort_by = TermsOf(metadata.sort_order(), schema)};
  definition.options["format-version"] = std::to_string(metadata.format_version);
  auto paths = PathsOf(schema.fields);
  for (const int32_t id : schema.identifier_ids) definition.primary_key.push_back(paths[id]);
  return definition;
}

}  // namespace

Status CreateTable(const std::string& root, TableDefinition definition, const Context& context) {
  const std::string location = LIMNO_TRY(context.file_system().RealPath(root));
  const TableMetadata metadata = LIMNO_TRY(FirstMetadata(std::move(definition), location, context.clock().NowMillis()));
  LIMNO_TRY(CheckVacant(root, context));
  return CommitFirstVersion(root, metadata, context);
}

TableDefinition DefinitionOf(const Store& store) { return Describe(store.metadata()); }

Result<TableDefinition> AsCreated(TableDefinition definition) {
  return Describe(LIMNO_TRY(FirstMetadata(std::move(definition), "/", 0)));
}

}  // namespace limno::iceberg

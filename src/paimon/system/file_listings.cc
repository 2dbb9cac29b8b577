#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/text.h"
#include "index/container.h"
#include "index/file_index.h"
#include "model/evolve.h"
#include "model/value_text.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/paths.h"
#include "paimon/metadata/snapshot_files.h"
#include "paimon/metadata/stats.h"
#include "paimon/system/listings.h"

namespace limno::paimon {
namespace {

struct ListedFile {
  std::string partition;
  std::string path;
  File entry;
};

Result<std::vector<ListedFile>> ListFiles(const Store& store) {
  std::vector<ListedFile> listed;
  SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(store));
  for (const Partition* partition : LIMNO_TRY(files.Select({}))) {
    const std::string name = BracedRow(store.schema().partition, partition->values);
    for (const File& entry : partition->buckets | std::views::values | std::views::join) {
      listed.emplace_back(name, LIMNO_TRY(PathOf(partition->directory, *entry)), entry);
    }
  }
  return listed;
}

// What Java's object for the value prints. For a binary that is its address, so here it is its bytes.
std::string ObjectText(const Value& value, const DataType& type) {
  if (IsNull(value)) return "null";
  return IsVariableWidth(type) && !IsText(type) ? FormatValue(value, type) : PartitionText(value, type, true);
}

Result<MaybeText> KeyText(const TableSchema& written, const std::string& key) {
  if (!written.keyed()) return MaybeText();
  const std::vector<Value> values = LIMNO_TRY(DecodeRow(key, written.key));
  std::vector<std::string> parts;
  for (const auto& [field, value] : std::views::zip(written.key, values))
    parts.push_back(ObjectText(value, field.type));
  return MaybeText("[" + Join(parts) + "]");
}

// A bound that the column's new type cannot hold is unknown.
Value Evolved(const Value& value, const DataType& from, const DataType& to, const Context& context) {
  if (IsNull(value) || SameValues(from, to)) return value;
  Result<Column> column = Repeat(value, from, 1, context);
  if (column.ok()) column = Evolve(*column, from, to, context);
  return column.ok() ? ValueAt(**column, 0) : Value{};
}

ColumnStats StatsOf(const DataFile& file, const TableSchema& written, const Field& field, const Context& context) {
  const Field* stored = FindField(written.fields, field.id);
  if (stored == nullptr) return {.null_count = file.rows};
  const size_t position = file.stats_columns
                              ? std::ranges::find(*file.stats_columns, stored->name) - file.stats_columns->begin()
                              : PositionOf(written.fields, field.id);
  const ColumnStats stats = DecodeStats(file.value_stats, position, stored->type);
  return {Evolved(stats.min, stored->type, field.type, context), Evolved(stats.max, stored->type, field.type, context),
          stats.null_count};
}

// The null counts, the lower bounds and the upper bounds, each as `{a=1, b=null}`.
std::array<std::string, 3> StatsTexts(const DataFile& file, const TableSchema& written, Fields by_name,
                                      const Context& context) {
  std::array<std::vector<std::string>, 3> parts;
  for (const Field& field : by_name) {
    const ColumnStats stats = StatsOf(file, written, field, context);
    parts[0].push_back(field.name + "=" + (stats.null_count ? std::to_string(*stats.null_count) : "null"));
    parts[1].push_back(field.name + "=" + ObjectText(stats.min, field.type));
    parts[2].push_back(field.name + "=" + ObjectText(stats.max, field.type));
  }
  return {"{" + Join(parts[0]) + "}", "{" + Join(parts[1]) + "}", "{" + Join(parts[2]) + "}"};
}

}  // namespace

Result<MetadataTable> FilesTable(const Store& store) {
  Schema by_name = store.schema().fields;
  std::ranges::sort(by_name, {}, &Field::name);
  std::vector<std::tuple<std::string, int32_t, std::string, std::string, int64_t, int32_t, int64_t, int64_t, MaybeText,
                         MaybeText, std::string, std::string, std::string, int64_t, int64_t, MaybeLong, MaybeLong,
                         MaybeText, MaybeLong, std::optional<std::vector<std::string>>>>
      rows;
  for (const auto& [partition, path, entry] : LIMNO_TRY(ListFiles(store))) {
    const DataFile& file = entry->file;
    const std::shared_ptr<const TableSchema> written = LIMNO_TRY(store.SchemaAt(file.schema_id));
    MaybeText min_key = LIMNO_TRY(KeyText(*written, file.min_key));
    MaybeText max_key = LIMNO_TRY(KeyText(*written, file.max_key));
    auto [nulls, min, max] = StatsTexts(file, *written, by_name, store.context());
    MaybeText source = file.source.transform([](int8_t code) { return std::string(code == 0 ? "APPEND" : "COMPACT"); });
    rows.emplace_back(partition, entry->bucket, path, file.name.substr(file.name.rfind('.') + 1), file.schema_id,
                      file.level, file.rows, file.bytes, std::move(min_key), std::move(max_key), std::move(nulls),
                      std::move(min), std::move(max), file.min_sequence, file.max_sequence, file.creation_millis,
                      file.retractions, std::move(source), file.first_row_id, file.written_columns);
  }
  return TableOf(NumberedFields(R"(
      partition STRING, bucket INT NOT NULL, file_path STRING NOT NULL, file_format STRING NOT NULL,
      schema_id BIGINT NOT NULL, level INT NOT NULL, record_count BIGINT NOT NULL, file_size_in_bytes BIGINT NOT NULL,
      min_key STRING, max_key STRING, null_value_counts STRING NOT NULL, min_value_stats STRING NOT NULL,
      max_value_stats STRING NOT NULL, min_sequence_number BIGINT, max_sequence_number BIGINT,
      creation_time TIMESTAMP(3), deleteRowCount BIGINT, file_source STRING, first_row_id BIGINT,
      write_cols ARRAY<STRING>)"),
                 rows);
}

Result<MetadataTable> FileKeyRangesTable(const Store& store) {
  MetadataTable table = LIMNO_TRY(FilesTable(store));
  const auto position = [&](std::string_view name) { return FindField(table.fields, name) - table.fields.data(); };
  const auto narrow = [last = position("max_key"), row_id = position("first_row_id")](auto& columns) {
    columns[last + 1] = columns[row_id];
    columns.resize(last + 2);
  };
  for (Batch& batch : table.batches) narrow(batch.columns);
  narrow(table.fields);
  return table;
}

Result<MetadataTable> FileIndexesTable(const Store& store) {
  std::vector<std::tuple<std::string, int32_t, std::string, int64_t, int64_t, int64_t, std::string, std::string,
                         std::string, MaybeText, int64_t, int64_t, bool>>
      rows;
  for (const auto& [partition, path, entry] : LIMNO_TRY(ListFiles(store))) {
    const DataFile& file = entry->file;
    const auto beside = std::ranges::find_if(file.extra_files, [](auto& name) { return name.ends_with(kIndexSuffix); });
    if (!file.embedded_index && beside == file.extra_files.end()) continue;
    const MaybeText own_path = file.embedded_index ? MaybeText() : PathBeside(path, *beside);
    const std::unique_ptr<InputFile> input =
        own_path ? LIMNO_TRY(store.context().file_system().Open(*own_path)) : nullptr;
    Status status;
    const ByteReader container = input ? ByteReader(*input, status) : ByteReader(*file.embedded_index, status);
    for (const auto& [column, kind, bytes] : ReadContainer(container)) {
      rows.emplace_back(partition, entry->bucket, path, file.bytes, file.rows, file.schema_id, column, kind,
                        input ? "FILE" : "EMBEDDED", own_path, bytes.remaining(), container.remaining(),
                        bytes.remaining() == 0);
    }
    LIMNO_TRY(Naming(own_path.value_or(path), status));
  }
  return TableOf(NumberedFields(R"(
      partition STRING, bucket INT NOT NULL, file_path STRING NOT NULL, file_size_in_bytes BIGINT NOT NULL,
      record_count BIGINT NOT NULL, schema_id BIGINT NOT NULL, column_name STRING NOT NULL, index_type STRING NOT NULL,
      storage_type STRING NOT NULL, index_file_path STRING, index_size_in_bytes BIGINT NOT NULL,
      index_container_size_in_bytes BIGINT NOT NULL, is_empty BOOLEAN NOT NULL)"),
                 rows);
}

}  // namespace limno::paimon

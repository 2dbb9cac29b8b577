#include "paimon/metadata/manifest.h"

#include "paimon/metadata/manifest_cache.h"
#include "paimon/metadata/manifest_members.h"
#include "table/records.h"

namespace limno::paimon {

// Found by argument-dependent lookup, so not in an unnamed namespace.
static auto Members(const ManifestEntry*) {
  using T = ManifestEntry;
  return std::tuple(&T::version, &T::kind, &T::partition, &T::bucket, &T::total_buckets, &T::file);
}

static auto Members(const ManifestFile*) {
  using T = ManifestFile;
  return std::tuple(&T::version, &T::name, &T::bytes, &T::added, &T::deleted, &T::partition_stats, &T::schema_id,
                    &T::min_bucket, &T::max_bucket, &T::min_level, &T::max_level, &T::min_row_id, &T::max_row_id);
}

static auto Members(const IndexEntry*) {
  using T = IndexEntry;
  return std::tuple(&T::version, &T::kind, &T::partition, &T::bucket, &T::type, &T::name, &T::bytes, &T::rows,
                    &T::deletion_ranges, &T::external_path, &T::global_index);
}

namespace {

struct RecordKind {
  std::string_view prefix;
  DataType type;
};

// `{0}` in `columns` is the type of statistics.
RecordKind Describe(std::string_view prefix, std::format_string<const std::string_view&> columns) {
  constexpr std::string_view kStats =
      "ROW<_MIN_VALUES BYTES NOT NULL, _MAX_VALUES BYTES NOT NULL, _NULL_COUNTS ARRAY<BIGINT>> NOT NULL";
  return {prefix, {.id = TypeId::kRow, .children = *ParseSchema(std::format(columns, kStats))}};
}

const RecordKind& KindOf(const ManifestEntry*) {
  static const RecordKind kKind = Describe("manifest-", R"(
      _VERSION INT NOT NULL, _KIND TINYINT NOT NULL, _PARTITION BYTES NOT NULL, _BUCKET INT NOT NULL,
      _TOTAL_BUCKETS INT NOT NULL,
      _FILE ROW<_FILE_NAME STRING NOT NULL, _FILE_SIZE BIGINT NOT NULL, _ROW_COUNT BIGINT NOT NULL,
                _MIN_KEY BYTES NOT NULL, _MAX_KEY BYTES NOT NULL, _KEY_STATS {0}, _VALUE_STATS {0},
                _MIN_SEQUENCE_NUMBER BIGINT NOT NULL, _MAX_SEQUENCE_NUMBER BIGINT NOT NULL, _SCHEMA_ID BIGINT NOT NULL,
                _LEVEL INT NOT NULL, _EXTRA_FILES ARRAY<STRING NOT NULL> NOT NULL, _CREATION_TIME TIMESTAMP(3),
                _DELETE_ROW_COUNT BIGINT, _EMBEDDED_FILE_INDEX BYTES, _FILE_SOURCE TINYINT,
                _VALUE_STATS_COLS ARRAY<STRING NOT NULL>, _EXTERNAL_PATH STRING, _FIRST_ROW_ID BIGINT,
                _WRITE_COLS ARRAY<STRING NOT NULL>, _WRITE_COLS_SEQUENCES ARRAY<BIGINT NOT NULL>> NOT NULL)");
  return kKind;
}

const RecordKind& KindOf(const ManifestFile*) {
  static const RecordKind kKind = Describe("manifest-list-", R"(
      _VERSION INT NOT NULL, _FILE_NAME STRING NOT NULL, _FILE_SIZE BIGINT NOT NULL, _NUM_ADDED_FILES BIGINT NOT NULL,
      _NUM_DELETED_FILES BIGINT NOT NULL, _PARTITION_STATS {0}, _SCHEMA_ID BIGINT NOT NULL, _MIN_BUCKET INT,
      _MAX_BUCKET INT, _MIN_LEVEL INT, _MAX_LEVEL INT, _MIN_ROW_ID BIGINT, _MAX_ROW_ID BIGINT)");
  return kKind;
}

const RecordKind& KindOf(const IndexEntry*) {
  static const RecordKind kKind = Describe("index-manifest-", R"(
      _VERSION INT NOT NULL, _KIND TINYINT NOT NULL, _PARTITION BYTES NOT NULL, _BUCKET INT NOT NULL,
      _INDEX_TYPE STRING NOT NULL, _FILE_NAME STRING NOT NULL, _FILE_SIZE BIGINT NOT NULL, _ROW_COUNT BIGINT NOT NULL,
      _DELETIONS_VECTORS_RANGES ARRAY<ROW<f0 STRING NOT NULL, f1 INT NOT NULL, f2 INT NOT NULL, _CARDINALITY BIGINT>>,
      _EXTERNAL_PATH STRING,
      _GLOBAL_INDEX ROW<_ROW_RANGE_START BIGINT NOT NULL, _ROW_RANGE_END BIGINT NOT NULL, _INDEX_FIELD_ID INT NOT NULL,
                        _EXTRA_FIELD_IDS ARRAY<INT NOT NULL>, _INDEX_META BYTES, _SOURCE_META BYTES>)");
  return kKind;
}

Result<std::vector<Batch>> ReadBatches(const Store& store, const std::string& path, Fields fields) {
  const std::shared_ptr<InputFile> file = LIMNO_TRY(store.context().file_system().Open(path));
  std::string magic(std::min<int64_t>(file->size(), 3), '\0');
  LIMNO_TRY(file->ReadAt(0, std::ssize(magic), magic.data()));
  const FileFormat format = magic == "ORC" ? FileFormat::kOrc : FileFormat::kAvro;
  return ReadAll(*LIMNO_TRY(OpenFileReader(format, file, path, {}, store.context())), fields);
}

}  // namespace

std::string ManifestEntry::Identity() const {
  std::string identity = std::format("{} {} {}", bucket, file.level, file.extra_files.size());
  const auto add = [&](std::string_view part) {
    identity.append(std::to_string(part.size())).append(":").append(part);
  };
  for (const std::string& extra : file.extra_files) add(extra);
  add(partition);
  add(file.name);
  add(file.embedded_index.value_or(""));
  add(file.external_path.value_or(""));
  return identity;
}

template <typename T>
Result<std::vector<T>> ReadRecords(const Store& store, const std::string& name) {
  std::vector<T> records;
  const DataType& type = KindOf(records.data()).type;
  const std::string path = std::format("{}/manifest/{}", store.root(), name);
  for (Batch& batch : LIMNO_TRY(ReadBatches(store, path, type.children))) {
    const arrow::ArrayData rows(arrow::struct_(arrow::FieldVector{}), batch.rows, {nullptr}, std::move(batch.columns),
                                0);
    for (int64_t row = 0; row < batch.rows; ++row) {
      if (!ReadValue(rows, row, records.emplace_back())) return Corrupt("{} lacks a value that it must have", path);
      if (records.back().version != T{}.version) {
        return Unsupported("{} has entries of version {}, which Limno does not know", path, records.back().version);
      }
    }
  }
  return records;
}

template <typename T>
Result<RecordFile> WriteRecords(const Store& store, const std::vector<const T*>& records, NewFiles& new_files) {
  const auto& [prefix, type] = KindOf(static_cast<const T*>(nullptr));
  RecordFile written{store.NewName(prefix)};
  auto output = LIMNO_TRY(new_files.Create(std::format("{}/manifest/{}", store.root(), written.name)));
  const FileOptions options{.codec = store.schema().options.manifest_codec};
  const auto writer =
      LIMNO_TRY(NewFileWriter(FileFormat::kAvro, std::move(output), type.children, options, store.context()));
  const BatchSource rows({std::ssize(records), ToColumn(records, type)->child_data});
  if (!records.empty()) LIMNO_TRY(writer->Write(rows, {0, rows.rows()}));
  written.bytes = LIMNO_TRY(writer->Finish()).bytes;
  if (const auto& cache = store.address().manifests; cache && records.size() <= ManifestCache::kMostRecords) {
    const auto copies = std::make_shared<std::vector<T>>();
    for (const T* record : records) copies->push_back(*record);
    cache->Add<T>(written.name, copies);
  }
  return written;
}

template Result<std::vector<ManifestEntry>> ReadRecords(const Store&, const std::string&);
template Result<std::vector<ManifestFile>> ReadRecords(const Store&, const std::string&);
template Result<std::vector<IndexEntry>> ReadRecords(const Store&, const std::string&);
template Result<RecordFile> WriteRecords(const Store&, const std::vector<const ManifestEntry*>&, NewFiles&);
template Result<RecordFile> WriteRecords(const Store&, const std::vector<const ManifestFile*>&, NewFiles&);
template Result<RecordFile> WriteRecords(const Store&, const std::vector<const IndexEntry*>&, NewFiles&);

}  // namespace limno::paimon

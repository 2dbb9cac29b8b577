#include <algorithm>

#include "iceberg/metadata/manifest_layout.h"
#include "iceberg/metadata/metrics.h"
#include "iceberg/metadata/partition.h"
#include "table/records.h"

namespace limno::iceberg {
namespace {

// A manifest's size is looked at after this many entries.
constexpr size_t kEntriesAtOnce = 256;

Result<std::unique_ptr<FileWriter>> StartFile(const Store& store, const std::string& recorded, Fields fields,
                                              Properties header, NewFiles& new_files) {
  header["format-version"] = std::to_string(store.metadata().format_version);
  // Deflate is the one codec that every Avro reader must have.
  const FileOptions options{.codec = "deflate", .dialect = Dialect::kIceberg, .metadata = std::move(header)};
  auto output = LIMNO_TRY(new_files.Create(LIMNO_TRY(store.Resolve(recorded))));
  return NewFileWriter(FileFormat::kAvro, std::move(output), fields, options, store.context());
}

Status Append(FileWriter& writer, Batch batch) {
  const BatchSource source(std::move(batch));
  return source.rows() == 0 ? Status() : writer.Write(source, {0, source.rows()});
}

// Readers bind the header's spec to its schema, which must therefore have the spec's columns.
const TableSchema& SchemaFor(const TableMetadata& metadata, const PartitionSpec& spec) {
  for (const PartitionField& field : spec.fields) {
    const TableSchema* schema = metadata.SchemaWith(field.source_id);
    if (schema != nullptr && schema != &metadata.schema()) return *schema;
  }
  return metadata.schema();
}

Properties ManifestHeader(const TableMetadata& metadata, const PartitionSpec& spec, bool deletes) {
  const TableSchema& schema = SchemaFor(metadata, spec);
  Properties header{{"avro.root-name", "manifest_entry"},
                    {"schema", ToJson(schema)},
                    {"schema-id", std::to_string(schema.id)},
                    {"partition-spec", FieldsJson(spec)},
                    {"partition-spec-id", std::to_string(spec.id)}};
  if (metadata.format_version >= 2) header["content"] = deletes ? "deletes" : "data";
  return header;
}

void Count(std::span<const Entry> entries, ManifestFile& manifest) {
  const auto count = [&](EntryStatus status, std::optional<int32_t>& files, std::optional<int64_t>& rows) {
    files = 0;
    rows = 0;
    for (const Entry& entry : entries) {
      if (entry->status != status) continue;
      ++*files;
      *rows += entry->file.rows;
    }
  };
  count(EntryStatus::kAdded, manifest.added_files, manifest.added_rows);
  count(EntryStatus::kExisting, manifest.existing_files, manifest.existing_rows);
  count(EntryStatus::kDeleted, manifest.deleted_files, manifest.deleted_rows);
}

bool HasCounts(const ManifestFile& manifest) {
  return manifest.added_files && manifest.existing_files && manifest.deleted_files && manifest.added_rows &&
         manifest.existing_rows && manifest.deleted_rows;
}

Status CheckEntries(std::span<const Entry> entries, int version, const PartitionSpec& spec, bool deletes) {
  if (deletes && version == 1) return Invalid("a table of format version 1 cannot have delete files");
  for (const PartitionField& field : spec.fields) {
    if (field.transform.kind == Transform::Kind::kUnknown) return CheckTransform(field.transform, {});
  }
  for (const Entry& entry : entries) {
    const ContentFile& file = entry->file;
    if (file.spec_id != spec.id || file.partition.size() != spec.fields.size() ||
        (file.content != Content::kData) != deletes) {
      return Invalid("{} does not fit the manifest's partition spec or content", file.path);
    }
    if (file.is_vector() && version < 3) return Invalid("deletion vectors need format version 3");
    if (entry->status == EntryStatus::kExisting && (!entry->snapshot_id || (version >= 2 && !entry->sequence))) {
      return Invalid("the existing file {} has lost its snapshot id or sequence number", file.path);
    }
  }
  return {};
}

Batch EntriesToBatch(std::span<const Entry> entries, Fields fields, Fields partition, const Snapshot& snapshot) {
  std::vector<const ManifestEntry*> rows;
  for (const Entry& entry : entries) rows.push_back(entry.get());
  Batch batch = ToBatch(rows, fields, partition);
  // Version 1 does not inherit snapshot ids.
  if (const DataType& type = fields[1].type; !type.nullable) {
    std::vector<const int64_t*> ids;
    for (const Entry& entry : entries) ids.push_back(entry->snapshot_id ? &*entry->snapshot_id : &snapshot.id);
    batch.columns[1] = ToColumn(ids, type);
  }
  return batch;
}

Batch ManifestsToBatch(const std::vector<ManifestFile>& manifests, Fields fields) {
  Batch batch{std::ssize(manifests), std::vector<Column>(fields.size())};
  const auto set = [&](int32_t id, auto part) {
    const Field* field = FindField(fields, id);
    if (field == nullptr) return;
    std::vector<decltype(part(manifests[0]))> parts;
    parts.reserve(manifests.size());
    for (const ManifestFile& manifest : manifests) parts.push_back(part(manifest));
    batch.columns[field - fields.data()] = ToColumn(parts, field->type);
  };
  VisitListMembers([&](int32_t id, auto member) { set(id, [=](const ManifestFile& m) { return &(m.*member); }); });
  static constexpr std::array<int32_t, 2> kContents{0, 1};
  set(kManifestContentId, [](const ManifestFile& manifest) { return &kContents[manifest.holds_deletes ? 1 : 0]; });
  return batch;
}

void AssignRowIds(int64_t first, Snapshot& snapshot, std::vector<ManifestFile>& manifests) {
  int64_t next = first;
  for (ManifestFile& manifest : manifests) {
    if (manifest.holds_deletes || manifest.first_row_id) continue;
    manifest.first_row_id = next;
    next += *manifest.added_rows + *manifest.existing_rows;
  }
  snapshot.first_row_id = first;
  snapshot.added_rows = next - first;
}

}  // namespace

Result<std::vector<ManifestFile>> WriteManifests(const Store& store, const Snapshot& snapshot,
                                                 std::span<const Entry> entries, NewFiles& new_files) {
  std::vector<ManifestFile> manifests;
  if (entries.empty()) return manifests;
  const TableMetadata& metadata = store.metadata();
  const PartitionSpec* spec = metadata.FindSpec(entries[0]->file.spec_id);
  if (spec == nullptr) return Invalid("the table has no partition spec {}", entries[0]->file.spec_id);
  const bool deletes = entries[0]->file.content != Content::kData;
  LIMNO_TRY(CheckEntries(entries, metadata.format_version, *spec, deletes));
  const Schema partition = LIMNO_TRY(PartitionFields(metadata, *spec));
  const Schema fields = EntryFields(metadata.format_version, partition);
  const Properties header = ManifestHeader(metadata, *spec, deletes);
  const int64_t sequence = metadata.format_version == 1 ? 0 : snapshot.sequence;
  while (!entries.empty()) {
    ManifestFile manifest{.path = store.NewMetadataPath("", std::format("-m{}.avro", manifests.size())),
                          .spec_id = spec->id,
                          .holds_deletes = deletes,
                          .sequence = sequence,
                          .min_sequence = sequence,
                          .snapshot_id = snapshot.id};
    const auto writer = LIMNO_TRY(StartFile(store, manifest.path, fields, header, new_files));
    size_t count = 0;
    do {
      const auto some = entries.subspan(count, std::min(kEntriesAtOnce, entries.size() - count));
      LIMNO_TRY(Append(*writer, EntriesToBatch(some, fields, partition, snapshot)));
      count += some.size();
    } while (count < entries.size() && writer->bytes() < store.settings().manifest_bytes);
    manifest.bytes = LIMNO_TRY(writer->Finish()).bytes;
    const std::span<const Entry> written = entries.first(count);
    Count(written, manifest);
    for (const Entry& entry : written) {
      if (entry->status == EntryStatus::kDeleted) continue;
      manifest.min_sequence = std::min(manifest.min_sequence, entry->sequence.value_or(sequence));
    }
    manifest.partitions = SummarizePartitions(written, partition);
    manifests.push_back(std::move(manifest));
    entries = entries.subspan(count);
  }
  return manifests;
}

Status WriteManifestList(const Store& store, Snapshot& snapshot, std::vector<ManifestFile> manifests,
                         NewFiles& new_files) {
  const TableMetadata& metadata = store.metadata();
  Properties header{{"avro.root-name", "manifest_file"},
                    {"snapshot-id", std::to_string(snapshot.id)},
                    {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"}};
  if (metadata.format_version >= 2) {
    header["sequence-number"] = std::to_string(snapshot.sequence);
    // Version 1 let them be absent.
    for (ManifestFile& manifest : manifests) {
      if (!HasCounts(manifest)) Count(LIMNO_TRY(ReadManifest(store, manifest, std::span<const int32_t>())), manifest);
    }
  }
  if (metadata.format_version >= 3) {
    header["first-row-id"] = std::to_string(metadata.next_row_id);
    AssignRowIds(metadata.next_row_id, snapshot, manifests);
  }
  const Schema fields = ListFields(metadata.format_version);
  const std::string path = store.NewMetadataPath(std::format("snap-{}-", snapshot.id), ".avro");
  const auto writer = LIMNO_TRY(StartFile(store, path, fields, std::move(header), new_files));
  LIMNO_TRY(Append(*writer, ManifestsToBatch(manifests, fields)));
  LIMNO_TRY(writer->Finish());
  snapshot.manifest_list = path;
  snapshot.manifests.clear();
  return {};
}

}  // namespace limno::iceberg

#include <algorithm>

#include "base/text.h"
#include "iceberg/metadata/manifest_layout.h"
#include "iceberg/metadata/partition.h"
#include "model/characters.h"
#include "model/evolve.h"
#include "model/field_path.h"
#include "model/nested.h"
#include "table/records.h"

namespace limno::iceberg {
namespace {

// For files whose writer left the ids out.
std::vector<MappedField> ByName(Fields fields) {
  std::vector<MappedField> mapping;
  for (const Field& field : fields) mapping.push_back({field.id, {field.name}, ByName(field.type.children)});
  return mapping;
}

struct AvroFile {
  std::shared_ptr<FileReader> reader;
  int64_t bytes;
};

Result<AvroFile> OpenAvro(const Store& store, const std::string& recorded) {
  const Context& context = store.context();
  const std::string path = LIMNO_TRY(store.Resolve(recorded));
  const std::shared_ptr<InputFile> file = LIMNO_TRY(context.file_system().Open(path));
  auto reader = LIMNO_TRY(OpenFileReader(FileFormat::kAvro, file, path, {.dialect = Dialect::kIceberg}, context));
  return AvroFile{std::move(reader), file->size()};
}

/// The columns of an Avro file, by field id.
struct StoredColumns {
  static Result<StoredColumns> Find(const FileReader& reader, Schema wanted) {
    Schema stored = LIMNO_TRY(FindById(reader, wanted, ByName(wanted)));
    return StoredColumns{std::move(wanted), std::move(stored)};
  }

  bool Has(int32_t id) const { return !AncestryOf(stored, id).empty(); }

  /// Calls `Status use(const arrow::ArrayData&, int64_t first_row)` for each part of a column that has any value.
  template <typename Use>
  Status ForEachPart(int32_t id, const Context& context, Use use) const {
    const std::vector<const Field*> from = AncestryOf(stored, id);
    if (from.empty()) return {};
    int64_t first = 0;
    for (const Batch& batch : batches) {
      const Column column = LIMNO_TRY(ColumnOf(stored, batch, id, context));
      if (column->GetNullCount() < batch.rows) {
        LIMNO_TRY(use(*LIMNO_TRY(Evolve(column, from[0]->type, AncestryOf(wanted, id)[0]->type, context)), first));
      }
      first += batch.rows;
    }
    return {};
  }

  /// Sets `member(row)` wherever the column has a value.
  template <typename Member>
  Status Fill(int32_t id, const Context& context, Member member) const {
    return ForEachPart(id, context, [&](const arrow::ArrayData& column, int64_t first) -> Status {
      const Validity valid(column);
      for (int64_t row = 0; row < column.length; ++row) {
        if (valid[row] && !ReadValue(column, row, member(first + row))) return Lacks(id);
      }
      return {};
    });
  }

  /// Fails unless each row has these values.
  Status Require(std::initializer_list<int32_t> ids, const Context& context) const {
    for (const int32_t id : ids) {
      for (const Batch& batch : batches) {
        if (!Has(id) || LIMNO_TRY(ColumnOf(stored, batch, id, context))->GetNullCount() > 0) return Lacks(id);
      }
    }
    return {};
  }

  Error Lacks(int32_t id) const { return Corrupt("a value of {} is missing", AncestryOf(wanted, id)[0]->name); }

  Schema wanted;
  Schema stored;
  std::vector<Batch> batches;
};

using MetricIds = std::optional<std::span<const int32_t>>;

Transform::Kind TransformOf(const PartitionSpec& spec, const Field& field) {
  return std::ranges::find(spec.fields, field.id, &PartitionField::id)->transform.kind;
}

Schema WantedFields(const PartitionSpec& spec, Schema partition, MetricIds metric_ids) {
  // A void field is null whatever its type was.
  std::erase_if(partition, [&](const Field& field) { return TransformOf(spec, field) == Transform::Kind::kVoid; });
  Schema fields = EntryFields(kNewestVersion, partition);
  std::erase_if(fields.back().type.children, [&](const Field& field) {
    if (field.id == kPartitionId) return partition.empty();
    if (!metric_ids) return false;
    return field.id == kColumnSizesId || field.id == kSplitOffsetsId ||
           (metric_ids->empty() && field.type.id == TypeId::kMap);
  });
  return fields;
}

// The values of an unknown transform still tell partitions apart. They are read as whatever they are, and become text.
void FitUnknownTypes(const PartitionSpec& spec, FileReader& reader, Schema& stored) {
  using enum TypeId;
  if (stored.empty()) return;
  Schema& file = stored.back().type.children;
  const auto partition = std::ranges::find(file, kPartitionId, &Field::id);
  if (partition == file.end()) return;
  for (Field& field : partition->type.children) {
    if (TransformOf(spec, field) != Transform::Kind::kUnknown) continue;
    for (const TypeId id : {kVarChar, kBigInt, kDouble, kFloat, kBoolean}) {
      field.type = {.id = id, .precision = id == kVarChar ? kUnlimitedLength : 0};
      const Field tuple{kPartitionId, partition->name, {.id = kRow, .children = {field}}};
      if (reader.NewCursor(Schema{{kDataFileId, stored.back().name, {.id = kRow, .children = {tuple}}}}).ok()) break;
    }
  }
}

template <typename T>
Status AddMetrics(const arrow::ArrayData& map, std::optional<T> ColumnMetrics::* member, MetricIds metric_ids,
                  ManifestEntry* entries) {
  const int32_t* offsets = map.GetValues<int32_t>(1);
  const Column keys = FieldOf(*map.child_data[0], 0);
  const Column values = FieldOf(*map.child_data[0], 1);
  const int32_t* ids = keys->GetValues<int32_t>(1);
  for (int64_t row = 0; row < map.length; ++row) {
    std::vector<ColumnMetrics>& metrics = entries[row].file.metrics;
    for (int32_t at = offsets[row], end = offsets[row + 1]; at < end; ++at) {
      if (metric_ids && !std::ranges::contains(*metric_ids, ids[at])) continue;
      if (metrics.empty()) metrics.reserve(metric_ids ? metric_ids->size() : end - at);
      auto place = std::ranges::lower_bound(metrics, ids[at], {}, &ColumnMetrics::id);
      if (place == metrics.end() || place->id != ids[at]) place = metrics.emplace(place, ids[at]);
      ReadValue(*values, at, (*place).*member);
    }
  }
  return {};
}

Status FillPartitions(const StoredColumns& columns, Fields partition, std::span<ManifestEntry> entries,
                      const Context& context) {
  for (ManifestEntry& entry : entries) entry.file.partition.resize(partition.size());
  const std::vector<const Field*> tuple = AncestryOf(columns.wanted, kPartitionId);
  if (tuple.empty() || entries.empty()) return {};
  const Schema& wanted = tuple[0]->type.children;
  if (!columns.Has(kPartitionId) || AncestryOf(columns.stored, kPartitionId)[0]->type.children.size() < wanted.size()) {
    return columns.Lacks(kPartitionId);
  }
  return columns.ForEachPart(kPartitionId, context, [&](const arrow::ArrayData& tuples, int64_t first) -> Status {
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Column values = FieldOf(tuples, i);
      const size_t at = PositionOf(partition, wanted[i].id);
      for (int64_t row = 0; row < tuples.length; ++row) entries[first + row].file.partition[at] = ValueAt(*values, row);
    }
    return {};
  });
}

Status FillEntries(const StoredColumns& columns, MetricIds metric_ids, std::span<ManifestEntry> entries,
                   const Context& context) {
  Status status = columns.Require({0, 100, 101, 103, 104}, context);
  VisitEntryMembers([&](int32_t id, auto member) {
    if (status.ok()) status = columns.Fill(id, context, [=](int64_t row) -> auto& { return entries[row].*member; });
  });
  VisitFileMembers([&](int32_t id, auto member) {
    if (!status.ok()) return;
    status = columns.Fill(id, context, [=](int64_t row) -> auto& { return entries[row].file.*member; });
  });
  VisitMetricsMembers([&](int32_t id, auto member) {
    if (!status.ok()) return;
    status = columns.ForEachPart(id, context, [&](const arrow::ArrayData& map, int64_t first) {
      return AddMetrics(map, member, metric_ids, &entries[first]);
    });
  });
  return status;
}

Status CheckEntry(const ManifestEntry& entry, const ManifestFile& manifest) {
  const ContentFile& file = entry.file;
  if (static_cast<unsigned>(entry.status) > 2 || static_cast<unsigned>(file.content) > 2) {
    return Unsupported("{} has the status {} and the content {}, which Limno does not know", file.path,
                       static_cast<int>(entry.status), static_cast<int>(file.content));
  }
  if ((file.content != Content::kData) != manifest.holds_deletes) {
    return Corrupt("{} does not belong in a manifest of {}", file.path, manifest.holds_deletes ? "deletes" : "data");
  }
  if (entry.status == EntryStatus::kExisting && !entry.sequence) return Corrupt("{} has no sequence number", file.path);
  return {};
}

Status Inherit(const ManifestFile& manifest, bool has_sequences, std::span<ManifestEntry> entries) {
  std::optional<int64_t> next_row_id = manifest.holds_deletes ? std::nullopt : manifest.first_row_id;
  for (ManifestEntry& entry : entries) {
    ContentFile& file = entry.file;
    file.spec_id = manifest.spec_id;
    for (char& c : file.format) c = IsLetter(c) ? static_cast<char>(c & ~0x20) : c;
    if (!entry.snapshot_id) entry.snapshot_id = manifest.snapshot_id;
    const bool added = entry.status == EntryStatus::kAdded;
    if (added || manifest.sequence == 0 || !has_sequences) {
      if (!entry.sequence) entry.sequence = added ? manifest.sequence : 0;
      if (!entry.file_sequence) entry.file_sequence = added ? manifest.sequence : 0;
    }
    if (next_row_id && !file.first_row_id && entry.status != EntryStatus::kDeleted) {
      file.first_row_id = next_row_id;
      if (__builtin_add_overflow(*next_row_id, file.rows, &*next_row_id)) return Corrupt("its row ids are too large");
    }
    LIMNO_TRY(CheckEntry(entry, manifest));
  }
  return {};
}

Result<Entries> ReadEntries(const Store& store, const ManifestFile& manifest, MetricIds metric_ids) {
  if (manifest.key_metadata) return Unsupported("the manifest is encrypted, which Limno does not support");
  const PartitionSpec* spec = store.metadata().FindSpec(manifest.spec_id);
  if (spec == nullptr) return Corrupt("the table lacks its partition spec, {}", manifest.spec_id);
  const Schema partition = LIMNO_TRY(PartitionFields(store.metadata(), *spec));
  const auto [reader, bytes] = LIMNO_TRY(OpenAvro(store, manifest.path));
  StoredColumns columns = LIMNO_TRY(StoredColumns::Find(*reader, WantedFields(*spec, partition, metric_ids)));
  FitUnknownTypes(*spec, *reader, columns.stored);
  columns.batches = LIMNO_TRY(ReadAll(*reader, columns.stored));
  // Some writers record a wrong length or wrong counts, but an Avro file that ends between blocks looks whole.
  const int64_t listed = int64_t{manifest.added_files.value_or(0)} + manifest.existing_files.value_or(0) +
                         manifest.deleted_files.value_or(0);
  if (bytes < manifest.bytes && reader->row_count() < listed) return Corrupt("the manifest is cut short");
  const auto block = std::make_shared<std::vector<ManifestEntry>>(reader->row_count());
  LIMNO_TRY(FillEntries(columns, metric_ids, *block, store.context()));
  LIMNO_TRY(FillPartitions(columns, partition, *block, store.context()));
  LIMNO_TRY(Inherit(manifest, columns.Has(kSequenceId), *block));
  Entries entries;
  entries.reserve(block->size());
  for (const ManifestEntry& entry : *block) entries.emplace_back(block, &entry);
  return entries;
}

Result<std::vector<ManifestFile>> ReadList(const Store& store, const Snapshot& snapshot) {
  const Context& context = store.context();
  const std::shared_ptr<FileReader> reader = LIMNO_TRY(OpenAvro(store, snapshot.manifest_list)).reader;
  StoredColumns columns = LIMNO_TRY(StoredColumns::Find(*reader, ListFields(kNewestVersion)));
  columns.batches = LIMNO_TRY(ReadAll(*reader, columns.stored));
  std::vector<ManifestFile> manifests(reader->row_count(), {.snapshot_id = snapshot.id});
  Status status = columns.Require({500, 501, 502}, context);
  VisitListMembers([&](int32_t id, auto member) {
    if (status.ok()) status = columns.Fill(id, context, [&](int64_t row) -> auto& { return manifests[row].*member; });
  });
  LIMNO_TRY(status);
  std::vector<int32_t> contents(reader->row_count());
  LIMNO_TRY(columns.Fill(kManifestContentId, context, [&](int64_t row) -> auto& { return contents[row]; }));
  for (size_t i = 0; i < manifests.size(); ++i) {
    if (contents[i] != 0 && contents[i] != 1) {
      return Unsupported("{} has the content {}, which Limno does not know", manifests[i].path, contents[i]);
    }
    manifests[i].holds_deletes = contents[i] == 1;
  }
  return manifests;
}

// An error that names the file by its resolved path is left as it is.
template <typename T>
Result<T> NamingFile(std::string_view recorded, Result<T> result) {
  if (result.ok() || result.error().message.contains(recorded.substr(recorded.rfind('/') + 1))) return result;
  return Naming(recorded, std::move(result));
}

}  // namespace

Result<std::vector<ManifestFile>> ReadManifestList(const Store& store, const Snapshot& snapshot) {
  if (!snapshot.manifest_list.empty()) return NamingFile(snapshot.manifest_list, ReadList(store, snapshot));
  std::vector<ManifestFile> manifests;
  for (const std::string& path : snapshot.manifests) {
    const auto [reader, bytes] = LIMNO_TRY(OpenAvro(store, path));
    // Manifests that are older than partition evolution name no spec.
    const Result<int64_t> spec_id = ParseInteger(reader->metadata()["partition-spec-id"]);
    manifests.push_back({path, bytes, spec_id.ok() ? static_cast<int32_t>(*spec_id) : 0});
    manifests.back().snapshot_id = snapshot.id;
  }
  return manifests;
}

Result<Entries> ReadManifest(const Store& store, const ManifestFile& manifest, MetricIds metric_ids) {
  return NamingFile(manifest.path, ReadEntries(store, manifest, metric_ids));
}

}  // namespace limno::iceberg

#include <algorithm>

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

/// The columns of an Avro file, by field id.
struct StoredColumns {
  static Result<StoredColumns> Read(const Store& store, const std::string& recorded, Schema wanted) {
    const Context& context = store.context();
    const std::string path = LIMNO_TRY(store.Resolve(recorded));
    const std::shared_ptr<InputFile> file = LIMNO_TRY(context.file_system().Open(path));
    const auto reader =
        LIMNO_TRY(OpenFileReader(FileFormat::kAvro, file, path, {.dialect = Dialect::kIceberg}, context));
    Schema stored = LIMNO_TRY(Naming(path, FindById(*reader, wanted, ByName(wanted))));
    std::vector<Batch> batches = LIMNO_TRY(ReadAll(*reader, stored));
    return StoredColumns{std::move(wanted), std::move(stored), std::move(batches), reader->row_count(), file->size()};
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
  int64_t rows;
  int64_t bytes;
};

using MetricIds = std::optional<std::span<const int32_t>>;

Schema WantedFields(const PartitionSpec& spec, Schema partition, MetricIds metric_ids) {
  // A void field is null whatever its type was.
  std::erase_if(partition, [&](const Field& field) {
    return std::ranges::find(spec.fields, field.id, &PartitionField::id)->transform.kind == Transform::Kind::kVoid;
  });
  Schema fields = EntryFields(kNewestVersion, partition);
  std::erase_if(fields.back().type.children, [&](const Field& field) {
    if (field.id == kPartitionId) return partition.empty();
    if (!metric_ids) return false;
    return field.id == kColumnSizesId || field.id == kSplitOffsetsId ||
           (metric_ids->empty() && field.type.id == TypeId::kMap);
  });
  return fields;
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
  for (size_t i = 0; i < partition.size(); ++i) {
    const int32_t id = partition[i].id;
    if (!entries.empty() && !columns.Has(id) && !AncestryOf(columns.wanted, id).empty()) return columns.Lacks(id);
    LIMNO_TRY(columns.ForEachPart(id, context, [&](const arrow::ArrayData& column, int64_t first) -> Status {
      for (int64_t row = 0; row < column.length; ++row) entries[first + row].file.partition[i] = ValueAt(column, row);
      return {};
    }));
  }
  return {};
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
  const StoredColumns columns =
      LIMNO_TRY(StoredColumns::Read(store, manifest.path, WantedFields(*spec, partition, metric_ids)));
  // Some writers record a wrong length or wrong counts, but an Avro file that ends between blocks looks whole.
  const int64_t listed = int64_t{manifest.added_files.value_or(0)} + manifest.existing_files.value_or(0) +
                         manifest.deleted_files.value_or(0);
  if (columns.bytes < manifest.bytes && columns.rows < listed) return Corrupt("the manifest is cut short");
  const auto block = std::make_shared<std::vector<ManifestEntry>>(columns.rows);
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
  const auto columns = LIMNO_TRY(StoredColumns::Read(store, snapshot.manifest_list, ListFields(kNewestVersion)));
  std::vector<ManifestFile> manifests(columns.rows, {.snapshot_id = snapshot.id});
  Status status = columns.Require({500, 501, 502}, context);
  VisitListMembers([&](int32_t id, auto member) {
    if (status.ok()) status = columns.Fill(id, context, [&](int64_t row) -> auto& { return manifests[row].*member; });
  });
  LIMNO_TRY(status);
  std::vector<int32_t> contents(columns.rows);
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
  // Such snapshots are older than partition evolution.
  const TableMetadata& metadata = store.metadata();
  const int32_t spec_id = metadata.FindSpec(0) != nullptr ? 0 : metadata.spec_id;
  std::vector<ManifestFile> manifests;
  for (const std::string& path : snapshot.manifests) {
    const int64_t bytes = LIMNO_TRY(store.context().file_system().Open(LIMNO_TRY(store.Resolve(path))))->size();
    manifests.push_back({.path = path, .bytes = bytes, .spec_id = spec_id, .snapshot_id = snapshot.id});
  }
  return manifests;
}

Result<Entries> ReadManifest(const Store& store, const ManifestFile& manifest, MetricIds metric_ids) {
  return NamingFile(manifest.path, ReadEntries(store, manifest, metric_ids));
}

}  // namespace limno::iceberg

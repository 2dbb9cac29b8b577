#include "iceberg/read/segments.h"

#include "model/field_path.h"

namespace limno::iceberg {
namespace {

const DataType kText{.nullable = false, .precision = kUnlimitedLength};
const DataType kCount{.id = TypeId::kBigInt, .nullable = false};

}  // namespace

const Schema& LineageFields() {
  static const Schema kFields{{kRowIdId, "_row_id", {.id = TypeId::kBigInt}},
                              {kLastSequenceId, "_last_updated_sequence_number", {.id = TypeId::kBigInt}}};
  return kFields;
}

const Schema& PositionDeleteFields() {
  static const Schema kFields{{kDeletedPathId, "file_path", kText}, {kDeletedPositionId, "pos", kCount}};
  return kFields;
}

const Field& PositionField() {
  static const Field kField{kPositionId, "_pos", kCount};
  return kField;
}

Schema HiddenColumns(const TableMetadata& metadata) {
  const Schema always{{kFileId, "_file", kText}, PositionField()};
  return metadata.format_version < 3 ? always : UnionOf(always, LineageFields());
}

Result<SegmentMaker> SegmentMaker::For(Store store, int sharers) {
  SegmentMaker maker(std::move(store), sharers);
  maker.mapping_ = std::make_shared<const std::vector<MappedField>>(LIMNO_TRY(NameMappingOf(maker.store_.metadata())));
  return maker;
}

Result<Segment> SegmentMaker::Plain(const ManifestEntry& entry) const {
  const ContentFile& file = entry.file;
  if (file.key_metadata) return Unsupported("{} is encrypted, which Limno does not support", file.path);
  return Segment{.path = LIMNO_TRY(store_.Resolve(file.path)),
                 .format = LIMNO_TRY(Naming(file.path, ParseFileFormat(file.format))),
                 .rows = file.rows,
                 .bytes = file.bytes,
                 .mapping = mapping_,
                 .name = file.path,
                 .version = entry.sequence.value_or(0)};
}

Result<Segment> SegmentMaker::Make(const ManifestEntry& data, const FileDeletes& deletes) {
  Segment segment = LIMNO_TRY(Plain(data));
  const ContentFile& file = data.file;
  const std::vector<PartitionField>& partition = store_.metadata().FindSpec(file.spec_id)->fields;
  for (size_t i = 0; i < partition.size(); ++i) {
    if (partition[i].transform.kind == Transform::Kind::kIdentity)
      segment.constants[partition[i].source_id] = file.partition[i];
  }
  segment.constants[kFileId] = file.path;
  segment.counters[kPositionId] = {0, 1};
  if (file.first_row_id) {
    segment.counters[kRowIdId] = {*file.first_row_id, 1};
    segment.counters[kLastSequenceId] = {segment.version, 0};
  }
  segment.deletes = LIMNO_TRY(DeletesOf(segment, deletes));
  return segment;
}

Result<std::shared_ptr<const Deletes>> SegmentMaker::PositionsOf(const ManifestEntry& entry) {
  const ContentFile& file = entry.file;
  if (file.is_vector()) {
    if (!file.content_offset) return Corrupt("the deletion vector in {} has no offset", file.path);
    return StoredDeletes(LIMNO_TRY(store_.Resolve(file.path)), *file.content_offset, file.rows);
  }
  std::shared_ptr<const Deletes>& listed = listed_[file.path];
  if (!listed) listed = ListedDeletes(LIMNO_TRY(Plain(entry)), PositionDeleteFields(), file_options());
  return listed;
}

Result<std::vector<SegmentMaker::KeyGroup>> SegmentMaker::GroupByKey(const Entries& list) const {
  std::map<std::vector<int32_t>, std::vector<Segment>> by_key;
  for (const Entry& entry : list) {
    std::vector<int32_t> ids = entry->file.equality_ids;
    if (ids.empty()) return Corrupt("the equality delete file {} names no columns", entry->file.path);
    std::ranges::sort(ids);
    by_key[std::move(ids)].push_back(LIMNO_TRY(Plain(*entry)));
  }
  // Each thread may be at work on another partition's.
  const bool global = store_.metadata().FindSpec(list[0]->file.spec_id)->unpartitioned();
  const int64_t tables = std::ssize(by_key) * sharers_ * (global || sharers_ > 1 ? 1 : store_.context().threads());
  std::vector<KeyGroup> all;
  for (auto& [ids, files] : by_key) {
    Schema fields;
    for (const int32_t id : ids) {
      const TableSchema* schema = store_.metadata().SchemaWith(id);
      const auto ancestry = schema == nullptr ? std::vector<const Field*>{} : AncestryOf(schema->fields, id);
      if (ancestry.empty() || IsNested(ancestry[0]->type)) {
        return Unsupported("{} deletes by the field {}, which is not a plain column", files[0].name, id);
      }
      Field outermost = *ancestry.back();
      // Files that were written after a column was dropped lack it.
      outermost.type.nullable |= schema != &store_.metadata().schema();
      fields = UnionOf(fields, {&outermost, 1});
      if (AncestryOf(fields, id).empty())
        return Unsupported("{} deletes by fields that no one schema has", files[0].name);
    }
    const int64_t newest = files.back().version;
    KeyDeletes::Options options{std::move(fields), ids, std::move(files), file_options(),
                                store_.context().memory_limit() / 3 / tables};
    all.push_back({std::make_shared<KeyDeletes>(std::move(options)), newest});
  }
  return all;
}

Result<const std::vector<SegmentMaker::KeyGroup>*> SegmentMaker::KeysOf(const std::shared_ptr<const Entries>& list) {
  if (const auto known = keys_.find(list); known != keys_.end()) return known->second;
  std::vector<KeyGroup>& groups = groups_[IdentityOf(*list)];
  if (groups.empty()) groups = LIMNO_TRY(GroupByKey(*list));
  return keys_[list] = &groups;
}

Result<std::vector<std::shared_ptr<const Deletes>>> SegmentMaker::DeletesOf(const Segment& target,
                                                                            const FileDeletes& deletes) {
  std::vector<std::shared_ptr<const Deletes>> all;
  for (const Entry& entry : deletes.positions) all.push_back(LIMNO_TRY(PositionsOf(*entry)));
  for (const std::shared_ptr<const Entries>& list : deletes.keys) {
    for (const auto& [keys, newest_sequence] : *LIMNO_TRY(KeysOf(list))) {
      if (newest_sequence <= target.version) continue;
      keys->AddTarget(target);
      all.push_back(keys);
    }
  }
  return all;
}

}  // namespace limno::iceberg

#include "paimon/read/sections.h"

#include <algorithm>
#include <ranges>

#include "paimon/metadata/paths.h"
#include "paimon/metadata/stats.h"
#include "paimon/read/merge_engine.h"
#include "table/deletes.h"
#include "table/fold_job.h"

namespace limno::paimon {
namespace {

// Whether every row of each run has a higher sequence number than all rows of the runs before it.
bool SequencesRise(const Overlap& runs) {
  int64_t highest = INT64_MIN;
  for (const Files& run : runs) {
    const int64_t before = highest;
    for (const File& entry : run) {
      if (entry->file.min_sequence <= before) return false;
      highest = std::max(highest, entry->file.max_sequence);
    }
  }
  return true;
}

}  // namespace

const Field& SequenceField() {
  static const Field kField{INT32_MAX - 1, "_SEQUENCE_NUMBER", {.id = TypeId::kBigInt, .nullable = false}};
  return kField;
}

const Field& KindField() {
  static const Field kField{INT32_MAX - 2, "_VALUE_KIND", {.id = TypeId::kTinyInt, .nullable = false}};
  return kField;
}

Result<MergeRule> RuleOf(const TableSchema& schema) {
  const bool descending = schema.options.sequence_order == "descending";
  return MergeRule{.key = schema.key,
                   .version = schema.sequence_fields,
                   .version_direction = descending ? Direction::kDescending : Direction::kAscending,
                   .fold = LIMNO_TRY(FoldOf(schema))};
}

Result<std::vector<Overlap>> GroupFiles(const TableSchema& schema, Files files) {
  if (schema.keyed()) return FindOverlaps(std::move(files), schema.key);
  std::ranges::stable_sort(files, {}, [](const File& entry) { return entry->file.min_sequence; });
  std::vector<Overlap> groups;
  for (File& file : files) groups.push_back({{std::move(file)}});
  return groups;
}

Result<DeletionVectors> DeletionVectorsOf(const Store& store, const Partition& partition) {
  DeletionVectors vectors;
  for (const IndexEntry& index : partition.indexes) {
    if (!index.deletion_ranges) continue;
    const std::string path = LIMNO_TRY(PathOf(store, partition.directory, index));
    for (const DeletionRange& range : *index.deletion_ranges) {
      if (vectors.emplace(range.data_file, VectorLocation{path, range.offset, range.length, range.cardinality}).second)
        continue;
      return Corrupt("{} has two deletion vectors for {}", store.root(), range.data_file);
    }
  }
  return vectors;
}

SectionBuilder::SectionBuilder(const Store& store, ReadPlan& plan) : store_(store), plan_(plan) {
  plan.file_options = store.schema().file_options();
  const Options& options = store.schema().options;
  // The other engines give stored retractions a meaning even then.
  const bool picks_a_row =
      options.merge_engine == MergeEngine::kDeduplicate || options.merge_engine == MergeEngine::kFirstRow;
  if (options.ignore_delete && picks_a_row) plan.retractions = Retractions::kIgnore;
}

Result<Segment> SectionBuilder::SegmentOf(const Partition& partition, const ManifestEntry& entry,
                                          const DeletionVectors& deleted) {
  const TableSchema& schema = store_.schema();
  const DataFile& file = entry.file;
  std::shared_ptr<const Schema>& stored = stored_[file.schema_id];
  if (!stored) {
    // Keys are read from the table's own columns, which a scan decodes anyway and which thin files have too.
    Schema fields = LIMNO_TRY(store_.SchemaAt(file.schema_id))->fields;
    if (schema.keyed()) fields.append_range(std::array{SequenceField(), KindField()});
    stored = std::make_shared<const Schema>(std::move(fields));
  }
  Segment segment{
      .path = LIMNO_TRY(PathOf(partition.directory, entry)), .rows = file.rows, .bytes = file.bytes, .stored = stored};
  segment.format = LIMNO_TRY(Naming(segment.path, ParseFileFormat(file.name.substr(file.name.rfind('.') + 1))));
  for (size_t i = 0; i < schema.partition.size(); ++i) segment.constants[schema.partition[i].id] = partition.values[i];
  if (schema.keyed() && file.min_sequence == file.max_sequence)
    segment.constants[SequenceField().id] = file.min_sequence;
  // Only a rewrite tells inserts from updates.
  if (schema.keyed() && !file.may_retract() && FindField(plan_.fields, KindField().id) == nullptr) {
    segment.constants[KindField().id] = int64_t{0};
  }
  segment.passes_filter = LIMNO_TRY(MatchFile(store_, plan_.filter, file, partition.values)) == Match::kAll;
  segment.settled = file.level > 0 && schema.needs_lookup();
  if (const auto found = deleted.find(file.name); found != deleted.end()) {
    segment.deletes = {StoredDeletes(found->second.path, found->second.offset, found->second.cardinality)};
  }
  return segment;
}

Status SectionBuilder::Add(const Partition& partition, const Overlap& runs, const DeletionVectors& deleted,
                           const std::function<void(const ManifestEntry&, Segment&)>& edit) {
  const TableSchema& schema = store_.schema();
  Section section;
  bool settled = true;
  bool may_retract = false;
  for (const Files& run : runs) {
    section.runs.emplace_back();
    for (const File& entry : run) {
      Segment& segment = section.runs.back().emplace_back(LIMNO_TRY(SegmentOf(partition, *entry, deleted)));
      if (edit) edit(*entry, segment);
      settled &= segment.settled;
      may_retract |= entry->file.may_retract();
    }
  }
  // Deletion vectors and first rows leave each key in one settled file, so only an order needs a merge.
  const bool unique = schema.options.deletion_vectors || schema.options.merge_engine == MergeEngine::kFirstRow;
  if (schema.keyed() && (!unique || !settled || plan_.ordered || may_retract)) {
    if (!rule_) rule_ = LIMNO_TRY(RuleOf(schema));
    section.rule = rule_;
    if (!SequencesRise(runs)) section.rule->sequence = SequenceField();
    if (may_retract) section.rule->kind = KindField();
    if (lifts && !settled && rule_->fold) {
      section.rule = FoldingFrom(1, *std::move(section.rule));
      FoldEvenOneRun(section);
    }
  }
  plan_.sections.push_back(std::move(section));
  return {};
}

}  // namespace limno::paimon

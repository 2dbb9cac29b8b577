#include "paimon/write/change_rows.h"

#include <algorithm>
#include <ranges>

#include "base/tasks.h"
#include "base/text.h"
#include "paimon/buckets/bucket_options.h"
#include "paimon/features.h"
#include "paimon/metadata/stats.h"
#include "paimon/write/commit.h"
#include "paimon/write/compaction.h"
#include "paimon/write/increment_writer.h"
#include "paimon/write/vector_files.h"
#include "paimon/write/writer.h"
#include "table/reader.h"
#include "table/row_changes.h"

namespace limno::paimon {
namespace {

bool IsOn(const TableSchema& schema, const std::string& key) {
  const auto given = schema.raw_options.find(key);
  return given != schema.raw_options.end() && Lower(Trim(given->second)) == "true";
}

// The engines that combine rows go on from the values of a `-D`, so it must have none in these fields.
Schema CombinedFields(const TableSchema& schema) {
  if (schema.options.merge_engine == MergeEngine::kDeduplicate) return {};
  return {std::from_range, schema.fields | std::views::filter([&](const Field& field) {
                             return FindField(schema.key, field.id) == nullptr &&
                                    FindField(schema.partition, field.id) == nullptr &&
                                    FindField(schema.sequence_fields, field.id) == nullptr;
                           })};
}

bool CanRetract(const TableSchema& schema) {
  const MergeEngine engine = schema.options.merge_engine;
  if (schema.options.ignore_delete || engine == MergeEngine::kFirstRow) return false;
  if (engine == MergeEngine::kDeduplicate) return true;
  const bool keeps_null = std::ranges::any_of(schema.raw_options, [](const auto& option) {
    return option.first.ends_with("aggregate-function") && Trim(option.second) == "first_value";
  });
  return !keeps_null && std::ranges::all_of(CombinedFields(schema), &DataType::nullable, &Field::type) &&
         IsOn(schema, engine == MergeEngine::kAggregation ? "aggregation.remove-record-on-delete"
                                                          : "partial-update.remove-record-on-delete");
}

// Whether writing a `-D`, or the updated row, gives exactly the change that is asked for.
bool CanUpsert(const TableSchema& schema, const NewValues& values) {
  if (values.empty()) return CanRetract(schema);
  const MergeEngine engine = schema.options.merge_engine;
  // Otherwise the row would stay in its old partition.
  if (std::ranges::any_of(schema.partition, [&](const Field& field) { return values.contains(field.id); }) &&
      !(TracksKeys(schema) && engine == MergeEngine::kDeduplicate))
    return false;
  if (std::ranges::any_of(schema.sequence_fields, [&](const Field& field) { return values.contains(field.id); }))
    return false;
  const bool has_rules = std::ranges::any_of(schema.raw_options | std::views::keys, [](const std::string& key) {
    return key.ends_with(".sequence-group") || key.ends_with("aggregate-function");
  });
  return engine == MergeEngine::kDeduplicate || (engine == MergeEngine::kPartialUpdate && !has_rules &&
                                                 std::ranges::none_of(values | std::views::values, IsNull));
}

// Files that are read together and may have matching rows.
struct Candidate {
  const Partition* partition;
  int32_t bucket;
  Overlap runs;
};

struct Candidates {
  static Result<Candidates> Find(SnapshotFiles& files, const Predicate& filter) {
    const TableSchema& schema = files.store().schema();
    const bool combines = schema.options.merge_engine == MergeEngine::kPartialUpdate ||
                          schema.options.merge_engine == MergeEngine::kAggregation;
    const Predicate on_key = Restrict(filter, [&](int32_t id) { return FindField(schema.key, id) != nullptr; });
    Candidates found;
    for (const Partition* partition : LIMNO_TRY(files.Select(filter))) {
      const DeletionVectors& vectors = found.vectors[partition] =
          LIMNO_TRY(DeletionVectorsOf(files.store(), *partition));
      for (const auto& [bucket, entries] : partition->buckets) {
        if (bucket == kPostponedBucket)
          return Fail(ErrorKind::kConflict, "{} has postponed rows, which may match; run optimize first",
                      partition->directory);
        for (Overlap& runs : LIMNO_TRY(GroupFiles(schema, entries))) {
          bool may_match = false;
          for (const File& entry : Flatten(runs)) {
            may_match = may_match || LIMNO_TRY(MatchFile(files.store(), combines && runs.size() > 1 ? on_key : filter,
                                                         entry->file, partition->values)) != Match::kNone;
          }
          if (!may_match) continue;
          for (const File& entry : Flatten(runs)) {
            const auto vector = vectors.find(entry->file.name);
            found.footprint.insert(entry->Identity() + (vector == vectors.end() ? "" : vector->second.path));
          }
          found.groups.emplace_back(partition, bucket, std::move(runs));
        }
      }
    }
    return found;
  }

  std::vector<Candidate> groups;
  std::map<const Partition*, DeletionVectors> vectors;
  /// The files and the deletes on them: if these are the same, so are the matching rows.
  std::set<std::string> footprint;
};

// One evaluation of the change, on one snapshot.
class Round {
 public:
  explicit Round(SnapshotFiles files)
      : files_(std::move(files)),
        store_(files_.store()),
        schema_(store_.schema()),
        context_(store_.context()),
        new_files_(context_),
        message_(NewMessage(store_)) {}

  /// Empty if other commits have changed rows that may match.
  Result<std::optional<ChangeResult>> Run(const Expression& filter, std::span<const Assignment> assignments) {
    LIMNO_TRY(CheckWritable(schema_));
    std::vector<int32_t> key_ids;
    key_ids.reserve(schema_.primary_key.size());
    for (const std::string& name : schema_.primary_key) key_ids.push_back(FindField(schema_.fields, name)->id);
    values_ = LIMNO_TRY(BindAssignments(schema_.fields, key_ids, assignments));
    filter_ = LIMNO_TRY(Bind(filter, schema_.fields));
    candidates_ = LIMNO_TRY(Candidates::Find(files_, filter_));
    const bool whole_partitions = values_.empty() && BindToPartitions(filter, schema_).ok();
    const bool streamed =
        schema_.options.changelog_producer != ChangelogProducer::kNone || schema_.options.deletes_are_changes;
    const bool upserts = schema_.keyed() && CanUpsert(schema_, values_) && (streamed || !whole_partitions);
    if (whole_partitions && !upserts) {
      LIMNO_TRY(DropPartitions(filter));
    } else {
      // Never to the postponed bucket, where scans would miss the change, and the rows that are written anew.
      writer_ = LIMNO_TRY(IncrementWriter::With({.changelog = upserts && LogsInput(schema_)}, files_, new_files_));
      LIMNO_TRY(upserts ? Upsert() : (schema_.keyed() ? RewriteKeyed() : RewriteAppended()));
      message_->increments = LIMNO_TRY(writer_->Finish());
    }
    if (rows_ == 0) return ChangeResult{};
    if (const std::vector<Compaction> owed = LIMNO_TRY(OwedToChangelog(files_)); !owed.empty()) {
      LIMNO_TRY(CommitRewrites(store_.address(), LIMNO_TRY(RunCompactions(store_, owed, {}, new_files_)),
                               {.kind = "COMPACT"}, new_files_));
      return std::optional<ChangeResult>();
    }
    const auto is_stale = [&](SnapshotFiles& now) -> Result<bool> {
      if (now.store().schema().id != schema_.id ||
          LIMNO_TRY(Candidates::Find(now, filter_)).footprint != candidates_.footprint)
        return true;
      // An index file that an edit replaces may also hold the vectors of other files.
      for (const Rewrite& edit : message_->edits) {
        if (!std::ranges::equal(LIMNO_TRY(now.Find(edit.partition))->indexes,
                                LIMNO_TRY(files_.Find(edit.partition))->indexes, {}, &IndexEntry::name,
                                &IndexEntry::name))
          return true;
      }
      return !LIMNO_TRY(OwedToChangelog(now)).empty();
    };
    const std::optional<CommitResult> result =
        LIMNO_TRY(CommitChange(store_.address(), *message_, is_stale, new_files_));
    return result.transform([&](const CommitResult& commit) { return ChangeResult{commit.snapshot_id, rows_}; });
  }

 private:
  // An edit merges its bucket with no changelog, so the changes that wait there must be logged before it.
  Result<std::vector<Compaction>> OwedToChangelog(SnapshotFiles& files) const {
    std::vector<Compaction> owed;
    for (const auto& [edited, bucket] : edits_ | std::views::keys) {
      const Partition* partition = LIMNO_TRY(files.Find(edited->row));
      if (!partition->buckets.contains(bucket) || ChangesAreLogged(schema_, partition->buckets.at(bucket))) continue;
      if (std::optional<Compaction> full = LIMNO_TRY(PlanCompaction(files.store(), *partition, bucket, true)))
        owed.push_back(*std::move(full));
    }
    return owed;
  }

  Result<std::unique_ptr<JobStream>> Start(std::span<const Candidate> groups, Schema fields, Predicate filter) const {
    ReadPlan plan{
        .fields = std::move(fields), .filter = std::move(filter), .filter_fields = schema_.fields, .sharers = 2};
    SectionBuilder builder(store_, plan);
    for (const Candidate& group : groups)
      LIMNO_TRY(builder.Add(*group.partition, group.runs, candidates_.vectors.at(group.partition)));
    return Read(std::move(plan), context_);
  }

  Result<int64_t> CountMatches(std::span<const Candidate> groups) const {
    const std::unique_ptr<JobStream> stream = LIMNO_TRY(Start(groups, {}, filter_));
    int64_t rows = 0;
    while (const std::optional<Batch> batch = LIMNO_TRY(stream->Next())) rows += batch->rows;
    return rows;
  }

  Result<Batch> Updated(Batch rows, const NewValues& values) const {
    for (const auto& [id, value] : values)
      rows.columns[PositionOf(schema_.fields, id)] =
          LIMNO_TRY(Repeat(value, FindField(schema_.fields, id)->type, rows.rows, context_));
    return rows;
  }

  Status DropPartitions(const Expression& filter) {
    rows_ = LIMNO_TRY(CountMatches(candidates_.groups));
    message_->overwrite = true;
    message_->overwrite_where = filter;
    return {};
  }

  Status Upsert() {
    const Value kind = int64_t{std::to_underlying(values_.empty() ? RowKind::kDelete : RowKind::kUpdateAfter)};
    NewValues values = values_;
    for (const Field& field : values_.empty() ? CombinedFields(schema_) : Schema{}) values[field.id] = Value{};
    const std::unique_ptr<JobStream> stream = LIMNO_TRY(Start(candidates_.groups, schema_.fields, filter_));
    while (const std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
      rows_ += batch->rows;
      LIMNO_TRY(writer_->Write(LIMNO_TRY(Updated(*batch, values)),
                               LIMNO_TRY(Repeat(kind, KindField().type, batch->rows, context_))));
    }
    return {};
  }

  // Where the merge engine would not take the change, all rows of the key ranges that have a match are written anew.
  Status RewriteKeyed() {
    if (schema_.cross_partition())
      return Unsupported(
          "this table's merge engine or options cannot take the change as an upsert, and its keys move between "
          "partitions");
    std::vector<Candidate> hits;
    for (const Candidate& group : candidates_.groups) {
      const int64_t rows = LIMNO_TRY(CountMatches({&group, 1}));
      if (rows == 0) continue;
      rows_ += rows;
      hits.push_back(group);
      edits_[{group.partition, group.bucket}].first.append_range(Flatten(group.runs));
    }
    const std::unique_ptr<JobStream> stream = LIMNO_TRY(Start(hits, schema_.fields, {}));
    while (const std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
      const std::vector<uint32_t> matching = LIMNO_TRY(Evaluate(filter_, schema_.fields, *batch, context_));
      std::vector<uint32_t> others;
      std::ranges::set_difference(std::views::iota(uint32_t{0}, static_cast<uint32_t>(batch->rows)), matching,
                                  std::back_inserter(others));
      if (!others.empty()) LIMNO_TRY(writer_->Write(LIMNO_TRY(Take(*batch, others, context_)), nullptr));
      if (!matching.empty() && !values_.empty())
        LIMNO_TRY(writer_->Write(LIMNO_TRY(Updated(LIMNO_TRY(Take(*batch, matching, context_)), values_)), nullptr));
    }
    return WriteEdits();
  }

  Status RewriteAppended() {
    ReadPlan plan{.fields = schema_.fields, .filter = filter_, .ordered = true, .sharers = 2};
    SectionBuilder builder(store_, plan);
    std::vector<Matches> matches;
    matches.reserve(candidates_.groups.size());
    for (const Candidate& group : candidates_.groups)
      matches.push_back(
          {LIMNO_TRY(builder.SegmentOf(*group.partition, *group.runs[0][0], candidates_.vectors.at(group.partition)))});
    LIMNO_TRY(ParallelFor(context_, matches.size(), [&](size_t i) -> Status {
      matches[i] =
          LIMNO_TRY(Matches::Find(std::move(matches[i].segment), filter_, schema_.fields, plan.file_options, context_));
      return {};
    }));
    plan.filter = {};
    for (const auto& [group, found] : std::views::zip(candidates_.groups, matches)) {
      if (found.rows == 0) continue;
      rows_ += found.rows;
      auto& [removed, marks] = edits_[{group.partition, group.bucket}];
      if (found.positions && schema_.options.deletion_vectors) {
        marks[group.runs[0][0]->file.name].Add(*found.positions);
      } else {
        removed.push_back(group.runs[0][0]);
        if (found.positions) plan.Add(found.Others());
      }
      if (!values_.empty()) plan.Add(found.Updated(values_));
    }
    const std::unique_ptr<JobStream> stream = Read(std::move(plan), context_);
    while (std::optional<Batch> batch = LIMNO_TRY(stream->Next()))
      LIMNO_TRY(writer_->Write(*std::move(batch), nullptr));
    return WriteEdits();
  }

  Status WriteEdits() {
    for (auto& [place, edit] : edits_) {
      Rewrite& rewrite = message_->edits.emplace_back(place.first->row, std::move(edit.first));
      LIMNO_TRY(RewriteVectors(store_, *place.first, place.second, std::move(edit.second), rewrite, new_files_));
    }
    return {};
  }

  SnapshotFiles files_;
  const Store& store_;
  const TableSchema& schema_;
  const Context& context_;
  NewFiles new_files_;
  std::shared_ptr<Message> message_;
  NewValues values_;
  Predicate filter_;
  Candidates candidates_;
  std::unique_ptr<IncrementWriter> writer_;
  /// By partition and bucket: the files that leave, and the marks on those that stay.
  std::map<std::pair<const Partition*, int32_t>, std::pair<Files, Marks>> edits_;
  int64_t rows_ = 0;
};

}  // namespace

Result<ChangeResult> ChangeRows(const Address& address, const Expression& filter,
                                std::span<const Assignment> assignments) {
  return RepeatUntilFresh([&]() -> Result<std::optional<ChangeResult>> {
    return Round(LIMNO_TRY(SnapshotFiles::Load(LIMNO_TRY(Store::Open(address))))).Run(filter, assignments);
  });
}

}  // namespace limno::paimon

#include "iceberg/write/change_rows.h"

#include <ranges>

#include "base/tasks.h"
#include "iceberg/maintain/survey.h"
#include "iceberg/write/data_writer.h"
#include "iceberg/write/marker.h"
#include "model/field_path.h"
#include "table/reader.h"
#include "table/row_changes.h"

namespace limno::iceberg {
namespace {

// The files that may match, their row ids and the deletes on them: if these are the same, so are the matching rows.
std::set<std::string> FootprintOf(const LiveFiles& live) {
  std::set<std::string> files;
  for (const Entry& data : live.data) {
    const FileDeletes deletes = live.index.For(*data);
    std::string text =
        std::format("{} {} {}", data->file.path, data->file.first_row_id.value_or(-1), IdentityOf(deletes.positions));
    for (const auto& list : deletes.keys) text += list->back()->file.path;
    files.insert(std::move(text));
  }
  return files;
}

// One evaluation of the change, on one snapshot.
class Round {
 public:
  explicit Round(Store store)
      : store_(std::move(store)),
        context_(store_.context()),
        bindable_(UnionOf(store_.metadata().schema().fields, HiddenColumns(store_.metadata()))),
        new_files_(context_) {}

  /// Empty if other commits have changed rows that may match.
  Result<std::optional<ChangeResult>> Run(const Expression& filter, std::span<const Assignment> assignments) {
    LIMNO_TRY(store_.CheckWritable());
    LIMNO_TRY(CheckBranch(store_, store_.branch()));
    const TableSchema& schema = store_.metadata().schema();
    values_ = LIMNO_TRY(BindAssignments(schema.fields, schema.identifier_ids, assignments));
    predicate_ = LIMNO_TRY(Bind(filter, bindable_));
    LIMNO_TRY(FindMatches());
    if (rows_ == 0) return ChangeResult{};
    const Settings& settings = store_.settings();
    marking_ = store_.metadata().format_version > 1 &&
               (values_.empty() ? settings.delete_by_marking : settings.update_by_marking);
    LIMNO_TRY(WriteRows());
    bool stale = false;
    Marker marker(new_files_);
    const auto build = [&](SnapshotBuilder& builder) -> Status {
      FileFilter now(builder.store(), predicate_, bindable_);
      stale = FootprintOf(LIMNO_TRY(LiveFiles::Load(builder.store(), builder.head(), now))) != footprint_ ||
              builder.store().metadata().format_version != store_.metadata().format_version;
      return stale ? Status{} : AddSnapshot(builder, marker);
    };
    const std::optional<int64_t> id = LIMNO_TRY(CommitSnapshots(store_, store_.branch(), build, new_files_));
    return stale ? std::nullopt : std::optional(ChangeResult{id, rows_});
  }

 private:
  struct Hit : Matches {
    Entry data;
  };

  Status FindMatches() {
    FileFilter filter(store_, predicate_, bindable_);
    const LiveFiles live = LIMNO_TRY(LiveFiles::Load(store_, store_.Head(), filter));
    footprint_ = FootprintOf(live);
    may_repartition_ = MayRepartition(store_, live);
    std::optional maker = LIMNO_TRY(SegmentMaker::For(store_));
    for (const Entry& data : live.data) {
      Hit& hit = hits_.emplace_back(Matches{LIMNO_TRY(maker->Make(*data, live.index.For(*data)))}, data);
      hit.segment.passes_filter = LIMNO_TRY(filter.MatchFile(data->file)) == Match::kAll;
    }
    maker.reset();  // So that a table of keys is freed with the last segment that needs it.
    LIMNO_TRY(ParallelFor(context_, hits_.size(), [&](size_t i) -> Status {
      Matches& matches = hits_[i];
      matches = LIMNO_TRY(
          Matches::Find(std::move(matches.segment), predicate_, bindable_, store_.settings().data_options, context_));
      return {};
    }));
    std::erase_if(hits_, [](const Hit& hit) { return hit.rows == 0; });
    for (const Hit& hit : hits_) rows_ += hit.rows;
    return {};
  }

  // Whether the file's rows keep their earlier partitioning, where a running writer's equality deletes still reach
  // them.
  bool StaysInPlace(const ContentFile& file) const {
    const TableMetadata& metadata = store_.metadata();
    const auto is_assigned = [&](const PartitionField& field) {
      const std::vector<const Field*> source = AncestryOf(metadata.schema().fields, field.source_id);
      return !source.empty() && values_.contains(source.back()->id);
    };
    return !may_repartition_ && file.spec_id != metadata.spec_id &&
           std::ranges::none_of(metadata.FindSpec(file.spec_id)->fields, is_assigned);
  }

  Status WriteRows() {
    std::map<std::string, std::vector<const Hit*>> groups;
    for (const Hit& hit : hits_) groups[StaysInPlace(hit.data->file) ? GroupIdOf(hit.data->file) : ""].push_back(&hit);
    for (const auto& [id, hits] : groups) {
      const ContentFile& file = hits[0]->data->file;
      LIMNO_TRY(WriteRows(hits, id.empty() ? std::nullopt : std::optional(Place{file.spec_id, file.partition})));
    }
    return {};
  }

  // Writes the updated rows and, unless rows are marked, the others of their files.
  Status WriteRows(std::span<const Hit* const> hits, std::optional<Place> place) {
    const TableMetadata& metadata = store_.metadata();
    ReadPlan plan{.fields = metadata.schema().fields,
                  .file_options = store_.settings().data_options,
                  .ordered = true,
                  .sharers = 2};
    if (metadata.format_version >= 3) plan.fields.append_range(LineageFields());
    for (const Hit* hit : hits) {
      if (hit->positions && !marking_) plan.Add(hit->Others());
      if (values_.empty()) continue;
      Segment updated = hit->Updated(values_);
      // A null inherits the sequence number of this commit.
      updated.constants[kLastSequenceId] = {};
      updated.counters.erase(kLastSequenceId);
      plan.Add(std::move(updated));
    }
    const auto writer = LIMNO_TRY(DataWriter::Open(store_,
                                                   {.fields = plan.fields,
                                                    .from_table = values_.empty(),
                                                    .place = std::move(place),
                                                    .target_bytes = store_.settings().target_file_bytes},
                                                   new_files_));
    const std::unique_ptr<JobStream> stream = Read(std::move(plan), context_);
    while (std::optional<Batch> batch = LIMNO_TRY(stream->Next())) LIMNO_TRY(writer->Write(*std::move(batch)));
    for (const DataWriter::Written& written : LIMNO_TRY(writer->Finish())) added_.append_range(written.data);
    return {};
  }

  Status AddSnapshot(SnapshotBuilder& builder, Marker& marker) const {
    std::set<std::string_view> leaving;
    std::vector<Marks> marks;
    for (const Hit& hit : hits_) {
      if (marking_ && hit.positions) {
        marks.push_back({hit.data, hit.positions});
      } else {
        leaving.insert(hit.data->file.path);
      }
    }
    Edit edit{.added = added_};
    for (const Entry& data : LIMNO_TRY(builder.Live())->data) {
      if (leaving.contains(data->file.path)) edit.removed.push_back(data);
    }
    LIMNO_TRY(marker.Mark(builder, marks, edit));
    return builder.Add(std::move(edit));
  }

  Store store_;
  const Context& context_;
  Schema bindable_;
  NewFiles new_files_;
  NewValues values_;
  Predicate predicate_;
  bool marking_ = false;
  bool may_repartition_ = false;
  std::set<std::string> footprint_;
  std::vector<Hit> hits_;
  int64_t rows_ = 0;
  Entries added_;
};

}  // namespace

Result<ChangeResult> ChangeRows(const TableAddress& address, const Expression& filter,
                                std::span<const Assignment> assignments) {
  return RepeatUntilFresh([&]() -> Result<std::optional<ChangeResult>> {
    return Round(LIMNO_TRY(Store::Open(address))).Run(filter, assignments);
  });
}

}  // namespace limno::iceberg

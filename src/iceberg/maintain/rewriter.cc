#include "iceberg/maintain/rewriter.h"

#include <ranges>

#include "iceberg/maintain/rewrite.h"
#include "iceberg/maintain/survey.h"
#include "iceberg/read/changes.h"

namespace limno::iceberg {
namespace {

using ByPath = std::unordered_map<std::string_view, Entry>;

ByPath IndexByPath(const LiveFiles& live) {
  ByPath by_path;
  for (const Entry& data : live.data) by_path.emplace(data->file.path, data);
  return by_path;
}

// Java lets a file be appended twice. Its rows then count twice, and a path no longer names one entry.
Status CheckDistinct(const LiveFiles& live, const ByPath& by_path) {
  for (const Entry& data : live.data) {
    if (by_path.at(data->file.path) != data)
      return Corrupt("the table lists {} twice, so it is not optimized", data->file.path);
  }
  return {};
}

Properties OptimizingSummary() { return {{std::string(kProducerKey), std::string(kOptimizer)}}; }

// The rows of the outputs whose origins are among `deleted`, which is by the number of the input.
Result<std::vector<Marks>> MapToOutputs(const Rewritten& rewritten, const std::map<int64_t, DeletionVector>& deleted,
                                        const Context& context) {
  std::vector<Marks> marks;
  for (const auto& [files, deletes, trace] : rewritten.outputs) {
    DeletionVector rows;
    const auto find = [&](const SelectedRows& read, const Batch& batch) -> Status {
      const auto* origins = batch.columns[0]->GetValues<int64_t>(1);
      std::vector<int64_t> hits;
      for (int64_t row = 0; row < batch.rows; ++row) {
        const auto input = deleted.find(origins[row] >> kOriginPositionBits);
        if (input == deleted.end() || !input->second.Contains(origins[row] - (input->first << kOriginPositionBits)))
          continue;
        hits.push_back(read.range.begin + row);
      }
      rows.Add(hits);
      return {};
    };
    const auto source = LIMNO_TRY(OpenSegment::Open(*trace, {}, context));
    for (const RowRange block : LIMNO_TRY(source->Blocks({}, {})))
      LIMNO_TRY(ReadBlock(source, block, *trace->stored, find, context));
    for (int64_t first = 0; const Entry& file : files) {
      std::vector<int64_t> positions = rows.Within({first, first + file->file.rows});
      for (int64_t& position : positions) position -= first;
      first += file->file.rows;
      const auto vector = std::make_shared<DeletionVector>();
      vector->Add(positions);
      if (!positions.empty()) marks.push_back({file, vector});
    }
  }
  return marks;
}

// Fits finished tasks onto the newest snapshot, for each attempt of their commit.
class Landing {
 public:
  Landing(const Store& planned_in, int64_t planned_id, std::vector<const Rewritten*> tasks, NewFiles& new_files)
      : planned_in_(planned_in), planned_id_(planned_id), tasks_(std::move(tasks)), marker_(new_files) {}

  const std::vector<bool>& landed() const { return landed_; }

  Status Build(SnapshotBuilder& builder) {
    landed_.assign(tasks_.size(), false);
    const TableMetadata& metadata = builder.store().metadata();
    if (!std::ranges::contains(metadata.Ancestry(builder.head()), planned_id_, &Snapshot::id) ||
        metadata.format_version != planned_in_.metadata().format_version) {
      return {};
    }
    const LiveFiles& live = *LIMNO_TRY(builder.Live());
    const ByPath by_path = IndexByPath(live);
    LIMNO_TRY(CheckDistinct(live, by_path));
    Edit replace{.operation = "replace", .tidies = true, .summary = OptimizingSummary()};
    std::vector<Marks> carried;
    std::vector<Marks> marks;
    for (size_t i = 0; i < tasks_.size(); ++i) {
      const Rewritten& task = *tasks_[i];
      const auto is_live = [&](const auto& part) { return by_path.contains(part.data->file.path); };
      // The first commit after an upgrade to version 3 gives ids to rows that the task has read without any.
      const auto is_unchanged = [&](const Rewritten::Input& input) {
        return is_live(input) && by_path.at(input.data->file.path)->file.first_row_id == input.data->file.first_row_id;
      };
      if (!std::ranges::all_of(task.inputs, is_unchanged) || (task.moved && !MayRepartition(builder.store(), live)))
        continue;
      landed_[i] = true;
      if (task.full) replace.summary[std::string(kFullKey)] = "true";
      for (const Rewritten::Input& input : task.inputs) replace.removed.push_back(by_path.at(input.data->file.path));
      for (const DataWriter::Written& written : task.outputs) replace.added.append_range(written.data);
      carried.append_range(LIMNO_TRY(CarriedDeletes(builder.store(), live, task)));
      marks.append_range(task.marks | std::views::filter(is_live));
    }
    if (!std::ranges::contains(landed_, true)) return {};
    LIMNO_TRY(marker_.Mark(builder, carried, replace));
    LIMNO_TRY(builder.Add(std::move(replace)));
    // Java's rewrites look for new deletes only in snapshots of this operation, and must fail if they missed these.
    Edit mark{.operation = "delete", .summary = OptimizingSummary()};
    LIMNO_TRY(marker_.Mark(builder, marks, mark));
    return builder.Add(std::move(mark));
  }

 private:
  // Position deletes that have landed on the task's inputs since it read them, moved to its outputs.
  Result<std::vector<Marks>> CarriedDeletes(const Store& store, const LiveFiles& live, const Rewritten& task) {
    std::map<int64_t, Entries> changed;
    std::string identity;
    for (const auto& [number, input] : std::views::enumerate(task.inputs)) {
      Entries now = live.index.For(*input.data).positions;
      const std::string now_identity = IdentityOf(now);
      if (now_identity == input.deletes) continue;
      identity += std::format("{}:{}", number, now_identity);
      changed[number] = std::move(now);
    }
    auto& [known_for, marks] = carried_[&task];
    if (identity == known_for) return marks;
    SegmentMaker maker = LIMNO_TRY(SegmentMaker::For(store));
    std::map<int64_t, DeletionVector> deleted;
    for (const auto& [number, files] : changed)
      deleted[number] = LIMNO_TRY(ReadPositions(maker, *task.inputs[number].data, files, store.context()));
    known_for = identity;
    return marks = LIMNO_TRY(MapToOutputs(task, deleted, store.context()));
  }

  const Store& planned_in_;
  int64_t planned_id_;
  std::vector<const Rewritten*> tasks_;
  Marker marker_;
  std::map<const Rewritten*, std::pair<std::string, std::vector<Marks>>> carried_;
  std::vector<bool> landed_;
};

class PartitionRewriter final : public Rewriter {
 public:
  PartitionRewriter(Store store, const Snapshot* snapshot, LiveFiles live)
      : store_(std::move(store)), snapshot_(snapshot), live_(std::move(live)), by_path_(IndexByPath(live_)) {}

  Result<Survey> Look() override { return SurveyFiles(store_, snapshot_, live_); }
  Status CheckWritable() const override {
    LIMNO_TRY(store_.CheckWritable());
    return CheckDistinct(live_, by_path_);
  }

  Result<std::unique_ptr<RewriteOutput>> Run(const RewriteTask& task, const RewriteSettings& settings,
                                             NewFiles& new_files) const override {
    if (snapshot_ == nullptr || task.snapshot_id != snapshot_->id) return Invalid("a task is for another snapshot");
    return LIMNO_TRY(RunTask(store_, *snapshot_, live_, by_path_, task, settings, new_files));
  }

  Result<LandedRewrites> Commit(std::span<const std::unique_ptr<RewriteOutput>> outputs,
                                NewFiles& new_files) const override {
    std::vector<const Rewritten*> tasks;
    for (const auto& output : outputs) tasks.push_back(&dynamic_cast<const Rewritten&>(*output));
    if (tasks.empty()) return LandedRewrites{};
    for (const Rewritten* task : tasks) {
      if (!MayHaveBeenCleaned(started_millis_, store_.context())) break;
      for (const DataWriter::Written& written : task->outputs) LIMNO_TRY(CheckStillThere(store_, written.data));
    }
    Landing landing(store_, snapshot_->id, std::move(tasks), new_files);
    const auto id =
        LIMNO_TRY(CommitSnapshots(store_, store_.branch(), std::bind_front(&Landing::Build, &landing), new_files));
    return LandedRewrites{id, landing.landed()};
  }

 private:
  Store store_;
  const Snapshot* snapshot_;
  LiveFiles live_;
  ByPath by_path_;
  int64_t started_millis_ = store_.context().clock().NowMillis();
};

}  // namespace

Result<std::unique_ptr<Rewriter>> NewRewriter(const Store& store, std::optional<int64_t> snapshot_id) {
  const Snapshot* snapshot = snapshot_id ? store.metadata().FindSnapshot(*snapshot_id) : store.Head();
  if (snapshot_id && snapshot == nullptr)
    return Fail(ErrorKind::kNotFound, "{} has no snapshot {}", store.root(), *snapshot_id);
  return std::make_unique<PartitionRewriter>(store, snapshot, LIMNO_TRY(LiveFiles::LoadAll(store, snapshot)));
}

Result<std::optional<int64_t>> RewriteManifests(const Store& store) {
  NewFiles none(store.context());
  const auto build = [](SnapshotBuilder& builder) -> Status {
    std::set<std::pair<int32_t, bool>> kinds;
    bool worthwhile = false;
    for (const ManifestFile& manifest : LIMNO_TRY(builder.Manifests())) {
      const bool small = manifest.bytes < builder.store().settings().manifest_bytes / 2;
      worthwhile |= small && !kinds.emplace(manifest.spec_id, manifest.holds_deletes).second;
    }
    return builder.Add({.operation = "replace", .regroups = worthwhile});
  };
  return CommitSnapshots(store, store.branch(), build, none);
}

}  // namespace limno::iceberg

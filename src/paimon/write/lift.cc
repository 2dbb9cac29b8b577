#include "paimon/write/lift.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"
#include "base/try.h"
#include "paimon/write/data_files.h"
#include "table/deletes.h"
#include "table/diff.h"
#include "table/probe.h"
#include "table/reader.h"
#include "table/write_buffer.h"

namespace limno::paimon {
namespace {

// The fields whose equality means that an update changed nothing.
std::optional<Schema> ComparedFields(const TableSchema& schema) {
  if (schema.options.merge_engine == MergeEngine::kFirstRow) return Schema{};
  if (!schema.options.changelog_drops_equal) return std::nullopt;
  const std::vector<std::string> ignored = SplitList(schema.options.changelog_ignored_fields);
  return Schema(std::from_range, schema.fields | std::views::filter([&](const Field& field) {
                                   return !std::ranges::contains(ignored, field.name);
                                 }));
}

constexpr auto kSpecs = std::to_array<OptionSpec<ChangelogOptions>>({
    {"changelog-producer.ignore-update-before", "false", "Leaves -U rows out of a lookup or full-compaction changelog.",
     option::Flag<&ChangelogOptions::drops_update_before>},
    {"changelog-producer.ignore-delete", "false", "The same for -D rows.",
     option::Flag<&ChangelogOptions::drops_delete>},
});

// The last column of `changes` has their kinds.
Result<Batch> WithoutIgnored(const Batch& changes, const ChangelogOptions& options, const Context& context) {
  if (!options.drops_update_before && !options.drops_delete) return changes;
  const auto* kinds = changes.columns.back()->GetValues<RowKind>(1);
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < changes.rows; ++row) {
    const bool ignored = (options.drops_update_before && kinds[row] == RowKind::kUpdateBefore) ||
                         (options.drops_delete && kinds[row] == RowKind::kDelete);
    if (!ignored) kept.push_back(row);
  }
  return Take(changes, kept, context);
}

}  // namespace

std::span<const OptionSpec<ChangelogOptions>> ChangelogSpecs() { return kSpecs; }

bool NewRowsWin(const TableSchema& schema) {
  return schema.options.merge_engine == MergeEngine::kDeduplicate && schema.sequence_fields.empty();
}

Result<ReadPlan> Lift::PlanOf(Schema fields, const Files& whole, const Files& picked, Predicate filter) const {
  ReadPlan plan{.fields = std::move(fields),
                .filter = std::move(filter),
                .filter_fields = schema_.fields,
                .ordered = true,
                .sharers = sharers_};
  SectionBuilder builder(store_, plan);
  builder.lifts = schema_.needs_lookup();
  Files files = whole;
  files.append_range(picked);
  const auto narrow = [&](const ManifestEntry& entry, Segment& segment) {
    if (std::ranges::contains(picked, &entry, &File::get)) segment.picks = {HeldDeletes(found_.at(entry.file.name))};
    if (const auto lost = dropped_.find(entry.file.name); lost != dropped_.end())
      segment.deletes.push_back(HeldDeletes(lost->second));
  };
  for (const Overlap& group : LIMNO_TRY(GroupFiles(schema_, std::move(files))))
    LIMNO_TRY(builder.Add(*compaction_.partition, group, vectors_, narrow));
  return plan;
}

Result<Lift::Positions> Lift::Find(ReadPlan keys, Files files) const {
  // Every key counts, whatever its rows come to.
  keys.retractions = keys.retractions == Retractions::kIgnore ? Retractions::kIgnore : Retractions::kKeep;
  for (Section& section : keys.sections)
    section.rule = MergeRule{.key = schema_.key, .kind = section.rule ? section.rule->kind : std::nullopt};
  ReadPlan targets{.fields = schema_.key};
  SectionBuilder builder(store_, targets);
  std::vector<SortedRun> runs;
  std::map<std::string, std::string> names;
  for (const Overlap& group : LIMNO_TRY(FindOverlaps(std::move(files), schema_.key))) {
    runs.resize(std::max(runs.size(), group.size()));
    for (const auto& [run, entries] : std::views::zip(runs, group)) {
      for (const File& entry : entries) {
        run.push_back(LIMNO_TRY(builder.SegmentOf(*compaction_.partition, *entry, vectors_)));
        names[run.back().path] = entry->file.name;
      }
    }
  }
  Positions found;
  for (auto& [path, positions] : LIMNO_TRY(Probe(ReadLazily(std::move(keys), store_.context()), schema_.key, runs,
                                                 targets.file_options, store_.context()))) {
    found[names.at(path)] = std::make_shared<const DeletionVector>(std::move(positions));
  }
  return found;
}

Result<Lift> Lift::LookUp(const Store& store, const Compaction& compaction, const DeletionVectors& vectors,
                          Files inputs, int sharers) {
  const TableSchema& schema = store.schema();
  Lift lift(store, compaction, vectors, sharers);
  lift.inputs_ = std::move(inputs);
  lift.fresh_.assign_range(lift.inputs_ | std::views::filter([&](const File& entry) {
                             return entry->file.level < compaction.settled_level;
                           }));
  if (lift.fresh_.empty()) return lift;

  const bool wants_staying = schema.options.deletion_vectors || !NewRowsWin(schema);
  const std::vector<KeyedFile> fresh = LIMNO_TRY(WithKeys(lift.fresh_, schema.key));
  const Files settled = LiveWhere(*compaction.partition, compaction.bucket, [&](const DataFile& file) {
    return file.level >= compaction.settled_level &&
           (compaction.writes_changelog || (wants_staying && file.level > compaction.level));
  });
  for (const KeyedFile& file : LIMNO_TRY(WithKeys(settled, schema.key))) {
    if (std::ranges::any_of(fresh, [&](const KeyedFile& other) { return other.Overlaps(file); }))
      lift.hit_.push_back(file.entry);
  }
  if (lift.hit_.empty()) return lift;
  lift.found_ = LIMNO_TRY(lift.Find(LIMNO_TRY(lift.PlanOf(schema.key, lift.fresh_, {})), lift.hit_));
  std::erase_if(lift.hit_, [&](const File& entry) { return !lift.found_.contains(entry->file.name); });
  lift.staying_.assign_range(
      lift.hit_ | std::views::filter([&](const File& entry) { return entry->file.level > compaction.level; }));
  // Scans of a first-row table merge nothing above level 0, so a key's first row must stay its only one.
  if (schema.options.merge_engine == MergeEngine::kFirstRow && !lift.staying_.empty()) {
    lift.dropped_ = LIMNO_TRY(lift.Find(LIMNO_TRY(lift.PlanOf(schema.key, {}, lift.staying_)), lift.fresh_));
    std::erase_if(lift.hit_, [&](const File& entry) { return std::ranges::contains(lift.staying_, entry); });
    lift.staying_.clear();
  }
  return lift;
}

Result<ReadPlan> Lift::Output() const {
  ReadPlan plan =
      LIMNO_TRY(PlanOf(RowFields(schema_, true), inputs_, NewRowsWin(schema_) ? Files{} : staying_, compaction_.kept));
  if (plan.retractions == Retractions::kApply && !compaction_.drops_retractions) plan.retractions = Retractions::kKeep;
  return plan;
}

Result<Files> Lift::WriteChangelog(NewFiles& new_files) const {
  if (!compaction_.writes_changelog || fresh_.empty()) return Files{};
  const Context& context = store_.context();
  Schema fields = schema_.fields;
  fields.push_back(SequenceField());
  const bool replaces = NewRowsWin(schema_) && !schema_.options.ignore_delete && schema_.needs_lookup();
  ReadPlan before = LIMNO_TRY(PlanOf(fields, {}, hit_));
  ReadPlan after = LIMNO_TRY(PlanOf(fields, fresh_, replaces ? Files{} : hit_));
  before.sharers = after.sharers = 2 * sharers_;
  const BatchStream changes = Diff(ReadLazily(std::move(before), context), ReadLazily(std::move(after), context),
                                   {fields, schema_.key, ComparedFields(schema_)}, context);

  const Placement placement{.partition = compaction_.partition,
                            .bucket = compaction_.bucket,
                            .total_buckets = inputs_[0]->total_buckets,
                            .level = compaction_.level,
                            .changelog = true};
  RollingWriter writer(LIMNO_TRY(LayoutOf(store_, placement, BlockBytes(sharers_, context))), new_files, context);
  ChangelogOptions options;
  LIMNO_TRY(ApplyOptions(ChangelogSpecs(), schema_.raw_options, options));
  while (std::optional<Batch> batch = LIMNO_TRY(changes())) {
    batch = LIMNO_TRY(WithoutIgnored(*batch, options, context));
    std::swap(batch->columns[fields.size() - 1], batch->columns[fields.size()]);
    if (batch->rows > 0) LIMNO_TRY(writer.Write(BatchSource(*std::move(batch))));
  }
  LIMNO_TRY(writer.Finish());
  return EntriesOf(store_, placement, writer.files());
}

Marks Lift::Replaced() const {
  Marks marks;
  for (const File& entry : schema_.options.deletion_vectors ? staying_ : Files{})
    marks[entry->file.name].Add(*found_.at(entry->file.name));
  return marks;
}

}  // namespace limno::paimon

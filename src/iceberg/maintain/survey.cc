#include "iceberg/maintain/survey.h"

#include <ranges>

#include "iceberg/metadata/partition.h"
#include "iceberg/read/changes.h"
#include "iceberg/write/snapshot_builder.h"
#include "model/value_text.h"

namespace limno::iceberg {
namespace {

// Whether the interval has passed since the last optimizing of the kind, or else since the oldest kept snapshot.
bool IntervalPassed(const Store& store, const Snapshot* snapshot, int64_t interval, bool full) {
  const std::vector<const Snapshot*> ancestry = store.metadata().Ancestry(snapshot);
  if (interval < 0 || ancestry.empty()) return false;
  const auto last = std::ranges::find_if(ancestry, [&](const Snapshot* earlier) {
    return IsOptimizing(*earlier) && (!full || earlier->summary.contains(std::string(kFullKey)));
  });
  return store.context().clock().NowMillis() - (last == ancestry.end() ? ancestry.back() : *last)->time_millis >
         interval;
}

SizePolicy PolicyOf(const Store& store, const Snapshot* snapshot) {
  const Settings& settings = store.settings();
  const int64_t target = settings.optimize_target_bytes;
  return {.target_bytes = target,
          .fragment_bytes = target / settings.fragment_ratio,
          .least_bytes = static_cast<int64_t>(target * settings.min_target_ratio),
          .minor_file_count = settings.minor_file_count,
          .deleted_ratio = settings.major_deleted_ratio,
          .minor_interval_passed = IntervalPassed(store, snapshot, settings.minor_interval_millis, false),
          .full_interval_passed = IntervalPassed(store, snapshot, settings.full_interval_millis, true),
          .full_rewrites_all = settings.full_rewrites_all};
}

struct Tally {
  FileGroup group;
  /// The lowest sequence number that each list of equality deletes meets here.
  std::map<std::shared_ptr<const Entries>, int64_t> keys;
};

}  // namespace

std::string GroupIdOf(const ContentFile& file) {
  return FormatValue(PartitionKey(file.spec_id, file.partition), {.id = TypeId::kVarBinary});
}

bool MayRepartition(const Store& store, const LiveFiles& live) {
  const auto is_equality = [](const Entry& entry) { return entry->file.content == Content::kEqualityDeletes; };
  return store.metadata().schema().identifier_ids.empty() && std::ranges::none_of(live.deletes, is_equality);
}

Result<Predicate> OptimizingFilter(const Settings& settings, Fields fields) {
  if (settings.optimize_filter.empty()) return Predicate{};
  constexpr std::string_view kOption = "option self-optimizing.filter";
  return Naming(kOption, Bind(LIMNO_TRY(Naming(kOption, ParseFilter(settings.optimize_filter))), fields));
}

Result<Survey> SurveyFiles(const Store& store, const Snapshot* snapshot, const LiveFiles& live) {
  const TableMetadata& metadata = store.metadata();
  const Schema& fields = metadata.schema().fields;
  FileFilter filter(store, LIMNO_TRY(OptimizingFilter(store.settings(), fields)), fields);
  std::map<std::string, Tally> tallies;
  const auto tally_of = [&](const ContentFile& file) -> Result<Tally*> {
    const auto [found, is_new] = tallies.try_emplace(GroupIdOf(file));
    if (is_new) {
      const PartitionSpec& spec = *metadata.FindSpec(file.spec_id);
      found->second.group = {found->first,
                             PartitionPath(spec, LIMNO_TRY(PartitionFields(metadata, spec)), file.partition)};
    }
    return &found->second;
  };
  const bool may_repartition = MayRepartition(store, live);
  for (const Entry& data : live.data) {
    const ContentFile& file = data->file;
    if (LIMNO_TRY(filter.MatchFile(file)) == Match::kNone) continue;
    Tally& tally = *LIMNO_TRY(tally_of(file));
    const FileDeletes deletes = live.index.For(*data);
    FileFacts& facts = tally.group.files.emplace_back(file.path, file.bytes, file.rows);
    for (const Entry& entry : deletes.positions) {
      const bool own = OnlyTarget(entry->file).has_value();
      if (own) facts.deleted_rows += entry->file.rows;
      facts.scattered_deletes |= !own || deletes.positions.size() > 1;
    }
    facts.has_key_deletes = !deletes.keys.empty();
    // Data files come oldest first.
    for (const auto& list : deletes.keys) tally.keys.try_emplace(list, data->sequence.value_or(0));
    const bool unsorted = !metadata.sort_order().fields.empty() && file.sort_order_id != metadata.sort_order_id;
    facts.outdated = unsorted || (may_repartition && file.spec_id != metadata.spec_id);
  }
  for (const Entry& entry : UnneededDeletes(live, {})) ++LIMNO_TRY(tally_of(entry->file))->group.dangling_files;

  Survey survey{.snapshot_id = snapshot == nullptr ? 0 : snapshot->id, .policy = PolicyOf(store, snapshot)};
  for (auto& [group, keys] : tallies | std::views::values) {
    for (const auto& [list, oldest] : keys) {
      for (const Entry& entry : std::ranges::subrange(
               std::ranges::upper_bound(*list, std::optional(oldest), {}, &ManifestEntry::sequence), list->end())) {
        ++group.key_delete_files;
        group.key_delete_rows += entry->file.rows;
      }
    }
    survey.groups.push_back(std::move(group));
  }
  return survey;
}

}  // namespace limno::iceberg

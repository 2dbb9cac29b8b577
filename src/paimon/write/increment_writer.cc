#include "paimon/write/increment_writer.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "merge/fold.h"
#include "paimon/buckets/bucket_function.h"
#include "paimon/buckets/cross_partition.h"
#include "paimon/buckets/postponed.h"
#include "paimon/buckets/stored_rows.h"
#include "paimon/metadata/binary_row.h"
#include "paimon/metadata/paths.h"
#include "table/reader.h"

namespace limno::paimon {

Result<std::unique_ptr<IncrementWriter>> IncrementWriter::New(SnapshotFiles& base, NewFiles& new_files,
                                                              const WriteOptions& options, int64_t sequence_gap) {
  if (options.writer_number < 0 || options.writer_number >= options.writer_count) {
    return Invalid("there is no writer {} among {}; they count from 0", options.writer_number, options.writer_count);
  }
  const TableSchema& schema = base.store().schema();
  const bool postpone = schema.postponed_buckets() && !LIMNO_TRY(BucketOptionsOf(schema)).places_batches;
  return With({.sequence_gap = sequence_gap,
               .changelog = LogsInput(schema) && !options.overwrite && !postpone,
               .postpone = postpone,
               .writer_number = options.writer_number,
               .writer_count = options.writer_count,
               .overwrite = options.overwrite},
              base, new_files);
}

Result<std::unique_ptr<IncrementWriter>> IncrementWriter::With(const Settings& settings, SnapshotFiles& base,
                                                               NewFiles& new_files) {
  std::unique_ptr<IncrementWriter> writer(new IncrementWriter(settings, base, new_files));
  LIMNO_TRY(writer->Start());
  return writer;
}

IncrementWriter::IncrementWriter(const Settings& settings, SnapshotFiles& base, NewFiles& new_files)
    : settings_(settings),
      base_(base),
      new_files_(new_files),
      schema_(base.store().schema()),
      context_(base.store().context()),
      numbers_(schema_, context_),
      placement_{.level = settings.level} {}

IncrementWriter::~IncrementWriter() = default;

Status IncrementWriter::Start() {
  const Store& store = base_.store();
  options_ = LIMNO_TRY(BucketOptionsOf(schema_));
  if (settings_.overwrite && settings_.writer_count > 1 && schema_.options.bucket != -1) {
    routed_by_ = LIMNO_TRY(SnapshotFiles::Load(store));
  }
  if (settings_.postpone) placement_ = PostponedPlacement(schema_, settings_.writer_number);
  if (TracksKeys(schema_)) {
    placer_ = std::make_unique<KeyPlacer>(base_, options_, settings_.writer_number, settings_.writer_count);
  }
  std::optional<MergeRule> rule;
  if (schema_.keyed()) rule = LIMNO_TRY(RuleOf(schema_));
  if (settings_.postpone) later_fold_ = std::exchange(rule, std::nullopt)->fold;
  const int sharers = (placer_ ? 2 : 1) * (settings_.changelog ? 2 : 1);
  data_.emplace(store, std::move(rule), sharers, new_files_);
  if (settings_.changelog) changelog_.emplace(store, std::nullopt, sharers, new_files_);
  return {};
}

Status IncrementWriter::AddTarget(const std::string& row) {
  Target& target = targets_.emplace_back();
  const bool needs_files = schema_.bucketed() && !settings_.postpone;
  if (!needs_files) target.unread = LIMNO_TRY(NewPartition(base_.store(), row));
  target.partition = needs_files ? LIMNO_TRY(base_.Find(row)) : &target.unread;
  const Partition* counted = routed_by_ ? LIMNO_TRY(routed_by_->Find(row)) : target.partition;
  const int32_t count = settings_.buckets.value_or(BucketCountOf(schema_, options_, *counted, settings_.writer_count));
  target.provisional = count == 0 && !settings_.postpone;
  target.bucket_count = settings_.postpone ? kPostponedBucket : count + static_cast<int32_t>(target.provisional);
  if (!HasHashIndex(schema_)) return {};
  target.index = LIMNO_TRY(HashIndex::Load(base_.store(), *target.partition));
  target.filler.emplace(schema_, *target.partition, Shares(schema_, options_, row, settings_.writer_count),
                        settings_.writer_number);
  return {};
}

Result<std::vector<int32_t>> IncrementWriter::BucketsOf(const Batch& rows, std::span<const uint32_t> targets) {
  if (settings_.postpone) return std::vector{kPostponedBucket};
  const std::vector<Column> key = ColumnsOf(rows, schema_.fields, schema_.bucket_key);
  if (HasHashIndex(schema_)) {
    std::vector<int32_t> buckets = LIMNO_TRY(HashRows(schema_.bucket_key, key, rows.rows, context_));
    LIMNO_TRY(ForEachStretch(targets, buckets.size(), [&](uint32_t number, size_t begin, size_t end) {
      Target& target = targets_[number];
      target.index->Assign(std::span(buckets).subspan(begin, end - begin), *target.filler);
      return target.filler->Check();
    }));
    return buckets;
  }
  if (std::ranges::none_of(targets, [&](uint32_t number) { return targets_[number].bucket_count > 1; })) {
    return std::vector<int32_t>{0};
  }
  const std::vector<int64_t> numbers = LIMNO_TRY(BucketNumbers(schema_, key, rows.rows, context_));
  std::vector<int32_t> buckets(rows.rows);
  LIMNO_TRY(ForEachStretch(targets, buckets.size(), [&](uint32_t number, size_t begin, size_t end) {
    const int32_t count = targets_[number].bucket_count;
    for (size_t row = begin; row < end; ++row) buckets[row] = FixedBucket(numbers[row], count);
    return Status{};
  }));
  return buckets;
}

uint32_t IncrementWriter::DestinationOf(Target& target, int32_t bucket) {
  const auto [found, is_new] = target.destinations.try_emplace(bucket);
  if (!is_new) return found->second;
  Placement placement = placement_;
  placement.partition = target.partition;
  placement.bucket = bucket;
  placement.total_buckets = target.bucket_count;
  if (!placement.sequence) placement.sequence = target.partition->NextSequence(bucket) + settings_.sequence_gap;
  found->second = data_->AddDestination(placement);
  placement.changelog = true;
  if (changelog_) changelog_->AddDestination(std::move(placement));
  return found->second;
}

Status IncrementWriter::Route(Batch rows, Column kinds, std::span<const int32_t> buckets, Into into) {
  const std::vector<uint32_t> targets = LIMNO_TRY(numbers_.Of(rows, schema_.fields));
  while (targets_.size() < numbers_.size()) LIMNO_TRY(AddTarget(numbers_.row(targets_.size())));
  std::vector<int32_t> chosen;
  if (buckets.empty()) buckets = chosen = LIMNO_TRY(BucketsOf(rows, targets));
  std::vector<uint32_t> destinations(std::max(targets.size(), buckets.size()));
  const int64_t rows_each = into == Into::kChangelog ? 0 : rows.rows / std::ssize(destinations);
  const size_t step = buckets.size() == 1 ? 0 : 1;
  LIMNO_TRY(ForEachStretch(targets, destinations.size(), [&](uint32_t number, size_t begin, size_t end) {
    Target& target = targets_[number];
    target.rows += rows_each * static_cast<int64_t>(end - begin);
    for (size_t row = begin; row < end; ++row) destinations[row] = DestinationOf(target, buckets[row * step]);
    return Status{};
  }));
  if (changelog_ && into != Into::kData) LIMNO_TRY(changelog_->Write(rows, kinds, destinations));
  return into == Into::kChangelog ? Status{} : data_->Write(std::move(rows), std::move(kinds), destinations);
}

Status IncrementWriter::Write(Batch rows, Column kinds) {
  if (later_fold_ && kinds) {
    Batch whole = rows;
    whole.columns.push_back(kinds);
    LIMNO_TRY(later_fold_->CheckRetractions(RowFields(schema_, false), whole));
  }
  if (placer_) return placer_->Add(std::move(rows), std::move(kinds));
  return Route(std::move(rows), std::move(kinds), {}, Into::kBoth);
}

Status IncrementWriter::Copy(ReadPlan plan, Into into) {
  if (placer_) return Fail(ErrorKind::kConflict, "the buckets of {} became dynamic meanwhile", base_.store().root());
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), context_);
  while (std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    Column kinds = schema_.keyed() ? batch->columns.back() : nullptr;
    batch->columns.resize(schema_.fields.size());
    LIMNO_TRY(Route(*std::move(batch), std::move(kinds), {}, into));
  }
  return {};
}

Result<Increment> IncrementWriter::Reroute(const Increment& increment, Settings settings, SnapshotFiles& base,
                                           NewFiles& new_files) {
  const Store& store = base.store();
  const Partition* partition = LIMNO_TRY(base.Find(increment.partition));
  // Postponed rows have no changelog until they are placed.
  const bool first_placing = std::ranges::contains(increment.files, kPostponedBucket, &ManifestEntry::bucket);
  settings.changelog = !increment.changelog.empty() || (first_placing && LogsInput(store.schema()));
  const auto writer = LIMNO_TRY(With(settings, base, new_files));
  ReadPlan changes = CopyPlan(store.schema());
  LIMNO_TRY(AddAsStored(store, *partition, increment.changelog, changes));
  LIMNO_TRY(writer->Copy(std::move(changes), Into::kChangelog));
  ReadPlan rows = CopyPlan(store.schema());
  LIMNO_TRY(AddMerged(store, *partition, increment.files, {}, rows));
  LIMNO_TRY(writer->Copy(std::move(rows), first_placing ? Into::kBoth : Into::kData));
  std::vector<Increment> written = LIMNO_TRY(writer->Finish());
  return written.empty() ? Increment{increment.partition} : std::move(written[0]);
}

// Most partitions need only the one bucket that their rows went to.
Result<Increment> IncrementWriter::Spread(Increment increment, const Target& target) {
  const auto needed = static_cast<uint32_t>(options_.Estimate(target.rows, TotalBytes(increment.files)));
  const auto buckets = static_cast<int32_t>(std::min<int64_t>(std::bit_ceil(needed), options_.most_estimated_buckets));
  if (buckets == 1) return increment;
  // A message that is serialized could not name these files for its commit to remove.
  NewFiles superseded(context_);
  for (const Files* files : {&increment.files, &increment.changelog}) {
    for (const File& entry : *files) {
      const std::string path = LIMNO_TRY(PathOf(target.partition->directory, *entry));
      superseded.Adopt({path});
      for (const std::string& name : entry->file.extra_files) superseded.Adopt({PathBeside(path, name)});
    }
  }
  return Reroute(increment, {.sequence_gap = settings_.sequence_gap, .buckets = buckets}, base_, new_files_);
}

Result<Increment> IncrementWriter::IncrementOf(Target& target) {
  Increment increment{target.partition->row};
  for (const uint32_t destination : std::map(std::from_range, target.destinations) | std::views::values) {
    increment.files.append_range(LIMNO_TRY(data_->FilesOf(destination)));
    if (changelog_) increment.changelog.append_range(LIMNO_TRY(changelog_->FilesOf(destination)));
  }
  if (target.provisional) return Spread(std::move(increment), target);
  if (!target.index) return increment;
  increment.indexes_seen = target.partition->HashIndexes();
  increment.indexes = LIMNO_TRY(target.index->WriteChanged(new_files_));
  return increment;
}

Result<std::vector<Increment>> IncrementWriter::Finish() {
  if (const std::unique_ptr<KeyPlacer> placer = std::move(placer_)) {
    LIMNO_TRY(placer->Finish([&](Batch rows, Column kinds, std::span<const int32_t> buckets) {
      return Route(std::move(rows), std::move(kinds), buckets, Into::kBoth);
    }));
  }
  if (changelog_) LIMNO_TRY(changelog_->Finish());
  LIMNO_TRY(data_->Finish());
  std::vector<Increment> increments;
  const bool looked = TracksKeys(schema_) && !settings_.overwrite;
  const auto keys_seen = looked ? std::make_shared<const std::string>(SnapshotName(base_.store())) : nullptr;
  for (Target& target : targets_) increments.emplace_back(LIMNO_TRY(IncrementOf(target))).keys_seen = keys_seen;
  return increments;
}

}  // namespace limno::paimon

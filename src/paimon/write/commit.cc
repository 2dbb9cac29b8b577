#include "paimon/write/commit.h"

#include <algorithm>

#include "base/try.h"
#include "paimon/life/upkeep.h"
#include "paimon/wire/wire.h"
#include "paimon/write/apply_rewrite.h"
#include "paimon/write/compaction.h"
#include "paimon/write/old_messages.h"
#include "paimon/write/rebase.h"
#include "paimon/write/replay_check.h"
#include "paimon/write/streaming_writers.h"
#include "paimon/write/writer.h"

namespace limno::paimon {
namespace {

Status CheckSameTable(const Message& message, const Store& store) {
  if (message.schema_fingerprint == 0) return {};
  const auto schema = store.SchemaAt(message.schema_id);
  if (!IsNotFound(schema) && LIMNO_TRY(schema)->fingerprint == message.schema_fingerprint) return {};
  return Fail(ErrorKind::kConflict, "the table at {} was replaced while rows were written; nothing was committed",
              store.root());
}

// These options can change until a table has rows, which a writer that is still at work does not give it.
Status CheckSameLayout(const Message& message, const Store& store) {
  if (message.base_snapshot != 0) return {};
  const auto written = LIMNO_TRY(store.SchemaAt(message.schema_id));
  for (const char* key : {"bucket-key", "bucket-function.type", "merge-engine", "data-file.path-directory",
                          "index-file-in-data-file-dir", "partition.default-name", "partition.legacy-name"}) {
    const auto value_in = [&](const TableSchema& schema) {
      return schema.raw_options.contains(key) ? schema.raw_options.at(key) : std::string();
    };
    if (value_in(*written) == value_in(store.schema())) continue;
    return Fail(ErrorKind::kConflict, "the option {} of {} changed while rows were written; nothing was committed", key,
                store.root());
  }
  return {};
}

// Whether readers see new rows, or their changes, only after a compaction.
bool AwaitsCompaction(const TableSchema& schema) {
  return schema.needs_lookup() ||
         (schema.keyed() && schema.options.changelog_producer == ChangelogProducer::kFullCompaction);
}

// The messages of one commit, on their way into one or two snapshots.
class Committer {
 public:
  Committer(Address address, std::span<const Message* const> messages, const CommitOptions& options,
            NewFiles& new_files)
      : address_(std::move(address)),
        messages_(messages),
        label_{.kind = "APPEND", .stream = options},
        new_files_(new_files),
        replays_(options, messages) {
    for (const Message* message : messages) {
      increments_.append_range(message->increments);
      rewrites_.append_range(message->rewrites);
      label_.foreign |= message->schema_fingerprint == 0;
      overwrite_ = message->overwrite;
      if (overwrite_ || !message->edits.empty()) label_.kind = "OVERWRITE";
    }
  }

  /// `change` decides what to do with each snapshot that the rows may go onto.
  Result<CommitResult> Run(const std::function<Status(SnapshotFiles&)>& change) {
    result_.snapshot_id = LIMNO_TRY(CommitSnapshot(address_, label_, change, new_files_));
    if (!applied_) return result_;
    if (result_.repeated) return FinishRepeated();
    // The rows are in. Whatever becomes of the rest, the caller must not send them again.
    std::ignore = Catching(ErrorKind::kIo, [&] { return Compact(); });
    if (result_.snapshot_id)
      std::ignore = Catching(ErrorKind::kIo, [&] { return AfterCommit(address_, applied_->schema()); });
    return result_;
  }

  Status AddRows(SnapshotFiles& files) {
    const Store& store = files.store();
    applied_.reset();
    for (const Message* message : messages_) LIMNO_TRY(CheckSameTable(*message, store));
    result_.repeated = LIMNO_TRY(replays_.IsRepeat(store, new_files_));
    if (result_.repeated) {
      applied_ = store;
      return {};
    }
    LIMNO_TRY(MeetAlteredOptions(store));
    LIMNO_TRY(CheckCopies(messages_, files));
    LIMNO_TRY(MeetOldFiles(store));
    LIMNO_TRY(CheckNoStreamingWriter(store, Touched(), label_.stream.user));
    if (overwrite_) LIMNO_TRY(ClearOverwritten(files));
    bool replaces = overwrite_;
    for (const Message* message : messages_) {
      replaces |= !message->edits.empty();
      for (const Rewrite& edit : message->edits) {
        if (LIMNO_TRY(Apply(edit, files))) continue;
        return Fail(ErrorKind::kConflict,
                    "another commit has changed files of {} that this one changes; nothing was committed",
                    store.root());
      }
    }
    increments_ = LIMNO_TRY(Apply(std::move(increments_), files, sequence_gap_, new_files_));
    // Writing files again takes time, in which others commit more. Each attempt leaves them more room.
    sequence_gap_ = std::min((sequence_gap_ * 16) + 16, int64_t{1} << 32);
    for (const Increment& increment : increments_) {
      if (!replaces) files.AddChangelog(increment.changelog);
    }
    if (replaces && AwaitsCompaction(store.schema())) LIMNO_TRY(Settle(files));
    applied_ = store;
    return {};
  }

  void Withdraw() { applied_.reset(); }
  /// Those that the rows call for are then made after the commit.
  void DropCompactions() {
    rewrites_.clear();
    planned_ = false;
  }

 private:
  // The first commit may have ended before the compaction that shows its rows.
  CommitResult FinishRepeated() {
    if (!AwaitsCompaction(applied_->schema())) return result_;
    // Under its own identifier, that compaction would make the user's later commits look new.
    label_.stream = {};
    DropCompactions();
    std::ignore = Catching(ErrorKind::kIo, [&] { return Compact(); });
    return result_;
  }

  // What a compaction writes depends on the options, so one that was made under others is made again.
  Status MeetAlteredOptions(const Store& store) {
    for (const Message* message : messages_) {
      if (message->schema_fingerprint == 0 || message->schema_id == store.schema().id) continue;
      LIMNO_TRY(CheckSameLayout(*message, store));
      if (LIMNO_TRY(store.SchemaAt(message->schema_id))->raw_options != store.schema().raw_options) DropCompactions();
    }
    return {};
  }

  Status MeetOldFiles(const Store& store) {
    for (const Message* message : messages_) {
      if (message->copied || !LIMNO_TRY(MayHaveBeenCleaned(*message, store.context()))) continue;
      LIMNO_TRY(CheckStillThere(*message, store));
      DropCompactions();
    }
    return {};
  }

  // An edit that deletes all rows of its files brings no new ones.
  std::vector<Increment> Touched() const {
    std::vector<Increment> touched = increments_;
    for (const Message* message : messages_) {
      for (const Rewrite& edit : message->edits) touched.push_back({edit.partition, edit.before});
    }
    return touched;
  }

  Status ClearOverwritten(SnapshotFiles& files) const {
    const TableSchema& schema = files.store().schema();
    for (const Message* message : messages_) {
      if (!message->overwrite_where && !schema.partition.empty() && schema.options.dynamic_overwrite) continue;
      const Predicate replaced = LIMNO_TRY(BindToPartitions(message->overwrite_where.value_or(Expression()), schema));
      for (const Partition* partition : LIMNO_TRY(files.Select(replaced))) files.Clear(partition->row);
    }
    for (const Increment& increment : increments_) files.Clear(LIMNO_TRY(files.Find(increment.partition))->row);
    return {};
  }

  // Rows that replace others must be visible in the same snapshot, and are no changes to a stream.
  Status Settle(SnapshotFiles& files) {
    for (const Rewrite& rewrite : LIMNO_TRY(CompactWritten(files, BucketsOf(increments_), true, new_files_))) {
      if (!LIMNO_TRY(Apply(rewrite, files))) return Corrupt("the files of {} overlap within a level", address_.root);
    }
    rewrites_.clear();
    return {};
  }

  Result<bool> Land(std::span<const Rewrite> rewrites) {
    if (rewrites.empty()) return true;
    CommitLabel label = label_;
    label.kind = "COMPACT";
    const auto [id, landed] = LIMNO_TRY(CommitRewrites(address_, rewrites, label, new_files_));
    if (id) result_.snapshot_id = id;
    return !std::ranges::contains(landed, false);
  }

  Status Compact() {
    constexpr int kRounds = 10;
    const TableSchema& schema = applied_->schema();
    // One writer's compaction may have been left out, or have missed the files of another.
    const bool complete = LIMNO_TRY(Land(rewrites_)) && planned_ &&
                          (!AwaitsCompaction(schema) || (messages_.size() == 1 && !rewrites_.empty()));
    if (complete || label_.foreign || !schema.keyed() || schema.options.write_only ||
        (planned_ && !AwaitsCompaction(schema)))
      return {};
    for (int round = 0; round < (AwaitsCompaction(schema) ? kRounds : 1); ++round) {
      SnapshotFiles files = LIMNO_TRY(SnapshotFiles::Load(LIMNO_TRY(Store::Open(address_))));
      const Result<std::vector<Rewrite>> rewrites = CompactWritten(files, BucketsOf(increments_), false, new_files_);
      if (!IsNotFound(rewrites) && LIMNO_TRY(Land(LIMNO_TRY(rewrites)))) break;
    }
    return {};
  }

  Address address_;
  std::span<const Message* const> messages_;
  CommitLabel label_;
  NewFiles& new_files_;
  ReplayCheck replays_;
  bool overwrite_ = false;
  /// Whether the messages have the compactions that their rows call for.
  bool planned_ = true;
  std::vector<Increment> increments_;
  std::vector<Rewrite> rewrites_;
  int64_t sequence_gap_ = 0;
  /// What the last attempt added the rows to.
  std::optional<Store> applied_;
  CommitResult result_;
};

}  // namespace

Result<CommitResult> Commit(const Address& address, const CommitMessages& messages, const CommitOptions& options) {
  if (!options.user.empty() && (options.identifier < 0 || options.identifier == INT64_MAX))
    return Invalid("the commit identifier {} is out of range", options.identifier);
  NewFiles new_files(address.context);
  const std::vector<const Message*> ours = LIMNO_TRY(ClaimMessages<Message>(address.root, messages, new_files));
  const std::string branch = ours.empty() ? address.branch : ours[0]->branch;
  if (std::ranges::any_of(ours, [&](const Message* message) { return message->branch != branch; }))
    return Invalid("one commit cannot go to several branches");
  Committer committer(LIMNO_TRY(address.OnBranch(branch)), ours, options, new_files);
  return committer.Run([&](SnapshotFiles& files) { return committer.AddRows(files); });
}

Result<std::optional<CommitResult>> CommitChange(const Address& address, const Message& message,
                                                 const std::function<Result<bool>(SnapshotFiles&)>& is_stale,
                                                 NewFiles& new_files) {
  const std::array messages{&message};
  Committer committer(address, messages, {}, new_files);
  committer.DropCompactions();
  bool stale = false;
  const CommitResult result = LIMNO_TRY(committer.Run([&](SnapshotFiles& files) -> Status {
    committer.Withdraw();
    stale = LIMNO_TRY(is_stale(files));
    return stale ? Status{} : committer.AddRows(files);
  }));
  return stale ? std::nullopt : std::optional(result);
}

Result<LandedRewrites> CommitRewrites(const Address& address, std::span<const Rewrite> rewrites,
                                      const CommitLabel& label, NewFiles& new_files) {
  LandedRewrites committed;
  const auto change = [&](SnapshotFiles& files) -> Status {
    committed.landed.clear();
    for (const Rewrite& rewrite : rewrites) committed.landed.push_back(LIMNO_TRY(Apply(rewrite, files)));
    return {};
  };
  committed.snapshot_id = LIMNO_TRY(CommitSnapshot(address, label, change, new_files));
  return committed;
}

}  // namespace limno::paimon

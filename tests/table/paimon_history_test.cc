#include <algorithm>
#include <format>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/paimon_files.h"
#include "table/changelog_mirror.h"
#include "table/history.h"

namespace limno {
namespace {

/// What histories reached of what they are meant to test.
struct Reach {
  int64_t longest_file = 0;
  std::set<std::string> features;
};

class PaimonHistory final : public History {
 public:
  PaimonHistory(const Scale& scale, int seed, Reach& reach) : History(scale, seed), reach_(reach) {
    for (const auto& [key, value] : table_.definition.options) reach_.features.insert(std::format("{}={}", key, value));
    if (table_.crosses_partitions) reach_.features.insert("cross-partition upsert");
    // Rows that move between partitions are logged as deletes that the model has no rule for.
    const bool replayable = !table_.crosses_partitions || !table_.Has("changelog-producer", "input");
    if (table_.definition.options.contains("changelog-producer") && replayable && !dice_.OneIn(4))
      mirror_.emplace(table_);
  }

 private:
  bool TakeOwnStep(int step) override {
    const int choice = dice_.Below(32);
    if (choice < 5) {
      Optimize(dice_.OneIn(3), dice_.OneIn(2) ? std::optional(step) : std::nullopt);
      return true;
    }
    if (choice < 8) return TryChangingRows();
    if (choice == 8) return TryReplacingAll();
    if (choice < 12 && !snapshot_ids_.empty()) ManageHistory(step);
    if (choice == 12) Alter(step);
    if (choice > 26 && table_.keyed()) CheckLookup();
    if (choice > 22 && mirror_) CheckChangelog(!table_.Has("changelog-producer", "full-compaction"));
    return false;
  }

  // A stream does not see an overwrite.
  bool MayOverwrite() const override { return !mirror_ && !table_.crosses_partitions; }

  std::vector<int> OrderOfSplits() const override {
    if (table_.keyed()) return table_.key;
    // Steps give the order of an append table's rows only while they commit in turn.
    return overlapping_ || reordered_ ? std::vector<int>() : std::vector{table_.step, table_.position};
  }

  std::optional<CommitResult> Commit(const CommitMessages& messages) override {
    const CommitOptions options =
        streams_ ? CommitOptions{.user = "job", .identifier = ++checkpoint_} : CommitOptions();
    const std::string saved = streams_ ? Must(Handle().SerializeMessages(messages)) : "";
    const auto restored = [&] { return Must(Handle().ParseMessages(saved)); };
    const Result<CommitResult> result = Handle().Commit(messages, options);
    // These writers chose buckets for a table that has changed since.
    const bool may_conflict = overlapping_ && (table_.crosses_partitions || table_.Has("bucket", "-2"));
    if (may_conflict && !result.ok() && result.error().kind == ErrorKind::kConflict) return std::nullopt;
    if (Must(result).snapshot_id && streams_ && dice_.OneIn(3)) {
      Note("replay");
      const CommitResult again = Must(Handle().Commit(restored(), options));
      Require(again.repeated, "a replayed commit was not recognised");
      // It may have compacted.
      if (again.snapshot_id) return again;
    }
    return *result;
  }

  void Finish() override {
    const PaimonFiles files(store_, kLocation);
    if (!snapshots_.empty()) {
      for (const PaimonFiles::DataFile& file : files.DataFiles())
        reach_.longest_file = std::max(reach_.longest_file, file.rows);
    }
    Optimize(true, std::nullopt);
    if (mirror_) CheckChangelog(true);
    if (!rolled_back_) Require(files.Strays().empty(), "left " + testing::PrintToString(files.Strays()));
    store_clock_->now += 2 * CleanOptions().older_than_millis;
    Must(Handle().Clean());
    Require(files.Missing().empty(), "lost " + testing::PrintToString(files.Missing()));
    Require(files.Strays().empty(), "cleaning left " + testing::PrintToString(files.Strays()));
    for (const auto& [name, rows] : tags_) CheckScan({.tag = name}, NaiveFilter(), all_columns_, *rows);
    for (const auto& [name, rows] : branches_) CheckScan({.branch = name}, NaiveFilter(), all_columns_, *rows);
  }

  void Note(const std::string& feature) {
    Log(feature);
    reach_.features.insert(feature);
  }

  void Optimize(bool full, std::optional<int> rival_step) {
    OptimizeOptions options{.full = full};
    if (!table_.keyed() && table_.Has("bucket", "-1") && dice_.OneIn(4)) {
      Note("cluster");
      options.cluster_by = {table_.Name(table_.position), table_.Name(table_.few)};
      reordered_ = true;
    }
    Log(full ? "optimize full" : "optimize");
    bool disturbed = false;
    const auto meanwhile = [&] {
      if (!rival_step) return;
      Remember(std::nullopt);
      Note("a commit while optimizing");
      disturbed = true;
      if (dice_.OneIn(2) && TryChangingRows()) return;
      BeginWrite(*rival_step);
      EndWrite(unfinished_.size() - 1);
    };
    const std::optional<int64_t> id = Must(OptimizeWhile(options, meanwhile)).snapshot_id;
    Remember(disturbed ? std::nullopt : id);
    if (full && !disturbed) {
      const TableInfo info = Must(Handle().Info());
      Require(info.sorted_runs <= 1, "several runs are left");
      Require(info.snapshot.value_or(SnapshotInfo()).stored_rows == std::ssize(*live_), "dead rows are left");
    }
  }

  bool TryChangingRows() {
    if (streams_ || !table_.KeepsNewest() || table_.Has("ignore-delete", "true")) return false;
    Note("change rows");
    reordered_ = true;
    // Until compaction drops a delete, it hides rows with an older sequence field.
    ChangeRows(table_.sequence.empty() && dice_.OneIn(2));
    return true;
  }

  bool TryReplacingAll() {
    if (streams_ || mirror_ || !unfinished_.empty()) return false;
    if (table_.Has("bucket", "1") || table_.Has("bucket", "3")) {
      Note("rescale");
      reordered_ = true;
      Remember(Must(Handle().Rescale(scale_.one_bucket ? 1 : dice_.Pick({1, 2, 5}))).snapshot_id);
    } else {
      Note("truncate");
      SetRows(std::make_shared<const Rows>());
      Remember(Must(Handle().Truncate()).snapshot_id);
    }
    return true;
  }

  void SetRows(std::shared_ptr<const Rows> rows) {
    live_ = std::move(rows);
    model_.Reset(*live_);
  }

  void ManageHistory(int step) {
    const int64_t id = dice_.Pick(snapshot_ids_);
    const std::string name = "at" + std::to_string(step);
    const int choice = dice_.Below(8);
    Log("snapshot " + std::to_string(id) + " is picked");
    if (choice < 3) {
      Note(choice == 0 ? "branch" : "tag");
      Must(Handle().CreateRef({name, choice == 0 ? Ref::Kind::kBranch : Ref::Kind::kTag, id}));
      (choice == 0 ? branches_ : tags_)[name] = snapshots_.at(id);
      newest_named_ = std::max(newest_named_, id);
    } else if (choice == 3 && !tags_.empty()) {
      Note("drop tag");
      Must(Handle().DropRef(tags_.extract(tags_.begin()).key(), Ref::Kind::kTag));
    } else if (choice < 6 && !mirror_ && !streams_ && unfinished_.empty() && id >= newest_named_) {
      Note("roll back");
      Must(Handle().Rollback(id));
      SetRows(snapshots_.at(id));
      snapshots_.erase(snapshots_.upper_bound(id), snapshots_.end());
      std::erase_if(snapshot_ids_, [&](int64_t each) { return each > id; });
      rolled_back_ = true;
    } else if (unfinished_.empty()) {
      Note("expire");
      // The consumer must exist by now.
      if (mirror_) CheckChangelog(false);
      const CleanResult result = Must(Handle().Expire({.keep_last = dice_.Between(1, 3), .older_than_millis = 0}));
      for (const int64_t gone : result.snapshot_ids) std::erase(snapshot_ids_, gone);
    }
  }

  // A column that no read names comes and goes, so that files have many schemas.
  void Alter(int step) {
    Note("alter");
    std::vector<TableChange> changes;
    if (!extra_column_.empty()) changes.emplace_back(DropColumn{extra_column_});
    extra_column_ = "extra" + std::to_string(step);
    changes.emplace_back(AddColumn{.field = {.name = extra_column_, .type = Must(ParseType("INT"))}});
    Must(Handle().Alter(changes));
  }

  void CheckLookup() {
    Note("lookup");
    std::vector<int> key = table_.key;
    if (!table_.crosses_partitions) key.append_range(table_.partition);
    std::set<Row> wanted;
    Rows keys;
    for (const Change& change : rows_.Next(0, false)) {
      if (wanted.insert(change.row.Only(key)).second) keys.push_back(change.row);
    }
    Rows expected = *live_;
    std::erase_if(expected, [&](const Row& row) { return !wanted.contains(row.Only(key)); });
    RequireSame(LookUpRows(Handle(), table_, keys), expected);
  }

  void CheckChangelog(bool complete) {
    Note("follow");
    mirror_->CatchUp(Handle());
    if (complete) RequireSame(mirror_->LiveRows(), *live_);
  }

  Reach& reach_;
  std::optional<ChangelogMirror> mirror_;
  bool streams_ = dice_.OneIn(6);
  int64_t checkpoint_ = 0;
  bool reordered_ = false;
  bool rolled_back_ = false;
  std::map<std::string, std::shared_ptr<const Rows>> tags_;
  std::map<std::string, std::shared_ptr<const Rows>> branches_;
  int64_t newest_named_ = 0;
  std::string extra_column_;
};

// Empty unless the usual seeds ran.
std::optional<Reach> RunPaimon(const Scale& scale, int count) {
  Reach reach;
  const auto make = [&](int seed) { return std::make_unique<PaimonHistory>(scale, seed, reach); };
  return RunHistories(count, make) ? std::optional(reach) : std::nullopt;
}

TEST(RandomPaimonHistory, FewKeysAndManyCommits) {
  const std::optional<Reach> reach =
      RunPaimon({.keys = 24, .most_rows_per_write = 16, .steps = 30, .small_bytes = 512}, 80);
  if (!reach) return;
  EXPECT_THAT(reach->features, testing::IsSupersetOf({"merge-engine=partial-update",
                                                      "merge-engine=aggregation",
                                                      "merge-engine=first-row",
                                                      "deletion-vectors.bitmap64=false",
                                                      "deletion-vectors.bitmap64=true",
                                                      "changelog-producer=input",
                                                      "changelog-producer=lookup",
                                                      "changelog-producer=full-compaction",
                                                      "bucket=-2",
                                                      "bucket-function.type=mod",
                                                      "bucket-function.type=hive",
                                                      "cross-partition upsert",
                                                      "a commit while optimizing",
                                                      "replay",
                                                      "cluster",
                                                      "change rows",
                                                      "rescale",
                                                      "truncate",
                                                      "tag",
                                                      "branch",
                                                      "drop tag",
                                                      "roll back",
                                                      "expire",
                                                      "alter",
                                                      "lookup",
                                                      "follow"}));
}

TEST(RandomPaimonHistory, ManySmallFiles) {
  RunPaimon({.keys = 1'000, .most_rows_per_write = 600, .steps = 16, .small_bytes = 4 << 10}, 20);
}

TEST(RandomPaimonHistory, ManyMergeWindows) {
  RunPaimon({.keys = 20'000, .most_rows_per_write = 15'000, .steps = 10, .small_bytes = 64 << 10}, 10);
}

TEST(RandomPaimonHistory, ManyPages) {
  constexpr int64_t kRowsOfAPage = 32 << 10;
  const Scale scale{
      .keys = 80'000, .most_rows_per_write = 70'000, .steps = 6, .small_bytes = 1 << 20, .one_bucket = true};
  if (const std::optional<Reach> reach = RunPaimon(scale, 8)) {
    EXPECT_GT(reach->longest_file, kRowsOfAPage);
  }
}

}  // namespace
}  // namespace limno

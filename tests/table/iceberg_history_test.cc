#include <algorithm>

#include <gtest/gtest.h>

#include "base/text.h"
#include "support/iceberg_files.h"
#include "support/table_text.h"
#include "table/history.h"

namespace limno {
namespace {

/// How often histories reached what they are meant to test.
struct Reach {
  int commits_past_a_rival = 0;
  int large_files_marked = 0;
};

class IcebergHistory final : public History {
 public:
  IcebergHistory(const Scale& scale, int seed, Reach& reach) : History(scale, seed), reach_(reach) {}

 private:
  bool TakeOwnStep(int step) override {
    const int choice = dice_.Below(20);
    if (choice < 4) {
      Optimize(dice_.OneIn(4), dice_.OneIn(2) ? std::optional(step) : std::nullopt);
    } else if (choice < 8) {
      ChangeRows(dice_.OneIn(2));
    } else if (choice == 8 && std::ranges::none_of(unfinished_, &Write::overwrite)) {
      Repartition();
    } else {
      return false;
    }
    return true;
  }

  // The model knows which rows an overwrite replaces only under the first partitioning.
  bool MayOverwrite() const override { return !repartitioned_; }

  void Finish() override {
    if (small()) CheckChanges();
    MarkAllFiles();
    Optimize(true, std::nullopt);
    CheckFiles();
    if (snapshots_.empty()) return;
    Log("expire");
    Must(Handle().Expire({.keep_last = 1, .older_than_millis = 0}));
    CheckFiles();
  }

  bool small() const { return scale_.keys <= 1000; }

  // A short history seldom has files that count as large when a minor run is due. Here all do.
  void MarkAllFiles() {
    if (!table_.keyed()) return;
    for (int writes = 0; writes < 2; ++writes) {
      BeginWrite(scale_.steps - 1);
      EndWrite(0);
    }
    Log("shrink the target size");
    const std::string target = table_.definition.options.at("self-optimizing.target-size");
    Must(Handle().Alter({SetOption{"self-optimizing.target-size", "8"},
                         SetOption{"self-optimizing.minor.trigger.file-count", "2"},
                         SetOption{"self-optimizing.major.trigger.duplicate-ratio", "1"}}));
    Optimize(false, std::nullopt);
    Must(Handle().Alter({SetOption{"self-optimizing.target-size", target}}));
  }

  void CheckFiles() const {
    const IcebergFiles files(store_, kLocation);
    Require(files.missing.empty(), "lost " + testing::PrintToString(files.missing));
    Require(files.strays.empty(), "left " + testing::PrintToString(files.strays));
  }

  void Repartition() {
    std::vector<std::string> terms;
    for (const int column : table_.partition) {
      if (dice_.OneIn(2)) terms.push_back(table_.Name(column));
    }
    if (dice_.OneIn(2)) {
      const int column = table_.keyed() ? table_.spread : table_.position;
      terms.push_back("bucket(" + std::to_string(dice_.Between(2, 3)) + ", " + table_.Name(column) + ")");
    }
    Log("partition by " + Join(terms));
    Must(Handle().Alter({SetPartitioning{terms}}));
    repartitioned_ = true;
  }

  // Commits something while an optimization is under way. Returns whether every data file stayed.
  bool Interfere(int step) {
    Remember(std::nullopt);
    const std::set<std::string> before = IcebergFiles(store_, kLocation).data;
    Log("meanwhile:");
    if (dice_.OneIn(2)) {
      ChangeRows(dice_.OneIn(2));
    } else {
      BeginWrite(step);
      EndWrite(unfinished_.size() - 1);
    }
    return std::ranges::includes(IcebergFiles(store_, kLocation).data, before);
  }

  void Optimize(bool full, std::optional<int> rival_step) {
    OptimizeOptions options{.full = full, .rewrite_manifests = dice_.OneIn(6), .verify = !dice_.OneIn(4)};
    if (dice_.OneIn(10)) options.cluster_by = {table_.Name(table_.position), table_.Name(table_.few)};
    Log(std::string(full ? "optimize full " : "optimize ") + Join(options.cluster_by));
    std::optional<bool> files_stayed;
    std::function<void()> meanwhile;
    if (rival_step) meanwhile = [&] { files_stayed = Interfere(*rival_step); };
    const Lines lineage = Lineage();
    const int64_t deletes = DeleteSnapshots();
    const OptimizeResult result = Must(OptimizeWhile(options, meanwhile));
    Remember(result.snapshot_id);
    if (files_stayed) {
      Require(!*files_stayed || !result.tasks.empty(), "it gave way to a commit that took none of its files");
      reach_.commits_past_a_rival += *files_stayed;
      return;
    }
    Require(Lineage() == lineage, "rows changed their ids or sequence numbers");
    reach_.large_files_marked += DeleteSnapshots() > deletes;
    if (full) {
      const TableInfo info = Must(Handle().Info());
      Require(info.delete_files == 0, "delete files are left");
      Require(info.snapshot.value_or(SnapshotInfo()).stored_rows == std::ssize(*live_), "dead rows are left");
    }
  }

  // New deletes on files that stay must come in such a snapshot, which makes Java's running rewrites fail.
  int64_t DeleteSnapshots() const {
    return Must(Handle().Count({.filter = Col("operation") == "delete", .metadata_table = "snapshots"}));
  }

  Lines Lineage() const {
    if (!table_.Has("format-version", "3") || !small()) return {};
    const Lines lines =
        Must(ScanLines(Handle(), {.columns = {"_row_id", "_last_updated_sequence_number", table_.Name(table_.step),
                                              table_.Name(table_.position)}}));
    const auto id = [](const std::string& line) { return line.substr(0, line.find(',')); };
    Require(std::ranges::adjacent_find(lines, {}, id) == lines.end(), "two rows have one id");
    return lines;
  }

  // All changes from the first commit on must add up to the table.
  void CheckChanges() {
    Log("changes");
    ScanOptions options{.columns = {"_row_kind"}, .changes = true};
    for (const Field& field : table_.definition.schema) options.columns.push_back(field.name);
    std::map<std::string, int> copies;
    for (const std::string& line : Must(ScanLines(Handle(), options))) {
      copies[line.substr(line.find(' ') + 1)] += line.starts_with("'+I'") ? 1 : -1;
    }
    for (const std::string& line : Must(ScanLines(Handle()))) --copies[line];
    for (const auto& [line, surplus] : copies) Require(surplus == 0, std::to_string(surplus) + " too many of " + line);
  }

  Reach& reach_;
  bool repartitioned_ = false;
};

void RunIceberg(Scale scale, int count) {
  scale.iceberg = true;
  Reach reach;
  if (!RunHistories(count, [&](int seed) { return std::make_unique<IcebergHistory>(scale, seed, reach); })) return;
  EXPECT_GT(reach.commits_past_a_rival, 0);
  EXPECT_GT(reach.large_files_marked, 0);
}

TEST(RandomIcebergHistory, FewKeysAndManyCommits) {
  RunIceberg({.keys = 24, .most_rows_per_write = 16, .steps = 30, .small_bytes = 512}, 30);
}

TEST(RandomIcebergHistory, ManySmallFiles) {
  RunIceberg({.keys = 1'000, .most_rows_per_write = 600, .steps = 20, .small_bytes = 4 << 10}, 20);
}

TEST(RandomIcebergHistory, LongFiles) {
  RunIceberg({.keys = 80'000, .most_rows_per_write = 40'000, .steps = 12, .small_bytes = 256 << 10}, 8);
}

}  // namespace
}  // namespace limno

// Strikes a job at each of its file operations in turn. The table must end wholly old or wholly new, as reported.

#include <gtest/gtest.h>

#include "faults/rig.h"
#include "faults/strike.h"

namespace limno {
namespace {

using Job = std::function<Status(const Table&)>;
/// Runs before any fault is due.
using Preparation = std::function<Job(const Rig&)>;

Job Writing(std::string rows, const WriteOptions& options = {}) {
  return [rows = std::move(rows), options](const Table& table) -> Status {
    LIMNO_TRY(WriteRows(table, rows, options));
    return {};
  };
}

Status OptimizeFully(const Table& table) {
  LIMNO_TRY(table.Optimize({.full = true}));
  return {};
}

Status UpdateSecond(const Table& table) {
  LIMNO_TRY(table.Update(Col("id") == 2, {{"v", Operand(21)}}));
  return {};
}

class EveryOperation : public testing::Test {
 protected:
  void Sweep(const Rig& start, const Job& job, const Lines& new_rows, int threads = 1) {
    SweepPrepared(start, [&](const Rig&) { return job; }, new_rows, threads);
  }

  void SweepPrepared(const Rig& start, const Preparation& prepare, const Lines& new_rows, int threads = 1) {
    const Rig prepared(start.store->Copy());
    prepare(prepared);
    old_rows_ = prepared.Rows();
    old_snapshot_ = prepared.LatestSnapshot();
    new_rows_ = new_rows;
    for (const Fault fault : {Fault::kFails, Fault::kTakesEffectAndFails, Fault::kCrashes,
                              Fault::kTakesEffectAndCrashes, Fault::kIsCancelled}) {
      int target = 0;
      while (!HasFailure() && Try(Rig(start.store->Copy(), threads), prepare, fault, target)) ++target;
      ASSERT_GT(target, 5);
    }
  }

  /// Whether rows show only after a second snapshot.
  bool lifts_ = false;

 private:
  // Returns false if the job ended before the fault was due.
  bool Try(const Rig& rig, const Preparation& prepare, Fault fault, int target) {
    const Job job = prepare(rig);
    const Table table = rig.Ours();
    const Strike strike(rig, fault, target);
    const Status outcome = job(table);
    SCOPED_TRACE("fault " + std::to_string(static_cast<int>(fault)) + " at " +
                 (strike.struck ? strike.struck->Describe() : "no operation") + ": " + ErrorText(outcome));
    const bool changed = rig.LatestSnapshot() != old_snapshot_;
    // Rows that are committed may still wait to be lifted.
    if (!changed || !strike.struck || !lifts_ || rig.Rows() != old_rows_) {
      EXPECT_EQ(rig.Rows(), changed ? new_rows_ : old_rows_);
    }
    EXPECT_EQ(rig.Missing(), std::set<std::string>());
    if (!strike.struck) {
      EXPECT_TRUE(outcome.ok() && changed);
      rig.ExpectTidy();
      return false;
    }
    if (KindOfError(outcome) == ErrorKind::kCommitUnknown) {
      EXPECT_TRUE(strike.AllowsDoubt());
    } else {
      EXPECT_EQ(outcome.ok(), changed);
      if (!outcome.ok()) {
        EXPECT_EQ(outcome.error().kind, fault == Fault::kIsCancelled ? ErrorKind::kCancelled : ErrorKind::kIo);
      }
      if (strike.AllowsCleaning()) {
        EXPECT_EQ(rig.Strays(), std::set<std::string>());
      }
    }
    rig.Write("(99, 99)");
    Lines rows = changed ? new_rows_ : old_rows_;
    rows.emplace_back("99, 99");
    EXPECT_EQ(rig.Rows(), rows);
    return true;
  }

  Lines old_rows_;
  Lines new_rows_;
  int64_t old_snapshot_ = 0;
};

TEST_F(EveryOperation, FirstAppend) { Sweep(Rig("id INT, v INT"), Writing("(1, 10) (2, 20)"), {"1, 10", "2, 20"}); }

TEST_F(EveryOperation, AppendToPartitionsOnThreads) {
  const Rig start("id INT, v INT partition by id with file.format=orc", {"(1, 10)"});
  Sweep(start, Writing("(1, 11) (2, 21) (3, 31)"), {"1, 10", "1, 11", "2, 21", "3, 31"}, 3);
}

TEST_F(EveryOperation, UpsertThatCompactsAndMergesManifests) {
  const Rig start(
      "id INT, v INT primary key id with bucket=1 num-sorted-run.compaction-trigger=3 manifest.merge-min-count=2",
      {"(1, 10) (2, 20)", "(3, 30)"});
  Sweep(start, Writing("(1, 11) -D(2, 20)"), {"1, 11", "3, 30"});
}

TEST_F(EveryOperation, UpsertToDynamicBuckets) {
  const Rig start("id INT, v INT primary key id with dynamic-bucket.target-row-num=2 file.format=avro", {"(1, 10)"});
  Sweep(start, Writing("(1, 11) (2, 21) (3, 31)"), {"1, 11", "2, 21", "3, 31"});
}

TEST_F(EveryOperation, Overwrite) {
  Sweep(Rig("id INT, v INT primary key id", {"(1, 10) (2, 20)"}), Writing("(2, 21)", {.overwrite = true}), {"2, 21"});
}

TEST_F(EveryOperation, CommitOfStaleFiles) {
  const Rig start("id INT, v INT primary key id with dynamic-bucket.target-row-num=1");
  const auto overtake = [](const Rig& rig) -> Job {
    const CommitMessages stale = Must(PrepareRows(rig.Rival(), "(1, 11) (2, 21)"));
    rig.Write("(2, 20) (1, 10)");
    return [stale](const Table& table) -> Status {
      LIMNO_TRY(table.Commit(stale));
      return {};
    };
  };
  SweepPrepared(start, overtake, {"1, 11", "2, 21"});
}

TEST_F(EveryOperation, FullCompaction) {
  const Rig start("id INT, v INT primary key id with bucket=1", {"(1, 10) (2, 20)", "(1, 11) -D(2, 20) (9, 90)"});
  Sweep(start, OptimizeFully, start.Rows());
}

TEST_F(EveryOperation, CompactionOfAppendedFilesOnThreads) {
  const Rig start("id INT, v INT partition by id", {"(1, 10) (2, 20)", "(1, 11) (2, 21)"});
  Sweep(start, OptimizeFully, start.Rows(), 3);
}

TEST_F(EveryOperation, UpsertWithDeletionVectorsAndALookupChangelog) {
  lifts_ = true;
  const Rig start("id INT, v INT primary key id with bucket=1 deletion-vectors.enabled=true changelog-producer=lookup",
                  {"(1, 10) (2, 20) (3, 30)"});
  Sweep(start, Writing("(1, 11) -D(2, 20)"), {"1, 11", "3, 30"});
}

TEST_F(EveryOperation, AggregationWithAnInputChangelogAndAnIndex) {
  const Rig start(
      "id INT, v INT primary key id with bucket=1 merge-engine=aggregation fields.v.aggregate-function=sum "
      "changelog-producer=input file-index.bitmap.columns=v file-index.in-manifest-threshold=1b",
      {"(1, 10)"});
  Sweep(start, Writing("(1, 1) (1, 2)"), {"1, 13"});
}

TEST_F(EveryOperation, FullCompactionWithAChangelog) {
  const Rig start("id INT, v INT primary key id with bucket=1 changelog-producer=full-compaction write-only=true",
                  {"(1, 10) (2, 20)", "(1, 11)"});
  Sweep(start, OptimizeFully, start.Rows());
}

TEST_F(EveryOperation, UpsertAcrossPartitions) {
  Sweep(Rig("id INT, v INT primary key id partition by v", {"(1, 10) (2, 10)"}), Writing("(1, 11)"),
        {"1, 11", "2, 10"});
}

TEST_F(EveryOperation, UpsertToPostponedBuckets) {
  Sweep(Rig("id INT, v INT primary key id with bucket=-2", {"(1, 10)"}), Writing("(1, 11) (2, 21)"),
        {"1, 11", "2, 21"});
}

TEST_F(EveryOperation, Update) {
  for (const std::string table : {"", "with deletion-vectors.enabled=true", "primary key id"}) {
    Sweep(Rig("id INT, v INT " + table, {"(1, 10) (2, 20)"}), UpdateSecond, {"1, 10", "2, 21"});
  }
}

TEST_F(EveryOperation, Truncate) {
  const auto truncate = [](const Table& table) -> Status {
    LIMNO_TRY(table.Truncate());
    return {};
  };
  Sweep(Rig("id INT, v INT primary key id, v partition by v", {"(1, 10) (2, 20)"}), truncate, {});
}

TEST_F(EveryOperation, Rescale) {
  const auto rescale = [](const Table& table) -> Status {
    LIMNO_TRY(table.Rescale(3, Col("v") == 10));
    return {};
  };
  const Rig start("id INT, v INT primary key id, v partition by v with bucket=1", {"(1, 10) (2, 10) (3, 30)"});
  Sweep(start, rescale, start.Rows());
}

TEST_F(EveryOperation, Clustering) {
  const auto cluster = [](const Table& table) -> Status {
    LIMNO_TRY(table.Optimize({.cluster_by = {"id", "v"}}));
    return {};
  };
  const Rig start("id INT, v INT", {"(2, 10) (1, 20)", "(3, 30)"});
  Sweep(start, cluster, start.Rows());
}

TEST_F(EveryOperation, IcebergUpsertThatMergesManifests) {
  const Rig start("id INT, v INT primary key id with format=iceberg commit.manifest.min-count-to-merge=2",
                  {"(1, 10) (2, 20)", "(3, 30)"});
  Sweep(start, Writing("(1, 11) -D(2, 20)"), {"1, 11", "3, 30"});
}

TEST_F(EveryOperation, IcebergOverwriteOnThreads) {
  const Rig start("id INT, v INT partition by id with format=iceberg format-version=1", {"(1, 10) (2, 20)"});
  Sweep(start, Writing("(2, 21) (3, 31)", {.overwrite = true}), {"1, 10", "2, 21", "3, 31"}, 3);
}

TEST_F(EveryOperation, IcebergUpdate) {
  for (const std::string mode : {"copy-on-write", "merge-on-read", "merge-on-read format-version=3"}) {
    Sweep(Rig("id INT, v INT with format=iceberg write.update.mode=" + mode, {"(1, 10) (2, 20)"}), UpdateSecond,
          {"1, 10", "2, 21"});
  }
}

TEST_F(EveryOperation, IcebergFullCompaction) {
  const Rig start("id INT, v INT primary key id with format=iceberg", {"(1, 10) (2, 20)", "(1, 11) -D(2, 20) (9, 90)"});
  Sweep(start, OptimizeFully, start.Rows());
}

class EachFormat : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EachFormat, testing::Values("paimon", "iceberg"), [](const auto& run) { return run.param; });

TEST_P(EachFormat, AFailedScanNeverEndsEarlyWithoutAnError) {
  const Rig start(
      "id INT, v INT primary key id with " + std::string(GetParam() == "paimon" ? "bucket=2" : "format=iceberg"),
      {KeyRange(0, 9, "0"), KeyRange(5, 12, "1")});
  for (int target = 0;; ++target) {
    const Rig rig(start.store, 2);
    const Table table = rig.Ours();
    const Strike strike(rig, Fault::kFails, target);
    const Result<Lines> rows = ScanLines(table);
    if (rows.ok()) {
      EXPECT_EQ(*rows, start.Rows());
    } else {
      EXPECT_TRUE(rows.error().message.contains(DiskError(strike.struck.value()).message)) << rows.error().message;
    }
    if (!strike.struck) break;
  }
}

TEST_P(EachFormat, AFailedCreationLeavesTheWholeTableOrNone) {
  const TableDefinition definition = Must(ParseDefinition("id INT, v INT with format=" + GetParam()));
  for (const Fault fault :
       {Fault::kFails, Fault::kTakesEffectAndFails, Fault::kCrashes, Fault::kTakesEffectAndCrashes}) {
    for (int target = 0;; ++target) {
      const Rig rig(std::make_shared<MemoryFileSystem>());
      const Strike strike(rig, fault, target);
      const Result<Table> created = Table::Create(kLocation, definition, rig.context);
      if (!strike.struck) break;
      SCOPED_TRACE(strike.struck->Describe() + ": " + ErrorText(created));
      const bool exists =
          KindOfError(Table::Create(kLocation, definition, rig.rival_context)) == ErrorKind::kAlreadyExists;
      if (KindOfError(created) != ErrorKind::kCommitUnknown) {
        EXPECT_EQ(created.ok(), exists);
      }
      rig.Write("(1, 10)");
      EXPECT_EQ(rig.Rows(), Lines{"1, 10"});
    }
  }
}

}  // namespace
}  // namespace limno

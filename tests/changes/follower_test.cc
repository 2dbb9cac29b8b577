#include "limno/follower.h"

#include <algorithm>
#include <map>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "support/memory_file_system.h"
#include "support/random_data.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Table NewTable(const std::string& definition) {
  const Context context({.threads = 3, .file_system = std::make_shared<MemoryFileSystem>()});
  return Must(Table::Create("/t", Must(ParseDefinition(definition)), context));
}

// What a job downstream knows of a table `id, v`.
class Mirror {
 public:
  /// With `exact`, each retraction must name the row that it has, and each addition a key that it lacks.
  explicit Mirror(bool exact) : exact_(exact) {}

  void Apply(const Lines& changes) {
    for (const std::string& line : changes) {
      const std::vector<std::string> cells = SplitList(line);
      const bool adds = cells[0].contains('+');
      const std::string row = cells[1] + ", " + cells[2];
      if (exact_) {
        EXPECT_EQ(rows_[cells[1]], adds ? "" : row) << line;
      }
      rows_[cells[1]] = adds ? row : "";
    }
  }

  Lines rows() const {
    Lines lines;
    for (const auto& [key, row] : rows_) {
      if (!row.empty()) lines.push_back(row);
    }
    std::ranges::sort(lines);
    return lines;
  }

 private:
  bool exact_;
  std::map<std::string, std::string> rows_;
};

void ChangeAtRandom(const Table& table, RandomData& random, bool overwrites) {
  if (random.OneIn(6)) {
    Must(table.Optimize({.full = random.OneIn(2)}));
    return;
  }
  const bool overwrite = overwrites && random.OneIn(6);
  std::string rows;
  for (int64_t i = random.Between(1, 6); i > 0; --i) {
    rows += std::format("{}({}, {}) ", !overwrite && random.OneIn(4) ? "-D" : "", random.Between(0, 12),
                        random.Between(0, 3));
  }
  Must(WriteRows(table, rows, {.overwrite = overwrite}));
}

struct Setting {
  std::string options;
  bool exact = false;
  bool overwrites = false;
};

const std::vector<Setting>& Settings() {
  static const std::vector<Setting> kSettings{
      {"bucket=2 streaming-read-overwrite=true", false, true},
      {"dynamic-bucket.target-row-num=4 streaming-read-overwrite=true", false, true},
      {"bucket=2 deletion-vectors.enabled=true streaming-read-overwrite=true", false, true},
      {"bucket=-2"},
      {"bucket=2 changelog-producer=input"},
      {"bucket=2 changelog-producer=lookup", true},
      {"bucket=1 changelog-producer=lookup deletion-vectors.enabled=true merge-engine=aggregation "
       "fields.v.aggregate-function=sum",
       true},
      {"bucket=1 changelog-producer=lookup write-only=true", true},
      {"bucket=2 changelog-producer=full-compaction full-compaction.delta-commits=3", true},
      {"format=iceberg", true, true},
  };
  return kSettings;
}

TEST(Follower, KeepsAMirrorThroughRestarts) {
  for (uint64_t seed = 0; seed < Settings().size(); ++seed) {
    const Setting& setting = Settings()[seed];
    SCOPED_TRACE(setting.options);
    RandomData random(seed);
    const Table table = NewTable("id INT, v INT primary key id with " + setting.options);
    for (int step = 0; step < 4; ++step) ChangeAtRandom(table, random, setting.overwrites);
    FollowOptions options{.columns = {"_row_kind", "id", "v"}};
    std::unique_ptr<Follower> follower = Must(table.Follow(options));
    Mirror mirror(setting.exact);
    for (int step = 0; step < 16; ++step) {
      if (const auto plan = Must(follower->Next())) mirror.Apply(Must(ReadLines(table, *plan)));
      options.checkpoint = follower->checkpoint();
      if (random.OneIn(3)) follower = Must(table.Follow(options));
      for (int64_t i = random.Between(0, 2); i > 0; --i) ChangeAtRandom(table, random, setting.overwrites);
    }
    Must(table.Optimize({.full = true}));
    while (const auto plan = Must(follower->Next())) mirror.Apply(Must(ReadLinesBySplit(table, *plan)));
    EXPECT_FALSE(mirror.rows().empty());
    EXPECT_EQ(mirror.rows(), Must(ScanLines(table)));
  }
}

TEST(Follower, FromTheLatestStartsWhenItIsMade) {
  const Table table = NewTable("v INT");
  Must(WriteRows(table, "(1)"));
  const auto follower = Must(table.Follow({.columns = {"v"}, .existing_rows = false}));
  EXPECT_EQ(follower->checkpoint(), 2);
  Must(WriteRows(table, "(2)"));
  EXPECT_THAT(Must(ReadLines(table, Must(follower->Next()).value())), ElementsAre("2"));
}

TEST(Follower, RefusesCheckpointsThatItHasNotReached) {
  const Table table = NewTable("v INT");
  Must(WriteRows(table, "(1)"));
  const auto follower = Must(table.Follow({.consumer = "job"}));
  EXPECT_THAT(ErrorText(follower->Acknowledge(2)), HasSubstr("has not reached"));
  Must(follower->Next());
  EXPECT_THAT(ErrorText(follower->Acknowledge(3)), HasSubstr("has not reached"));
  EXPECT_THAT(ErrorText(follower->Acknowledge(0)), HasSubstr("not a checkpoint"));
  EXPECT_THAT(Must(ScanLines(table, {.metadata_table = "consumers"})), ElementsAre());
  EXPECT_THAT(ErrorText(Must(table.Follow({.checkpoint = 9}))->Next()), HasSubstr("rolled back"));
}

TEST(Follower, PlansHaveTheColumnsOfTheirTime) {
  const Table table = NewTable("v INT");
  const auto follower = Must(table.Follow({}));
  Must(WriteRows(table, "(1)"));
  EXPECT_THAT(Must(ReadLines(table, Must(follower->Next()).value())), ElementsAre("1, '+I', 1"));
  Must(WriteRows(table, "v, w: (2, oak)", {.merge_schema = true}));
  EXPECT_THAT(Must(ReadLines(table, Must(follower->Next()).value())), ElementsAre("2, 'oak', '+I', 2"));
}

}  // namespace
}  // namespace limno

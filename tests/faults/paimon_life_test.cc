// Altering, refs and expiry of a Paimon table, with a process that dies at each step, and with rivals.
#include <gmock/gmock.h>

#include "faults/rig.h"
#include "io/files.h"

namespace limno {
namespace {

using testing::AnyOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Kind = FileOperation::Kind;

const ExpireOptions kAllButOne{.keep_last = 1, .older_than_millis = 0};

void Before(const Rig& rig, Kind kind, const std::string& part, const std::function<void()>& action) {
  rig.watched->before = Once([=](const FileOperation& op) { return op.kind == kind && op.path.contains(part); },
                             [=](const FileOperation&) {
                               action();
                               return Status();
                             });
}

// Cleaning needs a store whose files have times.
Rig TimedRig(const std::string& definition) {
  const auto store = std::make_shared<MemoryFileSystem>(std::make_shared<FakeClock>());
  Must(Table::Create(kLocation, Must(ParseDefinition(definition)), Context({.file_system = store})));
  return Rig(store);
}

// Snapshots 3 to 5, a tag on the expired 1, and a branch that is two commits ahead.
std::shared_ptr<MemoryFileSystem> LivedTable() {
  const Rig rig = TimedRig("id INT, v STRING  primary key id  with write-only=true changelog.num-retained.min=11");
  rig.Write("(1, a)");
  Must(rig.Rival().CreateRef({"first"}));
  for (const char* rows : {"(2, b)", "(3, c)", "(4, d)", "(5, e)"}) rig.Write(rows, {.overwrite = true});
  Must(rig.Rival().Expire({.keep_last = 3, .older_than_millis = 0}));
  Must(rig.Rival().CreateRef({"side", Ref::Kind::kBranch}));
  for (const char* rows : {"(6, f)", "(7, g)"}) rig.Write(rows, {.branch = "side"});
  return rig.store;
}

struct Operation {
  std::string name;
  std::function<Status(const Table&)> run;
  /// What the main branch may hold after an interruption. The last is what it holds in the end.
  std::vector<Lines> states;
};

const Lines kRows{"5, 'e'"};

std::vector<Operation> Operations() {
  return {
      {"Alter", [](const Table& t) { return t.Alter({DropColumn{"v"}}); }, {kRows, {"5"}}},
      {"Tag", [](const Table& t) { return t.CreateRef({"new", Ref::Kind::kTag, 3}); }, {kRows}},
      {"Branch", [](const Table& t) { return t.CreateRef({"new", Ref::Kind::kBranch, 1}); }, {kRows}},
      {"DropTag", [](const Table& t) { return t.DropRef("first", Ref::Kind::kTag); }, {kRows}},
      {"DropBranch", [](const Table& t) { return t.DropRef("side", Ref::Kind::kBranch); }, {kRows}},
      {"Forward",
       [](const Table& t) { return t.FastForward("side"); },
       {kRows, {"5, 'e'", "6, 'f'"}, {"5, 'e'", "6, 'f'", "7, 'g'"}}},
      {"Rollback", [](const Table& t) { return t.Rollback(1); }, {kRows, {"4, 'd'"}, {"3, 'c'"}, {"1, 'a'"}}},
      {"Expire",
       [](const Table& t) -> Status {
         LIMNO_TRY(t.Expire(kAllButOne));
         return {};
       },
       {kRows}},
  };
}

class Dying : public testing::TestWithParam<Operation> {};

TEST_P(Dying, LeavesATableThatCanBeReadAndMended) {
  const std::shared_ptr<MemoryFileSystem> start = LivedTable();
  for (int steps = 0;; ++steps) {
    SCOPED_TRACE(steps);
    const Rig rig(start->Copy());
    const Table table = rig.Ours();
    int left = steps;
    rig.watched->before = [&](const FileOperation& op) -> Status {
      // Checksum files are never there, so removing one is no step.
      if (op.Changes() && !op.path.ends_with(".crc")) --left;
      return left < 0 ? DiskError(op) : Status{};
    };
    const Status status = GetParam().run(table);
    EXPECT_THAT(rig.files.Missing(), IsEmpty());
    EXPECT_THAT(GetParam().states, testing::Contains(rig.Rows()));
    if (left >= 0) {
      ASSERT_EQ(ErrorText(status), "succeeded");
      EXPECT_EQ(rig.Rows(), GetParam().states.back());
      EXPECT_GT(steps, 0);
      return;
    }
    ASSERT_FALSE(status.ok());
    EXPECT_THAT(KindOfError(GetParam().run(rig.Rival())),
                AnyOf(std::nullopt, ErrorKind::kAlreadyExists, ErrorKind::kNotFound));
    Must(rig.Rival().Clean({.older_than_millis = 0}));
    EXPECT_THAT(rig.files.Missing(), IsEmpty());
    for (const std::string& stray : rig.files.Strays()) EXPECT_THAT(stray, Not(ContainsRegex("/(manifest|bucket-0)/")));
    EXPECT_EQ(rig.Rows(), GetParam().states.back());
  }
}

INSTANTIATE_TEST_SUITE_P(PaimonLife, Dying, testing::ValuesIn(Operations()),
                         [](const auto& named) { return named.param.name; });

TEST(PaimonExpiry, KeepsWhatTagsBranchesAndConsumersNeed) {
  const Rig rig("v INT  with write-only=true");
  for (int i = 1; i <= 20; ++i) {
    rig.Write(std::format("({})", i), {.overwrite = i % 4 == 0});
    if (i == 3) Must(rig.Rival().CreateRef({"three"}));
    if (i == 6) Must(rig.Rival().CreateRef({"six", Ref::Kind::kBranch}));
  }
  Must(rig.Rival().DropRef("base-of-six", Ref::Kind::kTag));
  Must(rig.store->Replace(std::format("{}/consumer/consumer-c", kLocation), R"({"nextSnapshot": 12})"));
  const ExpireOptions options{.keep_last = 2, .older_than_millis = 0};
  std::set<std::string> paths = rig.store->Paths();

  const std::string list = rig.files.SnapshotField(3, "baseManifestList");
  rig.watched->before = [&](const FileOperation& op) { return op.path.ends_with(list) ? DiskError(op) : Status{}; };
  EXPECT_THAT(ErrorText(rig.Ours().Expire(options)), HasSubstr("the disk failed"));
  const CleanResult planned = Must(rig.Rival().Expire({2, 0, true}));
  EXPECT_EQ(rig.store->Paths(), paths);

  const CleanResult done = Must(rig.Rival().Expire(options));
  EXPECT_EQ(std::tie(done.files, done.snapshot_ids), std::tie(planned.files, planned.snapshot_ids));
  EXPECT_EQ(Must(rig.Rival().History()).front().id, 12);
  EXPECT_THAT(Must(ScanLines(rig.Rival(), {.tag = "three"})), ElementsAre("1", "2", "3"));
  EXPECT_THAT(Must(ScanLines(rig.Rival(), {.branch = "six"})), ElementsAre("4", "5", "6"));
  EXPECT_EQ(std::ranges::count_if(done.files, [](const std::string& path) { return path.contains("/data-"); }), 5);
  rig.ExpectTidy();
}

TEST(PaimonExpiry, RemovesNothingIfATagHasLostAManifest) {
  const Rig rig = TimedRig("v INT");
  rig.Write("(1)");
  Must(rig.Rival().CreateRef({"first"}));
  const std::string list = rig.files.SnapshotField(1, "deltaManifestList");
  rig.Write("(2)", {.overwrite = true});
  Must(rig.Rival().Expire(kAllButOne));
  rig.Write("(3)", {.overwrite = true});
  Must(rig.store->Remove(std::format("{}/manifest/{}", kLocation, list)));
  const std::set<std::string> paths = rig.store->Paths();
  EXPECT_THAT(ErrorText(rig.Ours().Clean({.older_than_millis = 0})), HasSubstr(list));
  EXPECT_THAT(ErrorText(rig.Ours().Expire(kAllButOne)), HasSubstr("tag-first"));
  EXPECT_EQ(rig.store->Paths(), paths);
  Must(rig.Ours().DropRef("first", Ref::Kind::kTag));
  EXPECT_THAT(Must(rig.Ours().Expire(kAllButOne)).snapshot_ids, ElementsAre(2));
}

TEST(PaimonExpiry, SparesATagThatIsMadeMeanwhile) {
  const Rig rig("v INT", {"(1)"});
  rig.Write("(2)", {.overwrite = true});
  Before(rig, Kind::kRemove, "snapshot-1", [&] { Must(rig.Rival().CreateRef({"late", Ref::Kind::kTag, 1})); });
  EXPECT_THAT(Must(rig.Ours().Expire(kAllButOne)).snapshot_ids, ElementsAre(1));
  EXPECT_THAT(Must(ScanLines(rig.Rival(), {.tag = "late"})), ElementsAre("1"));
}

TEST(PaimonExpiry, StopsForAConsumerThatStartsMeanwhile) {
  const Rig rig("v INT", {"(1)", "(2)"});
  Before(rig, Kind::kOpen, "manifest-list",
         [&] { Must(rig.store->Replace(std::format("{}/consumer/consumer-c", kLocation), R"({"nextSnapshot": 1})")); });
  EXPECT_EQ(KindOfError(rig.Ours().Expire(kAllButOne)), ErrorKind::kConflict);
  EXPECT_EQ(rig.Kinds(), "APPEND, APPEND");
}

TEST(PaimonExpiry, LeavesASnapshotThatIsRolledBackToMeanwhile) {
  const Rig rig("v INT", {"(1)", "(2)", "(3)"});
  Before(rig, Kind::kRemove, "snapshot-1", [&] { Must(rig.Rival().Rollback(2)); });
  EXPECT_EQ(KindOfError(rig.Ours().Expire(kAllButOne)), ErrorKind::kConflict);
  EXPECT_THAT(rig.Rows(), ElementsAre("1", "2"));
}

TEST(PaimonRefs, ARefOfASnapshotThatExpiresMeanwhileFails) {
  for (const Ref::Kind kind : {Ref::Kind::kTag, Ref::Kind::kBranch}) {
    const Rig rig("v INT", {"(1)"});
    rig.Write("(2)", {.overwrite = true});
    Before(rig, Kind::kCreateIfAbsent, "/tag-", [&] { Must(rig.Rival().Expire(kAllButOne)); });
    EXPECT_EQ(KindOfError(rig.Ours().CreateRef({"late", kind, 1})), ErrorKind::kConflict);
    EXPECT_EQ(Must(rig.Rival().Refs()).size(), 1);
    rig.ExpectTidy();
  }
}

TEST(PaimonRefs, ACommitStopsARollbackOrAMoveForward) {
  const Rig rig("v INT", {"(1)", "(2)"});
  Before(rig, Kind::kRemove, "snapshot-2", [&] { rig.Write("(3)"); });
  EXPECT_EQ(KindOfError(rig.Ours().Rollback(1)), ErrorKind::kConflict);
  EXPECT_EQ(rig.Kinds(), "APPEND, APPEND, APPEND");

  Must(rig.Rival().CreateRef({"side", Ref::Kind::kBranch}));
  rig.Write("(4)", {.branch = "side"});
  rig.BeforeOurSnapshot([&] { rig.Write("(5)"); });
  EXPECT_EQ(KindOfError(rig.Ours().FastForward("side")), ErrorKind::kConflict);
  EXPECT_THAT(rig.Rows(), ElementsAre("1", "2", "3", "5"));
}

TEST(PaimonAlter, BuildsOnARivalsChange) {
  const Rig rig("v INT", {"(1)"});
  const auto add = [](const char* column) { return AddColumn{"", Must(ParseSchema(column))[0]}; };
  Before(rig, Kind::kCreateIfAbsent, "schema-1", [&] { Must(rig.Rival().Alter({add("theirs INT")})); });
  Must(rig.Ours().Alter({add("ours INT")}));
  const Schema fields = Must(rig.Rival().Definition()).schema;
  EXPECT_EQ(std::tie(fields.at(1).name, fields.at(2).name, fields.at(2).id), std::tuple("theirs", "ours", 2));
}

TEST(PaimonAlter, RewritesOrDropsTheOptionsThatNameAColumn) {
  const Rig rig(
      "id INT, s INT, a INT, b INT, `a.b` INT  primary key id  with merge-engine=partial-update "
      "fields.s.sequence-group=a,b fields.a.aggregate-function=sum fields.a.b.stats-mode=none fields.b.stats-mode=full "
      "file-index.bloom-filter.columns=a,b file-index.bloom-filter.a.items=9 file-index.bitmap.columns=b");
  EXPECT_THAT(ErrorText(rig.Ours().Alter({DropColumn{"s"}})), HasSubstr("sequence-group needs it"));
  Must(rig.Ours().Alter({RenameColumn{"s", "t"}, RenameColumn{"a", "x"}, DropColumn{"b"}}));
  EXPECT_EQ(Must(rig.Ours().Definition()).options, (std::map<std::string, std::string>{
                                                       {"merge-engine", "partial-update"},
                                                       {"fields.t.sequence-group", "x"},
                                                       {"fields.x.aggregate-function", "sum"},
                                                       {"fields.a.b.stats-mode", "none"},
                                                       {"file-index.bloom-filter.columns", "x"},
                                                       {"file-index.bloom-filter.x.items", "9"},
                                                   }));
}

TEST(PaimonUpkeep, ACommitReadsNoHistoryWhenNothingIsDue) {
  const auto operations = [](const std::string& options, int snapshots) {
    const Rig rig("v INT  with " + options, Lines(snapshots, "(1)"));
    const CommitMessages messages = Must(PrepareRows(rig.Ours(), "(2)"));
    const Table table = rig.Ours();
    int count = 0;
    rig.watched->before = [&](const FileOperation& op) {
      count += op.kind == Kind::kOpen && op.path.contains("/snapshot-");
      return Status();
    };
    Must(table.Commit(messages));
    return count;
  };
  const int plain = operations("compaction.min.file-num=99", 15);
  EXPECT_LE(operations("compaction.min.file-num=99 snapshot.time-retained=1d tag.default-time-retained=1d", 15),
            plain + 2);
}

}  // namespace
}  // namespace limno

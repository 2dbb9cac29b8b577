#include <algorithm>
#include <filesystem>

#include <gtest/gtest.h>

#include "base/text.h"
#include "cases/script.h"
#include "support/fake_clock.h"
#include "support/paimon_files.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno {
namespace {

const std::map<ErrorKind, std::string> kErrorNames = {
    {ErrorKind::kInvalid, "invalid"},       {ErrorKind::kNotFound, "not found"},
    {ErrorKind::kAlreadyExists, "exists"},  {ErrorKind::kUnsupported, "unsupported"},
    {ErrorKind::kCorrupt, "corrupt"},       {ErrorKind::kIo, "io"},
    {ErrorKind::kOutOfMemory, "memory"},    {ErrorKind::kConflict, "conflict"},
    {ErrorKind::kCommitUnknown, "unknown"}, {ErrorKind::kCancelled, "cancelled"}};

Result<ScanOptions> ParseScan(std::string text) {
  ScanOptions options;
  if (const auto filter = CutClause(text, "where")) options.filter = LIMNO_TRY(ParseFilter(*filter));
  if (const auto limit = CutClause(text, "limit")) options.limit = std::stoll(*limit);
  if (const auto millis = CutClause(text, "as of")) options.as_of_millis = std::stoll(*millis);
  options.tag = CutClause(text, "tag");
  if (const auto id = CutClause(text, "snapshot")) options.snapshot = std::stoll(*id);
  options.columns = SplitList(CutClause(text, "columns").value_or(""));
  options.ordered = CutClause(text, "ordered").has_value();
  EXPECT_EQ(Trim(text), "") << "is not part of a scan";
  return options;
}

// Carries out the commands of one run of a script.
class Session {
 public:
  explicit Session(Options variant) : variant_(std::move(variant)) {}

  std::set<std::string> Files() const { return store_->Paths(); }

  Result<Lines> Run(const Command& command) {
    const auto& [line, name, arguments, expected] = command;
    if (name == "create") {
      LIMNO_TRY(Create(arguments));
    } else if (name == "clock") {
      clock_->now = std::stoll(arguments);
    } else if (name == "set") {
      const Lines option = SplitList(arguments, '=');
      PaimonFiles(store_, location_).SetOption(option.at(0), option.at(1));
    } else {
      return RunOn(LIMNO_TRY(Table::Open(location_, context_)), name, arguments);
    }
    return Lines();
  }

 private:
  Status Create(const std::string& arguments) {
    location_ = "/warehouse/table-" + std::to_string(++tables_);
    TableDefinition definition = LIMNO_TRY(ParseDefinition(arguments));
    definition.options.insert(variant_.begin(), variant_.end());
    definition.format = definition.options.extract("format").mapped();
    LIMNO_TRY(Table::Create(location_, definition, context_));
    return {};
  }

  static Result<Lines> RunOn(const Table& table, const std::string& name, const std::string& arguments) {
    if (name == "write" || name == "overwrite") {
      LIMNO_TRY(WriteRows(table, arguments, {.overwrite = name == "overwrite"}));
      return Lines();
    }
    if (name == "optimize") {
      LIMNO_TRY(table.Optimize({.full = arguments == "full"}));
      return Lines();
    }
    if (name == "info") return Info(table, SplitList(arguments));
    if (name == "history") return History(table);
    const ScanPlan plan = LIMNO_TRY(table.Plan(LIMNO_TRY(ParseScan(arguments))));
    if (name == "files") {
      int64_t files = 0;
      for (const auto& split : plan.splits) files += split->file_count();
      return Lines{std::to_string(files)};
    }
    const Lines rows = LIMNO_TRY(ReadLines(table, plan));
    EXPECT_EQ(LIMNO_TRY(table.Count(plan.options)), std::ssize(rows));
    if (!plan.options.limit) {
      EXPECT_EQ(LIMNO_TRY(ReadLinesBySplit(table, plan)), rows);
    }
    return name == "count" ? Lines{std::to_string(rows.size())} : rows;
  }

  static Result<Lines> Info(const Table& table, Lines names) {
    const TableInfo info = LIMNO_TRY(table.Info());
    const SnapshotInfo snapshot = info.snapshot.value_or(SnapshotInfo());
    const std::map<std::string, int64_t> values = {
        {"snapshot", snapshot.id}, {"stored_rows", snapshot.stored_rows}, {"partitions", info.partitions},
        {"buckets", info.buckets}, {"data_files", info.data_files},       {"sorted_runs", info.sorted_runs},
        {"health", info.health}};
    for (std::string& name : names) name = std::to_string(values.at(name));
    return Lines{Join(names)};
  }

  static Result<Lines> History(const Table& table) {
    Lines lines;
    for (const SnapshotInfo& info : LIMNO_TRY(table.History()))
      lines.push_back(std::to_string(info.id) + " " + info.kind);
    return lines;
  }

  Options variant_;
  std::shared_ptr<MemoryFileSystem> store_ = std::make_shared<MemoryFileSystem>();
  std::shared_ptr<FakeClock> clock_ = std::make_shared<FakeClock>();
  Context context_{{.threads = 2, .file_system = store_, .clock = clock_}};
  std::string location_;
  int tables_ = 0;
};

// Whether `error` is the one that `error KIND: WORDS ... WORDS` asks for.
bool IsExpected(const Error& error, const Lines& expected) {
  const std::string start = "error " + kErrorNames.at(error.kind) + ":";
  if (expected.size() != 1 || !expected[0].starts_with(start)) return false;
  std::string words = expected[0].substr(start.size());
  while (const auto last = CutClause(words, "...")) {
    if (!error.message.contains(Trim(words))) return false;
    words = *last;
  }
  return error.message.contains(Trim(words));
}

class ScriptTest final : public testing::Test {
 public:
  explicit ScriptTest(std::string path) : path_(std::move(path)) {}

  void TestBody() override {
    const Script script = ReadScript(path_);
    ASSERT_FALSE(script.commands.empty() || script.variants.empty());
    for (const Options& variant : script.variants) {
      SCOPED_TRACE(testing::PrintToString(variant));
      Session session(variant);
      for (const Command& command : script.commands) {
        Check(session, command);
        if (HasFailure()) return;
      }
    }
  }

 private:
  void Check(Session& session, const Command& command) const {
    const testing::ScopedTrace trace(path_.c_str(), command.line, command.name + " " + command.arguments);
    const std::set<std::string> files = session.Files();
    const Result<Lines> printed = session.Run(command);
    Lines expected = command.expected;
    if (printed.ok()) {
      if (command.name == "scan" && !command.arguments.starts_with("ordered")) std::ranges::sort(expected);
      EXPECT_EQ(*printed, expected);
    } else {
      EXPECT_TRUE(IsExpected(printed.error(), expected))
          << "error " << kErrorNames.at(printed.error().kind) << ": " << printed.error().message;
      EXPECT_EQ(session.Files(), files);
    }
  }

  std::string path_;
};

[[maybe_unused]] const bool kRegistered = [] {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(LIMNO_TESTS_DIR "/cases")) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".test") continue;
    testing::RegisterTest(path.parent_path().filename().c_str(), path.stem().c_str(), nullptr, nullptr, path.c_str(), 1,
                          [path]() -> testing::Test* { return new ScriptTest(path); });
  }
  return true;
}();

}  // namespace
}  // namespace limno

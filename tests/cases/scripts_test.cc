#include <algorithm>
#include <filesystem>

#include <gtest/gtest.h>

#include "base/text.h"
#include "cases/session.h"

namespace limno {
namespace {

const std::map<ErrorKind, std::string> kErrorNames = {
    {ErrorKind::kInvalid, "invalid"},       {ErrorKind::kNotFound, "not found"},
    {ErrorKind::kAlreadyExists, "exists"},  {ErrorKind::kUnsupported, "unsupported"},
    {ErrorKind::kCorrupt, "corrupt"},       {ErrorKind::kIo, "io"},
    {ErrorKind::kOutOfMemory, "memory"},    {ErrorKind::kConflict, "conflict"},
    {ErrorKind::kCommitUnknown, "unknown"}, {ErrorKind::kCancelled, "cancelled"}};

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
        if (command.AppliesTo(variant.at("format"))) Check(session, command);
        if (HasFailure()) return;
      }
      session.ExpectTidy();
    }
  }

 private:
  void Check(Session& session, const Command& command) const {
    const testing::ScopedTrace trace(path_.c_str(), command.line, command.name + " " + command.arguments);
    const std::set<std::string> files = session.Files();
    Result<Lines> printed = session.Run(command);
    Lines expected = command.expected;
    if (printed.ok()) {
      if (!session.OrderCounts(command)) {
        std::ranges::sort(expected);
        std::ranges::sort(*printed);
      }
      EXPECT_EQ(*printed, expected);
    } else {
      EXPECT_TRUE(IsExpected(printed.error(), expected))
          << "error " << kErrorNames.at(printed.error().kind) << ": " << printed.error().message;
      if (command.name != "commit") {
        EXPECT_EQ(session.Files(), files);
      }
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

#include "paimon/write/old_messages.h"

#include <algorithm>
#include <ranges>

#include "base/try.h"
#include "paimon/life/time_pattern.h"
#include "paimon/metadata/paths.h"

namespace limno::paimon {
namespace {

Result<std::vector<std::string>> PathsOf(const Increment& increment, const Store& store) {
  const std::string directory = LIMNO_TRY(NewPartition(store, increment.partition)).directory;
  std::vector<std::string> paths;
  for (const Files* files : {&increment.files, &increment.changelog}) {
    for (const File& entry : *files) {
      const std::string path = LIMNO_TRY(PathOf(directory, *entry));
      paths.push_back(path);
      for (const std::string& name : entry->file.extra_files) paths.push_back(PathBeside(path, name));
    }
  }
  for (const IndexEntry& index : increment.indexes) paths.push_back(LIMNO_TRY(PathOf(store, directory, index)));
  return paths;
}

}  // namespace

Result<bool> MayHaveBeenCleaned(const Message& message, const Context& context) {
  constexpr int64_t kTrustedMillis = int64_t{24} * 60 * 60 * 1000;
  const int64_t yesterday = LIMNO_TRY(WallClock(context.clock().NowMillis())) - kTrustedMillis;
  return std::ranges::any_of(message.increments | std::views::transform(&Increment::files) | std::views::join,
                             [&](const File& entry) { return entry->file.creation_millis <= yesterday; });
}

Status CheckStillThere(const Message& message, const Store& store) {
  for (const Increment& increment : message.increments) {
    for (const std::string& path : LIMNO_TRY(PathsOf(increment, store))) {
      if (LIMNO_TRY(store.context().file_system().Exists(path))) continue;
      return Fail(ErrorKind::kConflict, "{} was removed before its commit; nothing was committed", path);
    }
  }
  return {};
}

}  // namespace limno::paimon

#include "table/commit_loop.h"

#include <algorithm>
#include <random>

#include "base/try.h"
#include "io/files.h"

namespace limno {
namespace {

constexpr int64_t kRivalPatienceMillis = 5000;
constexpr int kTries = 3;

// Returns once no rival is about to rename. One that takes too long has its file removed, which fails its rename.
Status AwaitRivals(const VersionFile& version, const Context& context) {
  for (int64_t waited = 0, pause = 1;; waited += pause, pause = std::min<int64_t>(pause * 2, 200)) {
    std::vector<DirectoryEntry> rivals = LIMNO_TRY(context.file_system().List(version.directory));
    std::erase_if(rivals, [&](const DirectoryEntry& entry) { return !version.is_rival(entry.name); });
    if (waited >= kRivalPatienceMillis) {
      for (const auto& rival : rivals) LIMNO_TRY(context.file_system().Remove(version.directory + "/" + rival.name));
    }
    if (rivals.empty() || waited >= kRivalPatienceMillis) return {};
    context.clock().SleepMillis(pause);
  }
}

// After an error, repeating it is safe.
Result<Attempt> CreateAndVerify(const VersionFile& version, const Context& context) {
  const std::string path = version.directory + "/" + version.name;
  const bool created = LIMNO_TRY(context.file_system().CreateIfAbsent(path, version.contents));
  // An earlier try may be what is in the way, or a request that the store sent twice.
  if (!created && LIMNO_TRY(ReadFile(context.file_system(), path)) != version.contents) return Attempt::kLostRace;
  LIMNO_TRY(AwaitRivals(version, context));
  if (LIMNO_TRY(ReadFile(context.file_system(), path)) != version.contents) return Attempt::kLostRace;
  if (LIMNO_TRY(version.base_unchanged())) return Attempt::kCommitted;
  return Fail(ErrorKind::kCommitUnknown, "the version that it builds on was expired or rolled back meanwhile");
}

}  // namespace

Result<Attempt> Publish(const VersionFile& version, const Context& context) {
  LIMNO_TRY(AwaitRivals(version, context));
  if (!LIMNO_TRY(version.base_unchanged())) return Attempt::kLostRace;
  LIMNO_TRY(context.CheckCancelled());
  for (int tries = 1;; ++tries) {
    Result<Attempt> outcome = Catching(ErrorKind::kIo, [&] { return CreateAndVerify(version, context); });
    if (outcome.ok()) return outcome;
    if (tries == kTries || outcome.error().kind == ErrorKind::kCommitUnknown) {
      return Fail(ErrorKind::kCommitUnknown, "it is unknown whether {}/{} was committed, so its files were kept: {}",
                  version.directory, version.name, outcome.error().message);
    }
    context.clock().SleepMillis(int64_t{10} << tries);
  }
}

Status RetryRaces(const RetryPolicy& policy, const std::function<Result<Attempt>()>& attempt, const Context& context) {
  int64_t wait = std::max<int64_t>(policy.min_wait_millis, 1);
  for (int64_t retries = 0;; ++retries) {
    LIMNO_TRY(context.CheckCancelled());
    if (LIMNO_TRY(attempt()) == Attempt::kCommitted) return {};
    if (retries >= policy.max_retries) {
      return Fail(ErrorKind::kConflict, "other commits came first {} times in a row; nothing was committed",
                  retries + 1);
    }
    std::random_device seed;
    context.clock().SleepMillis(std::uniform_int_distribution<int64_t>(0, wait)(seed));
    wait = std::max<int64_t>(std::min(wait + (wait / 2) + 1, policy.max_wait_millis), 1);
  }
}

}  // namespace limno

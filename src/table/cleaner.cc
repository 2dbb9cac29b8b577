#include "table/cleaner.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/tasks.h"
#include "base/text.h"
#include "base/try.h"
#include "io/files.h"

namespace limno {
namespace {

// How the names start that Limno's own interrupted writes leave behind.
constexpr std::string_view kStaged = ".staged-";

std::string NameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string DirectoryOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

bool IsBelow(std::string_view path, std::string_view directory) {
  return path.size() > directory.size() && path.starts_with(directory) && path[directory.size()] == '/';
}

// As Hadoop's tools have it, whose unfinished work lies under such names. A partition's column may start so too.
bool IsHidden(const DirectoryEntry& entry) {
  if (entry.is_directory ? entry.name.contains('=') : entry.name.starts_with(kStaged)) return false;
  return entry.name.starts_with('.') || entry.name.starts_with('_');
}

Result<bool> IsTable(const std::string& directory, const Context& context) {
  for (const char* mark : {"/schema/schema-0", "/_delta_log", "/.hoodie"}) {
    if (LIMNO_TRY(context.file_system().Exists(directory + mark))) return true;
  }
  return HasIcebergMetadata(directory, context);
}

// Of a real path. Numbered files go from the highest number down, as the first is what shows a table.
Status RemoveTree(const std::string& directory, std::string_view last, const Context& context) {
  FileSystem& file_system = context.file_system();
  std::vector<DirectoryEntry> entries = LIMNO_TRY(file_system.List(directory));
  std::ranges::sort(entries, std::greater{}, [&](const DirectoryEntry& entry) {
    return std::tuple(entry.name != last, entry.name.size(), std::string_view(entry.name));
  });
  for (const DirectoryEntry& entry : entries) {
    LIMNO_TRY(context.CheckCancelled());
    const std::string path = directory + "/" + entry.name;
    if (!entry.is_directory || LIMNO_TRY(file_system.RealPath(path)) != path) {
      LIMNO_TRY(file_system.Remove(path));
    } else if (!LIMNO_TRY(IsTable(path, context))) {
      LIMNO_TRY(RemoveTree(path, "", context));
    }
  }
  return file_system.RemoveEmptyDirectory(directory);
}

}  // namespace

Result<Cleaner> Cleaner::For(const std::string& root, std::span<const std::string> declared_folders,
                             const Context& context) {
  Cleaner cleaner(context);
  cleaner.root_ = LIMNO_TRY(context.file_system().RealPath(root));
  for (const std::string& folder : declared_folders) {
    cleaner.declared_.push_back(LIMNO_TRY(context.file_system().RealPath(folder)));
  }
  return cleaner;
}

Result<std::string> Cleaner::Canonical(const std::string& path) {
  const std::string directory = DirectoryOf(path);
  auto real = real_directories_.find(directory);
  if (real == real_directories_.end()) {
    real = real_directories_.emplace(directory, LIMNO_TRY(context_.file_system().RealPath(directory))).first;
  }
  return real->second + "/" + NameOf(path);
}

Status Cleaner::Propose(const std::string& path) {
  files_.emplace(LIMNO_TRY(Canonical(path)), true);
  return {};
}

Status Cleaner::ProposeAllIn(const std::string& folder) {
  FileSystem& file_system = context_.file_system();
  const std::string top = LIMNO_TRY(file_system.RealPath(folder));
  if (!IsBelow(top, root_) || !listed_folders_.insert(top).second) return {};
  for (std::vector<std::pair<std::string, bool>> pending{{top, false}}; !pending.empty();) {
    const auto [directory, in_hidden] = std::move(pending.back());
    pending.pop_back();
    LIMNO_TRY(context_.CheckCancelled());
    for (const DirectoryEntry& entry : LIMNO_TRY(file_system.List(directory))) {
      std::string path = directory + "/" + entry.name;
      const bool hidden = in_hidden || IsHidden(entry);
      if (!entry.is_directory) {
        files_.emplace(std::move(path), !hidden);
      } else if (LIMNO_TRY(file_system.RealPath(path)) == path) {  // A link is not followed.
        pending.emplace_back(std::move(path), hidden);
      }
    }
  }
  return {};
}

Status Cleaner::Spare(const std::string& path) {
  const auto spare = [&](const std::string& canonical) {
    const auto found = files_.find(canonical);
    if (found != files_.end()) found->second = false;
    return found != files_.end();
  };
  const bool known = spare(LIMNO_TRY(Canonical(path)));
  // The file itself may be a link to one that a listing has.
  if (!listed_folders_.empty() && !spare(LIMNO_TRY(context_.file_system().RealPath(path))) && !known) {
    unlisted_.emplace(NameOf(path), path);
  }
  return {};
}

Status Cleaner::SpareListed(const std::string& path) {
  const std::string canonical = LIMNO_TRY(Canonical(path));
  for (std::string folder = DirectoryOf(canonical); IsBelow(folder, root_); folder = DirectoryOf(folder)) {
    if (listed_folders_.contains(folder) && !files_.contains(canonical)) {
      return Corrupt("the table needs {}, but the listing of {} lacks it; nothing was removed", path, folder);
    }
  }
  return Spare(path);
}

void Cleaner::SpareNamed(const std::unordered_set<std::string>& names) {
  for (auto& [path, may_go] : files_) may_go = may_go && !names.contains(NameOf(path));
}

// Whether the nearest table at or above the directory is this one, or there is none.
Result<bool> Cleaner::IsOwn(const std::string& directory) {
  const std::string parent = DirectoryOf(directory);
  if (directory == root_ || parent == directory) return true;
  if (const auto known = own_directories_.find(directory); known != own_directories_.end()) return known->second;
  const bool own = !LIMNO_TRY(IsTable(directory, context_)) && LIMNO_TRY(IsOwn(parent));
  own_directories_[directory] = own;
  return own;
}

Result<std::vector<std::string>> Cleaner::Unneeded() {
  std::vector<std::string> paths;
  for (const auto& [path, may_go] : files_) {
    const auto holds = [&](const std::string& folder) { return IsBelow(path, folder); };
    if (!may_go || !(holds(root_) || std::ranges::any_of(declared_, holds))) continue;
    if (!LIMNO_TRY(IsOwn(DirectoryOf(path)))) continue;
    if (const auto namesake = unlisted_.find(NameOf(path)); namesake != unlisted_.end()) {
      return Corrupt("the table needs {}, which may be another path of {}; nothing was removed", namesake->second,
                     path);
    }
    paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

Result<std::vector<std::string>> Cleaner::WrittenBy(std::span<const std::string> paths, int64_t cut_off_millis) const {
  std::vector<std::string> old;
  for (const std::string& path : paths) {
    Result<std::optional<int64_t>> modified = context_.file_system().ModifiedMillis(path);
    if (IsNotFound(modified)) continue;
    const std::optional<int64_t> millis = LIMNO_TRY(std::move(modified));
    if (millis && *millis <= cut_off_millis) old.push_back(path);
  }
  return old;
}

Status Cleaner::Remove(std::span<const std::string> paths) const {
  return ParallelFor(context_, paths.size(), [&](size_t i) { return RemoveWithChecksum(paths[i], context_); });
}

Status Cleaner::RemoveEmptied(std::span<const std::string> paths) const {
  // A directory comes after those in it.
  std::set<std::string, std::greater<>> directories;
  for (const std::string& path : paths) {
    for (std::string above = DirectoryOf(path); IsBelow(above, root_) && directories.insert(above).second;) {
      above = DirectoryOf(above);
    }
  }
  for (const std::string& directory : directories) LIMNO_TRY(context_.file_system().RemoveEmptyDirectory(directory));
  return {};
}

Status RemoveTableDirectory(const std::string& root, std::string_view last, const Context& context) {
  LIMNO_TRY(CheckNoLink(root, context));
  return RemoveTree(LIMNO_TRY(context.file_system().RealPath(root)), last, context);
}

Status CheckNoLink(const std::string& directory, const Context& context) {
  const std::string real = LIMNO_TRY(context.file_system().RealPath(directory));
  if (real == LIMNO_TRY(context.file_system().RealPath(DirectoryOf(directory))) + "/" + NameOf(directory)) return {};
  return Invalid("{} is a link to {}; nothing was removed", directory, real);
}

Result<bool> HasIcebergMetadata(const std::string& directory, const Context& context) {
  return std::ranges::any_of(LIMNO_TRY(context.file_system().List(directory + "/metadata")),
                             [](const DirectoryEntry& entry) { return entry.name.contains(".metadata.json"); });
}

Result<std::optional<int64_t>> StoreTime(const std::string& directory, const Context& context) {
  const std::string probe = std::format("{}/{}{}", directory, kStaged, NewUuid());
  LIMNO_TRY(WriteFile(context.file_system(), probe, ""));
  Result<std::optional<int64_t>> time = context.file_system().ModifiedMillis(probe);
  LIMNO_TRY(context.file_system().Remove(probe));
  return time;
}

std::string ChecksumPath(const std::string& path) { return std::format("{}/.{}.crc", DirectoryOf(path), NameOf(path)); }

Status RemoveWithChecksum(const std::string& path, const Context& context) {
  LIMNO_TRY(context.file_system().Remove(path));
  return context.file_system().Remove(ChecksumPath(path));
}

}  // namespace limno

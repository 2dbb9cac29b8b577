#include "table/new_files.h"

#include <unordered_set>

#include "io/files.h"

namespace limno {

Result<std::unique_ptr<OutputFile>> NewFiles::Create(const std::string& path) {
  Adopt({path});
  return context_.file_system().Create(path);
}

Status NewFiles::Write(const std::string& path, std::string_view contents) {
  Adopt({path});
  return WriteFile(context_.file_system(), path, contents);
}

void NewFiles::Adopt(const std::vector<std::string>& paths) {
  const std::lock_guard lock(mutex_);
  paths_.append_range(paths);
}

std::vector<std::string> NewFiles::Keep() {
  const std::lock_guard lock(mutex_);
  return std::exchange(paths_, {});
}

void NewFiles::KeepNamed(std::span<const std::string_view> paths) {
  // Taken out first: if this throws, a file too many stays rather than one too few.
  std::vector<std::string> ours = Keep();
  const auto last_part = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  std::unordered_set<std::string_view> names;
  for (const std::string_view path : paths) names.insert(last_part(path));
  std::erase_if(ours, [&](std::string_view path) { return names.contains(last_part(path)); });
  Adopt(ours);
}

Status NewFiles::Remove() {
  Status outcome;
  for (const std::string& path : Keep()) {
    Status removed = context_.file_system().Remove(path);
    if (outcome.ok()) outcome = std::move(removed);
  }
  return outcome;
}

}  // namespace limno

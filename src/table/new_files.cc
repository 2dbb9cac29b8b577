#include "table/new_files.h"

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

Status NewFiles::Remove() {
  Status outcome;
  for (const std::string& path : Keep()) {
    Status removed = context_.file_system().Remove(path);
    if (outcome.ok()) outcome = std::move(removed);
  }
  return outcome;
}

}  // namespace limno

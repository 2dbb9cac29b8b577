#include "support/memory_file_system.h"

#include "base/try.h"

namespace limno {
namespace {

class Input final : public InputFile {
 public:
  Input(std::string path, std::shared_ptr<const std::string> bytes)
      : path_(std::move(path)), bytes_(std::move(bytes)) {}

  int64_t size() const override { return std::ssize(*bytes_); }

  Status ReadAt(int64_t offset, int64_t length, void* out) override {
    if (offset + length > size()) return Error{ErrorKind::kCorrupt, path_ + " ends before its data does"};
    bytes_->copy(static_cast<char*>(out), length, offset);
    return {};
  }

 private:
  std::string path_;
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace

class MemoryFileSystem::Output final : public OutputFile {
 public:
  Output(MemoryFileSystem& owner, std::string path) : owner_(owner), path_(std::move(path)) {}

  Status Write(std::string_view bytes) override {
    bytes_ += bytes;
    return {};
  }

  Status Close() override {
    const std::lock_guard lock(owner_.mutex_);
    // Closing a removed file does not bring it back.
    if (owner_.files_.contains(path_)) owner_.files_[path_] = std::make_shared<std::string>(std::move(bytes_));
    return {};
  }

 private:
  MemoryFileSystem& owner_;
  std::string path_;
  std::string bytes_;
};

std::shared_ptr<MemoryFileSystem> MemoryFileSystem::Copy() {
  const std::lock_guard lock(mutex_);
  auto copy = std::make_shared<MemoryFileSystem>(clock_);
  copy->times_ = times_;
  copy->files_ = files_;
  return copy;
}

std::set<std::string> MemoryFileSystem::Paths() {
  const std::lock_guard lock(mutex_);
  std::set<std::string> paths;
  for (const auto& [path, bytes] : files_) paths.insert(paths.end(), path);
  return paths;
}

Result<std::unique_ptr<InputFile>> MemoryFileSystem::Open(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(path);
  if (found == files_.end()) return Error{ErrorKind::kNotFound, "cannot open " + path + ": no such file"};
  return std::make_unique<Input>(path, found->second);
}

Result<std::unique_ptr<OutputFile>> MemoryFileSystem::Create(const std::string& path) {
  if (!LIMNO_TRY(CreateIfAbsent(path, ""))) return Error{ErrorKind::kIo, "cannot create " + path + ": it exists"};
  return std::make_unique<Output>(*this, path);
}

Result<bool> MemoryFileSystem::CreateIfAbsent(const std::string& path, std::string_view contents) {
  const std::lock_guard lock(mutex_);
  const bool created = files_.emplace(path, std::make_shared<std::string>(contents)).second;
  if (created && clock_) times_[path] = clock_->NowMillis();
  return created;
}

Status MemoryFileSystem::Replace(const std::string& path, std::string_view contents) {
  const std::lock_guard lock(mutex_);
  files_[path] = std::make_shared<std::string>(contents);
  if (clock_) times_[path] = clock_->NowMillis();
  return {};
}

Result<bool> MemoryFileSystem::Exists(const std::string& path) {
  if (!LIMNO_TRY(List(path)).empty()) return true;
  const std::lock_guard lock(mutex_);
  return files_.contains(path);
}

Result<std::vector<DirectoryEntry>> MemoryFileSystem::List(const std::string& directory) {
  const std::lock_guard lock(mutex_);
  const std::string prefix = directory + "/";
  std::vector<DirectoryEntry> entries;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix); ++file) {
    const size_t slash = file->first.find('/', prefix.size());
    std::string name = file->first.substr(prefix.size(), slash - prefix.size());
    if (entries.empty() || entries.back().name != name)
      entries.push_back({std::move(name), slash != std::string::npos});
  }
  return entries;
}

Status MemoryFileSystem::Remove(const std::string& path) {
  const std::lock_guard lock(mutex_);
  files_.erase(path);
  times_.erase(path);
  return {};
}

Result<std::optional<int64_t>> MemoryFileSystem::ModifiedMillis(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto found = times_.find(path);
  return found == times_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace limno

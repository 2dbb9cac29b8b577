#include "faults/watched_file_system.h"

#include <array>

#include "base/try.h"

namespace limno {

using Kind = FileOperation::Kind;

std::string FileOperation::Describe() const {
  constexpr std::array kNames = {"open",  "read",  "look for",         "list",    "create",
                                 "write", "close", "create if absent", "replace", "remove"};
  return kNames[static_cast<int>(kind)] + (" " + path);
}

template <typename Action>
auto WatchedFileSystem::Watch(const FileOperation& operation, const Action& action) -> decltype(action()) {
  const std::lock_guard lock(mutex_);
  if (before) LIMNO_TRY(before(operation));
  auto result = action();
  if (after) LIMNO_TRY(after(operation));
  return result;
}

class WatchedFileSystem::Input final : public InputFile {
 public:
  Input(WatchedFileSystem& owner, std::string path, std::unique_ptr<InputFile> file)
      : owner_(owner), path_(std::move(path)), file_(std::move(file)) {
    ++owner_.open_inputs;
  }
  ~Input() override { --owner_.open_inputs; }

  int64_t size() const override { return file_->size(); }

  Status ReadAt(int64_t offset, int64_t length, void* out) override {
    return owner_.Watch({Kind::kRead, path_}, [&] { return file_->ReadAt(offset, length, out); });
  }

 private:
  WatchedFileSystem& owner_;
  std::string path_;
  std::unique_ptr<InputFile> file_;
};

class WatchedFileSystem::Output final : public OutputFile {
 public:
  Output(WatchedFileSystem& owner, std::string path, std::unique_ptr<OutputFile> file)
      : owner_(owner), path_(std::move(path)), file_(std::move(file)) {}

  Status Write(std::string_view bytes) override {
    return owner_.Watch({Kind::kWrite, path_}, [&] { return file_->Write(bytes); });
  }

  Status Close() override {
    return owner_.Watch({Kind::kClose, path_}, [&] { return file_->Close(); });
  }

 private:
  WatchedFileSystem& owner_;
  std::string path_;
  std::unique_ptr<OutputFile> file_;
};

Result<std::unique_ptr<InputFile>> WatchedFileSystem::Open(const std::string& path) {
  auto file = LIMNO_TRY(Watch({Kind::kOpen, path}, [&] { return inner_->Open(path); }));
  return std::make_unique<Input>(*this, path, std::move(file));
}

Result<std::unique_ptr<OutputFile>> WatchedFileSystem::Create(const std::string& path) {
  auto file = LIMNO_TRY(Watch({Kind::kCreate, path}, [&] { return inner_->Create(path); }));
  return std::make_unique<Output>(*this, path, std::move(file));
}

Result<bool> WatchedFileSystem::CreateIfAbsent(const std::string& path, std::string_view contents) {
  return Watch({Kind::kCreateIfAbsent, path, std::string(contents)},
               [&] { return inner_->CreateIfAbsent(path, contents); });
}

Status WatchedFileSystem::Replace(const std::string& path, std::string_view contents) {
  return Watch({Kind::kReplace, path}, [&] { return inner_->Replace(path, contents); });
}

Result<bool> WatchedFileSystem::Exists(const std::string& path) {
  return Watch({Kind::kExists, path}, [&] { return inner_->Exists(path); });
}

Result<std::vector<DirectoryEntry>> WatchedFileSystem::List(const std::string& directory) {
  return Watch({Kind::kList, directory}, [&] { return inner_->List(directory); });
}

Status WatchedFileSystem::Remove(const std::string& path) {
  return Watch({Kind::kRemove, path}, [&] { return inner_->Remove(path); });
}

Error DiskError(const FileOperation& operation) {
  return {ErrorKind::kIo, "cannot " + operation.Describe() + ": the disk failed"};
}

WatchedFileSystem::Hook Once(std::function<bool(const FileOperation&)> test, WatchedFileSystem::Hook action) {
  return [test = std::move(test), action = std::move(action), done = false](const FileOperation& operation) mutable {
    if (done || !test(operation)) return Status();
    done = true;
    return action(operation);
  };
}

}  // namespace limno

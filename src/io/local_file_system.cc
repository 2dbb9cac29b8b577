#include "io/local_file_system.h"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/try.h"

namespace limno {
namespace {

Error SystemError(std::string_view action, const std::string& path) {
  const int code = errno;
  const ErrorKind kind = code == ENOENT || code == ENOTDIR ? ErrorKind::kNotFound : ErrorKind::kIo;
  return Fail(kind, "cannot {} {}: {}", action, path, std::generic_category().message(code));
}

std::string Parent(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int operator*() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

Status SyncDirectory(const std::string& path) {
  const Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (*directory < 0 || fsync(*directory) != 0) return SystemError("sync", path);
  return {};
}

Status MakeDirectories(const std::string& path) {
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) {
    if (errno != ENOENT || Parent(path) == path) return SystemError("create directory", path);
    LIMNO_TRY(MakeDirectories(Parent(path)));
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) return SystemError("create directory", path);
  }
  return SyncDirectory(Parent(path));
}

class LocalInput final : public InputFile {
 public:
  LocalInput(Descriptor file, std::string path, int64_t size)
      : file_(std::move(file)), path_(std::move(path)), size_(size) {}

  int64_t size() const override { return size_; }

  Status ReadAt(int64_t offset, int64_t length, void* out) override {
    for (int64_t done = 0; done < length;) {
      const ssize_t count = pread(*file_, static_cast<char*>(out) + done, length - done, offset + done);
      if (count == 0) return Corrupt("{} ends at byte {}, before its data does", path_, offset + done);
      if (count < 0 && errno != EINTR) return SystemError("read", path_);
      done += std::max<ssize_t>(count, 0);
    }
    return {};
  }

 private:
  Descriptor file_;
  std::string path_;
  int64_t size_;
};

class LocalOutput final : public OutputFile {
 public:
  LocalOutput(Descriptor file, std::string path, bool durable)
      : file_(std::move(file)), path_(std::move(path)), durable_(durable) {}

  Status Write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = write(*file_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return SystemError("write", path_);
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
      written_ += std::max<ssize_t>(count, 0);
    }
    // The disk works while the next bytes are encoded, which leaves little for the final sync to wait for.
    if (durable_ && written_ - flushing_ >= kWriteBehindBytes) {
      const int64_t end = written_ - (written_ % kWriteBehindBytes);
      sync_file_range(*file_, flushing_, end - flushing_, SYNC_FILE_RANGE_WRITE);
      flushing_ = end;
    }
    return {};
  }

  Status Close() override {
    LIMNO_TRY(CloseContents());
    return durable_ ? SyncDirectory(Parent(path_)) : Status{};
  }

  Status CloseContents() {
    if (durable_ && fdatasync(*file_) != 0) return SystemError("sync", path_);
    if (close(file_.Release()) != 0) return SystemError("close", path_);
    return {};
  }

 private:
  static constexpr int64_t kWriteBehindBytes = 4 << 20;

  Descriptor file_;
  std::string path_;
  bool durable_;
  int64_t written_ = 0;
  int64_t flushing_ = 0;
};

class Local final : public FileSystem {
 public:
  explicit Local(bool scratch) : scratch_(scratch) {}

  Result<std::unique_ptr<InputFile>> Open(const std::string& path) override {
    Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (*file < 0 || fstat(*file, &status) != 0) return SystemError("open", path);
    return std::make_unique<LocalInput>(std::move(file), path, status.st_size);
  }

  Result<std::unique_ptr<OutputFile>> Create(const std::string& path) override {
    return LIMNO_TRY(CreateLocal(path, !scratch_));
  }

  Result<bool> CreateIfAbsent(const std::string& path, std::string_view contents) override {
    const std::string staged = LIMNO_TRY(Stage(path, contents, true));
    // Unlike rename, link never replaces its target.
    Result<bool> created = link(staged.c_str(), path.c_str()) == 0;
    if (!*created && errno != EEXIST) created = SystemError("create", path);
    unlink(staged.c_str());
    if (created.ok() && *created) LIMNO_TRY(SyncDirectory(Parent(path)));
    return created;
  }

  Status Replace(const std::string& path, std::string_view contents) override {
    const std::string staged = LIMNO_TRY(Stage(path, contents, false));
    if (rename(staged.c_str(), path.c_str()) == 0) return {};
    const Error error = SystemError("replace", path);
    unlink(staged.c_str());
    return error;
  }

  Result<bool> Exists(const std::string& path) override {
    if (access(path.c_str(), F_OK) == 0) return true;
    if (errno == ENOENT || errno == ENOTDIR) return false;
    return SystemError("look for", path);
  }

  Result<std::vector<DirectoryEntry>> List(const std::string& directory) override {
    std::vector<DirectoryEntry> entries;
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(directory.c_str()), closedir);
    if (!stream && (errno == ENOENT || errno == ENOTDIR)) return entries;
    if (!stream) return SystemError("list", directory);
    while (true) {
      errno = 0;
      const dirent* entry = readdir(stream.get());
      if (entry == nullptr && errno != 0) return SystemError("list", directory);
      if (entry == nullptr) return entries;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      bool is_directory = entry->d_type == DT_DIR;
      if (struct stat status{}; entry->d_type == DT_UNKNOWN || entry->d_type == DT_LNK) {
        is_directory = fstatat(dirfd(stream.get()), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
      }
      entries.push_back({std::string(name), is_directory});
    }
  }

  Status Remove(const std::string& path) override {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) return SystemError("remove", path);
    return {};
  }

  Status RemoveEmptyDirectory(const std::string& path) override {
    if (rmdir(path.c_str()) == 0 || errno == ENOENT || errno == ENOTEMPTY || errno == EEXIST) return {};
    return SystemError("remove", path);
  }

  Status MoveDirectory(const std::string& from, const std::string& to) override {
    LIMNO_TRY(MakeDirectories(Parent(to)));
    if (rename(from.c_str(), to.c_str()) != 0) {
      if (errno == ENOTEMPTY || errno == EEXIST) return Fail(ErrorKind::kAlreadyExists, "{} is not empty", to);
      return SystemError("move " + from + " to", to);
    }
    LIMNO_TRY(SyncDirectory(Parent(to)));
    return SyncDirectory(Parent(from));
  }

  Result<std::optional<int64_t>> ModifiedMillis(const std::string& path) override {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) return SystemError("look at", path);
    return (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000);
  }

  Result<std::string> RealPath(const std::string& path) override {
    return Catching(ErrorKind::kIo, [&]() -> Result<std::string> {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string();
    });
  }

 private:
  Result<std::unique_ptr<LocalOutput>> CreateLocal(const std::string& path, bool durable) const {
    const auto create = [&] {
      return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, scratch_ ? 0600 : 0666);
    };
    int number = create();
    if (number < 0 && errno == ENOENT) {
      LIMNO_TRY(MakeDirectories(Parent(path)));
      number = create();
    }
    if (number < 0) return SystemError("create", path);
    return std::make_unique<LocalOutput>(Descriptor(number), path, durable);
  }

  // Writes a hidden file beside `path`, and returns its path.
  Result<std::string> Stage(const std::string& path, std::string_view contents, bool durable) const {
    std::string staged = std::format("{}/.staged-{}", Parent(path), NewUuid());
    const std::unique_ptr<LocalOutput> file = LIMNO_TRY(CreateLocal(staged, durable));
    Status status = file->Write(contents);
    if (status.ok()) status = file->CloseContents();
    if (status.ok()) return staged;
    unlink(staged.c_str());
    return status.error();
  }

  bool scratch_;
};

}  // namespace

std::shared_ptr<FileSystem> LocalFileSystem() { return std::make_shared<Local>(false); }

FileSystem& ScratchFileSystem() {
  static Local scratch(true);
  return scratch;
}

}  // namespace limno

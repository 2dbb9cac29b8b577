#include "file/input/find_files.h"

#include <algorithm>
#include <filesystem>

#include <arrow/util/uri.h>
#include <glob.h>

#include "base/try.h"
#include "io/files.h"

namespace limno {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> Glob(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

Status AddFolder(const fs::path& folder, const InputOptions& options, std::vector<UserFile>& files) {
  // Its data files also hold rows that were replaced or deleted.
  if (fs::exists(folder / "schema/schema-0")) {
    return Invalid("{0} is a table; to copy its rows, pipe in `limno scan {0} --output arrow`", folder.string());
  }
  std::vector<fs::directory_entry> entries{fs::directory_iterator(folder), {}};
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || (name.starts_with('_') && !name.contains('='))) continue;
    if (entry.is_directory()) {
      LIMNO_TRY(AddFolder(entry, options, files));
    } else if (entry.is_regular_file() && (options.format || ParseInputFormat(DataExtension(name)))) {
      files.push_back({.name = entry.path(), .path = entry.path(), .size = entry.file_size()});
    } else {
      options.note(std::format("skipped {}, which is not named like a data file", entry.path().string()));
    }
  }
  return {};
}

Status AddPattern(const std::string& pattern, const InputOptions& options, std::vector<UserFile>& files) {
  const size_t before = files.size();
  const std::vector<std::string> paths = fs::exists(pattern) ? std::vector{pattern} : Glob(pattern);
  if (paths.empty()) {
    const bool is_glob = pattern.find_first_of("*?[{") != std::string::npos;
    return Fail(ErrorKind::kNotFound, "{}: {}", pattern, is_glob ? "no file matches" : "there is no such file");
  }
  for (const std::string& path : paths) {
    if (fs::is_directory(path)) {
      LIMNO_TRY(AddFolder(path, options, files));
    } else {
      files.push_back({.name = path, .path = path});
      if (fs::is_regular_file(path)) files.back().size = fs::file_size(path);
    }
  }
  if (files.size() == before) return Fail(ErrorKind::kNotFound, "{}: the folder has no data files", pattern);
  return {};
}

}  // namespace

Result<std::vector<UserFile>> FindFiles(std::span<const std::string> patterns, const InputOptions& options) {
  std::vector<UserFile> files;
  for (const std::string& pattern : patterns) {
    if (pattern == "-") {
      files.push_back({.name = "standard input", .path = pattern});
    } else {
      LIMNO_TRY(Catching(ErrorKind::kIo,
                         [&]() -> Status { return AddPattern(LIMNO_TRY(ResolveLocation(pattern)), options, files); }));
    }
  }
  return files;
}

std::vector<FolderValue> FolderValues(const std::string& path) {
  std::vector<FolderValue> values;
  for (const std::string folder : fs::path(path).parent_path()) {
    const size_t sign = folder.find('=');
    if (sign == 0 || sign == std::string::npos) continue;
    // Arrow's decoder is for whole URIs, in which a plus may stand for a space.
    std::string escaped;
    for (const char c : folder.substr(sign + 1)) escaped += c == '+' ? "%2B" : std::string(1, c);
    values.push_back({.column = folder.substr(0, sign)});
    if (escaped != "__HIVE_DEFAULT_PARTITION__") values.back().value = arrow::util::UriUnescape(escaped);
  }
  return values;
}

}  // namespace limno

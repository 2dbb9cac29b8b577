#include "support/testing.h"

#include <filesystem>

#include "base/text.h"

namespace limno {

TempDirectory::TempDirectory() : path_(std::filesystem::temp_directory_path() / ("limno-test-" + NewUuid())) {
  std::filesystem::create_directories(path_);
}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace limno

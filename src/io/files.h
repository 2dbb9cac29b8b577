#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

#include "limno/file_system.h"

namespace arrow::io {
class RandomAccessFile;
}

namespace limno {

Result<std::string> ReadFile(FileSystem& file_system, const std::string& path);
/// Creates, writes and durably closes a new file.
Status WriteFile(FileSystem& file_system, const std::string& path, std::string_view contents);

/// The path that a directory name or a `file:` URI stands for. Other schemes are refused by name.
Result<std::string> ResolveLocation(std::string_view location);

/// The same file, for Arrow's readers.
std::shared_ptr<arrow::io::RandomAccessFile> ToArrowFile(std::shared_ptr<InputFile> file, arrow::MemoryPool* pool);

}  // namespace limno

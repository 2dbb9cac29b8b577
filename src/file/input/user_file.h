#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <arrow/io/type_fwd.h>

#include "limno/context.h"

namespace limno {

/// A file or pipe that a user named.
struct UserFile {
  /// For messages.
  std::string name;
  std::string path;
  /// Empty for a pipe.
  std::optional<int64_t> size;
  /// Stands in for a pipe that was read to its end.
  std::shared_ptr<arrow::io::RandomAccessFile> copy;
};

/// In lower case, without the dot, and from before any `.gz` or `.zst`.
std::string DataExtension(std::string_view path);

/// The contents of a user's file, decompressed if they are gzip or zstd.
struct Contents {
  static Result<Contents> Open(const UserFile& file, const Context& context);

  /// For formats that are read from their end. A pipe or a compressed file is first copied to a temporary file.
  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Seekable(const Context& context) const;
  /// How much of the file `stream` has passed, or 0 for a pipe.
  double share() const;

  /// It can `Peek`.
  std::shared_ptr<arrow::io::InputStream> stream;
  /// The bytes beneath `stream`, and how many they are if that is known.
  std::shared_ptr<arrow::io::InputStream> stored;
  std::optional<int64_t> size;
  /// Null unless the contents are simply those of this file.
  std::shared_ptr<arrow::io::RandomAccessFile> file;
};

}  // namespace limno

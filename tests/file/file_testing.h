#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "file/file_format.h"
#include "support/random_data.h"
#include "support/testing.h"

namespace limno {

inline constexpr const char* kTestPath = "bucket-0/data-1";

inline void PrintTo(FileFormat format, std::ostream* out) { *out << FileExtension(format); }

/// Has two threads.
const Context& TestContext();

class MemoryInput final : public InputFile {
 public:
  explicit MemoryInput(std::string bytes) : bytes_(std::move(bytes)) {}
  int64_t size() const override { return std::ssize(bytes_); }
  Status ReadAt(int64_t offset, int64_t length, void* out) override;

  std::atomic<int64_t> bytes_read = 0;
  std::atomic<bool> failing = false;

 private:
  std::string bytes_;
};

/// Appends to a string, and fails once that would pass `room`.
std::unique_ptr<OutputFile> MemoryOutput(std::string& bytes, size_t room = SIZE_MAX);

/// Parses SQL, and numbers the fields from 0, depth first.
Schema SchemaOf(std::string_view sql);
/// The same as Iceberg numbers them: from 1, and the children of collections too.
Schema IcebergSchemaOf(std::string_view sql);
/// A column for each field, from a JSON array of rows. Times may be given as text.
Batch RowsOf(Fields fields, std::string_view json);
std::vector<std::string> WritableCodecs(FileFormat format);
TypeLimits LimitsOf(FileFormat format);

Result<std::string> WriteBytes(FileFormat format, Fields fields, const Batch& batch, const FileOptions& options = {});
Result<std::shared_ptr<FileReader>> OpenBytes(FileFormat format, std::string bytes, const FileOptions& options = {});
Result<std::vector<Batch>> ReadBytes(FileFormat format, std::string bytes, Fields fields,
                                     const FileOptions& options = {});

/// These rows, as Arrow's own kernel picks them.
Column ArrowTake(const Column& column, const RowSelection& rows);
void ExpectSameColumn(const Column& expected, const Column& actual);
/// `actual` holds the rows of `expected`, in any number of batches.
void ExpectSameRows(const Batch& expected, const std::vector<Batch>& actual);
/// Reads random columns under random selections, which must agree with `expected`.
void ExpectSelections(FileReader& reader, Fields fields, const Batch& expected, RandomData& random);

}  // namespace limno

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "table/segment_reader.h"

namespace limno {

/// Something that names rows of data files: a deletion vector, or files of positions or of keys. Whatever it is, a read
/// turns it into positions before it decodes any values. Thread-safe.
class Deletes {
 public:
  virtual ~Deletes() = default;
  /// Adds the positions that it names in a file. No row of `file` counts as deleted.
  virtual Status AddTo(DeletionVector& positions, const std::shared_ptr<const OpenSegment>& file,
                       const Context& context) const = 0;
  /// How many rows that is, if it is for one file and knows without reading.
  virtual std::optional<int64_t> count() const { return std::nullopt; }
};

/// A deletion vector in a file. `offset` is that of its length field.
std::shared_ptr<const Deletes> StoredDeletes(std::string path, int64_t offset, std::optional<int64_t> count);
/// One in memory.
std::shared_ptr<const Deletes> HeldDeletes(std::shared_ptr<const DeletionVector> positions);
/// A file whose two `fields` are a `Segment::name` and a position. It is read once, at first need.
std::shared_ptr<const Deletes> ListedDeletes(Segment file, Schema fields, FileOptions options);

/// How many of the segment's rows are not read, if that is known without reading.
std::optional<int64_t> DeletedRowCount(const Segment& segment);

/// Those rows.
Result<DeletionVector> DeletedRows(const Segment& segment, const FileOptions& options, const Context& context);

}  // namespace limno

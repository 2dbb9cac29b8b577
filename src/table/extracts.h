#pragma once

#include <span>

#include "file/file_format.h"
#include "model/variant/shredded.h"

namespace limno {

/// The extracts of a scan, bound to its table's columns. Their fields have ids that no column has.
class Extracts {
 public:
  struct Bound {
    Field field;
    /// The VARIANT that it comes from.
    Field column;
    VariantPart part;
  };

  static Result<Extracts> Bind(std::span<const Extract> extracts, Fields table);

  /// Whether the id is one that an extract may have.
  static bool HasId(int32_t id);

  Schema fields() const;
  /// Null unless the id is an extract's.
  const Bound* Find(int32_t id) const;
  /// `fields` with its column in place of each extract, and nothing twice.
  Schema Sources(Fields fields) const;
  /// Rows of `fields`, from rows of `Sources(fields)`.
  Result<Batch> Compute(Fields fields, const Batch& sources, const Context& context) const;

 private:
  std::vector<Bound> bound_;
};

/// Reads extracts of one VARIANT column from a file. It decodes only the stored parts that they need.
class ExtractCursor {
 public:
  /// `stored` is the column as the file has it. The parts outlive the cursor.
  static Result<ExtractCursor> Open(FileReader& file, const Field& stored, std::vector<const VariantPart*> parts);

  /// A column for each part.
  Result<std::vector<Column>> Read(const RowSelection& rows, const Context& context);

 private:
  std::vector<const VariantPart*> parts_;
  DataType needed_;
  std::unique_ptr<RowCursor> cursor_;
};

}  // namespace limno

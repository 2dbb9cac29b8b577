#pragma once

#include <functional>
#include <memory>

#include "file/input/input.h"

namespace limno {

/// Some rows of one file, with the file's own columns. Those of a text file are all utf8.
struct Rows {
  std::shared_ptr<arrow::RecordBatch> batch;
  RowNamer name_row;
  /// For JSON: the set of `JsonKind` in each column.
  std::vector<uint8_t> json_kinds;
};

/// The work of decoding some rows, which any thread may do.
using Piece = std::function<Result<Rows>()>;

/// Cuts one file into pieces, from front to back.
class Source {
 public:
  virtual ~Source() = default;
  /// Null at the end. A file that has columns gives at least one piece, which may have no rows.
  virtual Result<Piece> Next() = 0;
  /// How much of the file has been passed.
  virtual double share() const = 0;
  /// Whether the file has types of its own, which its first piece then shows.
  virtual bool has_types() const { return false; }
};

/// Whether a key of JSON Lines is for a column that takes JSON, so that its strings need their quotes. May be null.
using TakesJson = std::function<bool(std::string_view key)>;

/// This and the source may throw.
Result<std::unique_ptr<Source>> OpenSource(const UserFile& file, const InputOptions& options, TakesJson takes_json,
                                           const Context& context);

struct SourceArguments {
  std::string name;
  Contents contents;
  InputOptions options;
  Context context;
  TakesJson takes_json;
};

Result<std::unique_ptr<Source>> OpenCsv(SourceArguments arguments, char usual_delimiter);
Result<std::unique_ptr<Source>> OpenJsonLines(SourceArguments arguments);
Result<std::unique_ptr<Source>> OpenParquet(const SourceArguments& arguments);
Result<std::unique_ptr<Source>> OpenOrc(const SourceArguments& arguments);
Result<std::unique_ptr<Source>> OpenArrow(const SourceArguments& arguments);

}  // namespace limno

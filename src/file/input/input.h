#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "file/input/user_file.h"
#include "model/convert.h"

namespace limno {

enum class InputFormat { kCsv, kTsv, kJsonLines, kParquet, kOrc, kArrow };

/// The format that an extension such as `csv` or `ndjson` stands for.
std::optional<InputFormat> ParseInputFormat(std::string_view extension);

enum class DateOrder { kDayFirst, kMonthFirst };

struct InputOptions {
  /// Without it, each file's extension decides, or else its first bytes.
  std::optional<InputFormat> format;
  /// Of CSV and TSV files. Without it, each file's first rows decide.
  std::optional<char> delimiter;
  /// Of dates such as 01/02/2024. Without it, one that could be either is refused.
  std::optional<DateOrder> date_order;
  bool ignore_extra_columns = false;
  /// Hears of files and lines that were left out, and of surprising types, perhaps more than once.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  /// Hears of the rows read so far, and of their share of the input, which is 0 for a pipe.
  std::function<void(int64_t rows, double share)> progress = [](int64_t, double) {};
};

/// Rows of the wanted columns, and where each one came from.
struct InputBatch {
  Batch batch;
  RowNamer name_row;
};

/// The position of the column that a name in a file stands for. Beyond `ResolveColumn`, "Order ID" is order_id.
Result<size_t> MatchColumn(Fields fields, std::string_view name, size_t likely = 0);

struct FilePiece;

/// A user's files as one stream of rows, read in bounded memory and on all threads. docs/loading.md has the rules.
/// Callbacks run on the calling thread.
class Input {
 public:
  /// Each pattern is a file, a folder, a glob, or `-` for standard input.
  static Result<Input> Find(std::span<const std::string> patterns, InputOptions options, const Context& context);

  /// Copies pipes to temporary files, so that the input can be read more than once.
  Status MakeRepeatable();
  /// Nullable columns that hold every value. Reads all of a text file, and only the schema of the others.
  Result<Schema> InferSchema();
  /// After that: whether all files have types of their own, so that none was guessed.
  bool has_types() const { return has_types_; }
  /// Passes on all rows in the order of the files.
  Status Read(Fields fields, const std::function<Status(InputBatch)>& consume);

 private:
  Input(std::vector<UserFile> files, InputOptions options, Context context)
      : files_(std::move(files)), options_(std::move(options)), context_(std::move(context)) {}

  /// Calls `visit` for each piece of each file in turn. Of a file with types of its own, `all` asks for more than the
  /// first.
  Status VisitPieces(bool all, Fields wanted, const std::function<Status(const UserFile&, FilePiece)>& visit);

  std::vector<UserFile> files_;
  InputOptions options_;
  Context context_;
  bool has_types_ = true;
};

}  // namespace limno

#include "file/input/input.h"

#include <algorithm>
#include <cmath>

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>

#include "base/in_order.h"
#include "base/text.h"
#include "file/input/find_files.h"
#include "file/input/shape.h"
#include "file/input/spellings.h"
#include "model/buffers.h"
#include "model/domain.h"

namespace limno {

struct FilePiece {
  Piece decode;
  bool has_types = false;
  /// Of the whole input, up to the end of this piece.
  double share = 0;
};

namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;

std::string Fold(std::string_view name) {
  std::string folded = Lower(Trim(name));
  std::ranges::replace_if(folded, [](char c) { return c == ' ' || c == '-'; }, '_');
  return folded;
}

// A key of JSON may first turn up on any line.
std::string NameColumnSite(const UserFile& file, const Rows& rows, int column) {
  if (rows.json_kinds.empty() || rows.json_kinds[column] == 0) return file.name;
  int64_t row = 0;
  while (!Validity(*rows.batch->column_data(column))[row]) ++row;
  return rows.name_row(row);
}

Result<Column> FolderColumn(const FolderValue& folder, int64_t rows, const Context& context) {
  return Repeat(folder.value ? Value(*folder.value) : Value(), {.id = TypeId::kVarChar}, rows, context);
}

// The file's columns under the names of `fields`, and beside them those of its folders that `fields` has.
Result<RecordBatch> Match(const UserFile& file, const Rows& rows, Fields fields, const InputOptions& options,
                          const Context& context) {
  arrow::FieldVector names;
  std::vector<Column> columns;
  std::vector<bool> given(fields.size());
  const auto add = [&](size_t field, Column column) {
    names.push_back(arrow::field(fields[field].name, column->type));
    columns.push_back(std::move(column));
    given[field] = true;
  };
  for (int i = 0; i < rows.batch->num_columns(); ++i) {
    const Result<size_t> field = MatchColumn(fields, rows.batch->column_name(i), i);
    if (field.ok() && options.date_order && IsTemporal(fields[*field].type) &&
        fields[*field].type.id != TypeId::kTime) {
      add(*field, LIMNO_TRY(SettleDates(rows.batch->column_data(i), *options.date_order, context)));
    } else if (field.ok()) {
      add(*field, rows.batch->column_data(i));
    } else if (!options.ignore_extra_columns) {
      return Invalid("{}: in the table, {}\nTo leave out columns that the table lacks, pass --ignore-extra-columns.",
                     NameColumnSite(file, rows, i), field.error().message);
    }
  }
  if (columns.empty()) return Invalid("{}: it has none of the columns {}", file.name, Join(FieldNames(fields)));
  for (const FolderValue& folder : FolderValues(file.path)) {
    const Result<size_t> field = MatchColumn(fields, folder.column, 0);
    if (field.ok() && !given[*field]) add(*field, LIMNO_TRY(FolderColumn(folder, rows.batch->num_rows(), context)));
  }
  return arrow::RecordBatch::Make(arrow::schema(std::move(names)), rows.batch->num_rows(), std::move(columns));
}

Result<Shape> ShapeOf(const UserFile& file, Rows rows, bool has_types, const InputOptions& options,
                      const Context& context) {
  if (options.date_order) {
    std::vector<Column> columns = rows.batch->column_data();
    for (Column& column : columns) column = LIMNO_TRY(SettleDates(column, *options.date_order, context));
    rows.batch = arrow::RecordBatch::Make(rows.batch->schema(), rows.batch->num_rows(), std::move(columns));
  }
  Shape shape = LIMNO_TRY(has_types ? Shape::OfStored(*rows.batch->schema()) : Shape::OfText(rows, context));
  for (const FolderValue& folder : FolderValues(file.path)) {
    if (!rows.batch->schema()->GetAllFieldIndices(folder.column).empty()) continue;
    const RecordBatch batch = arrow::RecordBatch::Make(arrow::schema({arrow::field(folder.column, arrow::utf8())}), 1,
                                                       std::vector{LIMNO_TRY(FolderColumn(folder, 1, context))});
    shape.Add(LIMNO_TRY(Shape::OfText({batch}, context)));
  }
  return shape;
}

// Arrow's readers may throw, and their errors name no file.
template <typename Function>
auto Reading(const UserFile& file, Function&& function) {
  auto result = Catching(ErrorKind::kInvalid, std::forward<Function>(function));
  if (result.ok() || result.error().kind == ErrorKind::kCancelled) return result;
  return Naming(file.name, std::move(result));
}

}  // namespace

Result<size_t> MatchColumn(Fields fields, std::string_view name, size_t likely) {
  if (likely < fields.size() && fields[likely].name == name) return likely;
  if (const Field* exact = FindField(fields, name)) return exact - fields.data();
  const auto alike = [folded = Fold(name)](const Field& field) { return Fold(field.name) == folded; };
  if (std::ranges::count_if(fields, alike) == 1) return std::ranges::find_if(fields, alike) - fields.begin();
  return ResolveColumn(fields, name);
}

Result<Input> Input::Find(std::span<const std::string> patterns, InputOptions options, const Context& context) {
  std::vector<UserFile> files = LIMNO_TRY(FindFiles(patterns, options));
  return Input(std::move(files), std::move(options), context);
}

Status Input::MakeRepeatable() {
  for (UserFile& file : files_) {
    if (file.size) continue;
    LIMNO_TRY(Reading(file, [&]() -> Status {
      file.copy = LIMNO_TRY(LIMNO_TRY(Contents::Open(file, context_)).Seekable(context_));
      file.size = LIMNO_TRY(file.copy->GetSize());
      return {};
    }));
  }
  return {};
}

Status Input::VisitPieces(bool all, Fields wanted, const std::function<Status(const UserFile&, FilePiece)>& visit) {
  double total = 0;
  for (const UserFile& file : files_) total += file.size ? static_cast<double>(*file.size) : INFINITY;
  const auto takes_json = [wanted](std::string_view key) {
    const Result<size_t> field = MatchColumn(wanted, key);
    return field.ok() && wanted[*field].type.id == TypeId::kVariant;
  };
  const bool has_variants =
      std::ranges::any_of(wanted, [](const Field& field) { return field.type.id == TypeId::kVariant; });
  double passed = 0;
  bool found = false;
  for (const UserFile& file : files_) {
    const auto source = LIMNO_TRY(Reading(
        file, [&] { return OpenSource(file, options_, has_variants ? TakesJson(takes_json) : nullptr, context_); }));
    const auto size = static_cast<double>(file.size.value_or(0));
    const bool has_types = source->has_types();
    has_types_ &= has_types;
    while (Piece piece = LIMNO_TRY(Reading(file, [&] { return source->Next(); }))) {
      found = true;
      LIMNO_TRY(visit(file, {std::move(piece), has_types, (passed + source->share() * size) / std::max(total, 1.0)}));
      if (has_types && !all) break;
    }
    passed += size;
  }
  // That is what a failed export leaves, and it must not pass for a table without rows.
  if (!found) return Invalid("{} is empty", files_.size() == 1 ? files_[0].name : "every file");
  return {};
}

Result<Schema> Input::InferSchema() {
  struct Seen {
    Shape shape;
    int64_t rows;
    double share;
  };
  Shape all;
  int64_t rows = 0;
  InOrder<Seen> pieces(context_, [&](Seen seen) {
    all.Add(std::move(seen.shape));
    options_.progress(rows += seen.rows, seen.share);
    return Status();
  });
  LIMNO_TRY(VisitPieces(/*all=*/false, {}, [&](const UserFile& file, FilePiece piece) {
    return pieces.Add([&, piece = std::move(piece)] {
      return Reading(file, [&]() -> Result<Seen> {
        const Rows decoded = LIMNO_TRY(piece.decode());
        return Seen{LIMNO_TRY(ShapeOf(file, decoded, piece.has_types, options_, context_)), decoded.batch->num_rows(),
                    piece.share};
      });
    });
  }));
  LIMNO_TRY(pieces.Finish());
  for (const std::string& surprise : all.Surprises()) options_.note(surprise);
  return all.columns();
}

Status Input::Read(Fields fields, const std::function<Status(InputBatch)>& consume) {
  using Converted = std::pair<InputBatch, double>;
  int64_t rows = 0;
  InOrder<Converted> pieces(context_, [&](Converted converted) {
    options_.progress(rows += converted.first.batch.rows, converted.second);
    return converted.first.batch.rows == 0 ? Status() : consume(std::move(converted.first));
  });
  LIMNO_TRY(VisitPieces(/*all=*/true, fields, [&](const UserFile& file, FilePiece piece) {
    return pieces.Add([&, piece = std::move(piece)] {
      return Reading(file, [&]() -> Result<Converted> {
        Rows decoded = LIMNO_TRY(piece.decode());
        const RecordBatch matched = LIMNO_TRY(Match(file, decoded, fields, options_, context_));
        Batch batch = LIMNO_TRY(ConvertBatch(*matched, fields, decoded.name_row, context_));
        return Converted{{std::move(batch), std::move(decoded.name_row)}, piece.share};
      });
    });
  }));
  return pieces.Finish();
}

}  // namespace limno

#include "file/input/shape.h"

#include <algorithm>
#include <ranges>

#include <arrow/record_batch.h>

#include "file/input/json_columns.h"
#include "file/input/spellings.h"
#include "model/buffers.h"
#include "model/characters.h"
#include "model/domain.h"
#include "model/value_text.h"

namespace limno {
namespace {

// Anything deeper stays JSON text.
constexpr int kMaxDepth = 16;
constexpr uint8_t kAnyScalar = kJsonText | kJsonNumber | kJsonBoolean;

DataType String() { return {.id = TypeId::kVarChar, .precision = kUnlimitedLength}; }

// Where neither is plainly wider, the first file decides, and a value that does not fit is refused when it is read.
DataType Wider(const DataType& a, const DataType& b) {
  if (IsInteger(a) != IsInteger(b) && IsReal(a) != IsReal(b)) return {.id = TypeId::kDouble};
  const bool numbers = (IsInteger(a) && IsInteger(b)) || (IsReal(a) && IsReal(b));
  const bool finer = a.id == b.id && b.scale >= a.scale && b.precision - b.scale > a.precision - a.scale;
  return (numbers && b.id > a.id) || finer ? b : a;
}

bool StaysText(const arrow::ArrayData& text) {
  TypeGuesser guesser;
  guesser.Add(text);
  return IsText(guesser.type());
}

// Whether most of the first cells look like numbers or dates.
bool MostlyValues(const arrow::ArrayData& text) {
  constexpr int kSample = 20;
  int lead = 0;
  for (int64_t row = 0, seen = 0; row < text.length && seen < kSample; ++row) {
    if (std::string_view cell = Strings(text)[row]; !TrimToNull(cell)) {
      ++seen;
      lead += LooksLikeValue(cell) ? 1 : -1;
    }
  }
  return lead > 0;
}

// The shortest start of the column that has a value and must be text ends in the row to blame.
std::string Blame(const Column& text, const RowNamer& name_row) {
  const Strings cells(*text);
  int64_t first = 0;
  for (std::string_view cell = cells[0]; TrimToNull(cell);) cell = cells[++first];
  const auto fits = [&](int64_t row) { return !StaysText(*text->Slice(0, row + 1)); };
  const int64_t row = *std::ranges::partition_point(std::views::iota(first, text->length), fits);
  return std::format("{} has \"{}\"", name_row(row), Excerpt(cells[row]));
}

}  // namespace

Result<Shape> Shape::OfText(const Rows& rows, const Context& context, int depth) {
  Shape row;
  for (int i = 0; i < rows.batch->num_columns(); ++i) {
    const uint8_t kinds = rows.json_kinds.empty() ? kAnyScalar : rows.json_kinds[i];
    row.fields_.push_back(LIMNO_TRY(OfColumn(*rows.batch->column_data(i), kinds, depth, context)));
    Shape& column = row.fields_.back();
    column.name_ = rows.batch->column_name(i);
    if (rows.name_row && IsText(column.guesser_.type()) && MostlyValues(*rows.batch->column_data(i))) {
      column.blame_ = std::bind_front(Blame, rows.batch->column_data(i), rows.name_row);
    }
  }
  return row;
}

Result<Shape> Shape::OfStored(const arrow::Schema& schema) {
  Shape row;
  for (Field& field : LIMNO_TRY(FromArrow(schema))) {
    const bool has_type = schema.field(static_cast<int>(row.fields_.size()))->type()->id() != arrow::Type::NA;
    Shape& column = row.fields_.emplace_back();
    column.name_ = std::move(field.name);
    field.type.nullable = true;
    if (has_type) column.stored_ = std::move(field.type);
  }
  return row;
}

Result<Shape> Shape::OfColumn(const arrow::ArrayData& text, uint8_t kinds, int depth, const Context& context) {
  Shape shape;
  shape.kinds_ = depth < kMaxDepth ? kinds : kinds | kJsonText;
  shape.guesser_.Add(text);
  const bool objects = shape.kinds_ == kJsonObject;
  if (!objects && shape.kinds_ != kJsonArray) return shape;

  const Strings cells(text);
  const Validity valid(text);
  JsonSplitter splitter;
  JsonColumns fields(context);
  JsonColumn elements(context);
  for (int64_t row = 0; row < text.length && !shape.is_map_; ++row) {
    // Reading the rows reports malformed ones, with their lines.
    if (!valid[row] || !splitter.Split(cells[row], objects)) continue;
    if (objects) {
      shape.is_map_ = !fields.Add(splitter.members()).ok();
    } else {
      for (const JsonMember& element : splitter.members()) LIMNO_TRY(elements.Put(elements.rows(), element));
    }
  }
  if (!objects) {
    const Column column = LIMNO_TRY(elements.Finish(elements.rows()));
    shape.element_.push_back(LIMNO_TRY(OfColumn(*column, elements.kinds(), depth + 1, context)));
  } else if (!shape.is_map_) {
    shape.fields_ = LIMNO_TRY(OfText(LIMNO_TRY(fields.Finish()), context, depth + 1)).fields_;
  }
  return shape;
}

void Shape::Add(Shape other) {
  if (other.stored_) stored_ = stored_ ? Wider(*stored_, *other.stored_) : *other.stored_;
  kinds_ |= other.kinds_;
  if (!blame_) blame_ = std::move(other.blame_);
  guesser_.Add(other.guesser_);
  if (element_.empty()) {
    element_ = std::move(other.element_);
  } else if (!other.element_.empty()) {
    element_[0].Add(std::move(other.element_[0]));
  }
  is_map_ |= other.is_map_ || (kinds_ == kJsonObject && fields_.size() > kMaxStrayKeys);
  if (!is_map_) AddFields(std::move(other.fields_));
}

void Shape::AddFields(std::vector<Shape> fields) {
  const auto known = static_cast<ptrdiff_t>(fields_.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string& name = fields[i].name_;
    const auto same_but_for_case = [&](const Shape& field) {
      return SameLetters(field.name_, name) && !std::ranges::contains(fields, field.name_, &Shape::name_);
    };
    const auto end = fields_.begin() + known;
    auto found = std::cmp_less(i, known) && fields_[i].name_ == name
                     ? fields_.begin() + i
                     : std::ranges::find(fields_.begin(), end, name, &Shape::name_);
    if (found == end) found = std::find_if(fields_.begin(), end, same_but_for_case);
    if (found == end) {
      fields_.push_back(fields[i]);
    } else {
      found->Add(fields[i]);
    }
  }
}

Schema Shape::columns() const {
  Schema schema;
  for (const Shape& field : fields_) schema.push_back({.name = field.name_, .type = field.type()});
  return schema;
}

std::vector<std::string> Shape::Surprises() const {
  std::vector<std::string> sentences;
  for (const Shape& field : fields_) {
    if (!field.blame_ || !IsText(field.type())) continue;
    sentences.push_back(
        std::format("column \"{}\" is STRING, as {}; --schema sets another type", field.name_, field.blame_()));
  }
  return sentences;
}

DataType Shape::type() const {
  if (stored_) return *stored_;
  if (kinds_ == kJsonArray)
    return {.id = TypeId::kArray, .children = {{.name = "element", .type = element_[0].type()}}};
  if (kinds_ == kJsonObject) {
    if (!is_map_ && !fields_.empty() && !std::ranges::contains(fields_, "", &Shape::name_)) {
      return {.id = TypeId::kRow, .children = columns()};
    }
    return {.id = TypeId::kMap, .children = {{.name = "key", .type = String()}, {.name = "value", .type = String()}}};
  }
  // JSON has numbers and booleans of its own, so its strings are text unless they are dates.
  const DataType guess = guesser_.type();
  return kinds_ == kJsonText && !IsTemporal(guess) ? String() : guess;
}

}  // namespace limno

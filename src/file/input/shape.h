#pragma once

#include <optional>
#include <string>
#include <vector>

#include "file/input/source.h"
#include "model/infer.h"

namespace limno {

/// What has been seen of a row, of a column, or of a part of one.
class Shape {
 public:
  /// Of rows from a text file.
  static Result<Shape> OfText(const Rows& rows, const Context& context, int depth = 0);
  /// Of rows from a file that has types of its own.
  static Result<Shape> OfStored(const arrow::Schema& schema);

  void Add(Shape other);
  /// Nullable columns that hold what the rows had.
  Schema columns() const;
  /// For each column that looks like numbers or dates but must be text, a sentence that names the value to blame.
  std::vector<std::string> Surprises() const;

 private:
  static Result<Shape> OfColumn(const arrow::ArrayData& text, uint8_t kinds, int depth, const Context& context);
  void AddFields(std::vector<Shape> fields);
  DataType type() const;

  std::string name_;
  std::optional<DataType> stored_;
  /// A set of `JsonKind`.
  uint8_t kinds_ = 0;
  TypeGuesser guesser_;
  std::vector<Shape> fields_;
  /// None or one.
  std::vector<Shape> element_;
  /// The keys of its objects cannot be the names of fields.
  bool is_map_ = false;
  /// Set for a surprise. Finding the value is slow, so that waits until it is asked for.
  std::function<std::string()> blame_;
};

}  // namespace limno

#include "iceberg/write/stored_fields.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/text.h"
#include "base/try.h"
#include "model/buffers.h"
#include "model/nested.h"
#include "model/tokens.h"

namespace limno::iceberg {
namespace {

// Walks over well-known binary, in the ISO flavour.
class WkbCursor {
 public:
  explicit WkbCursor(std::string_view bytes) : rest_(bytes) {}

  bool IsWellFormed() { return SkipShape(0) && rest_.empty(); }

 private:
  bool Skip(uint64_t bytes) {
    if (bytes > rest_.size()) return false;
    rest_.remove_prefix(bytes);
    return true;
  }

  bool Read(bool little_endian, uint32_t& word) {
    if (rest_.size() < sizeof word) return false;
    std::memcpy(&word, rest_.data(), sizeof word);
    if (!little_endian) word = std::byteswap(word);
    return Skip(sizeof word);
  }

  bool SkipShape(int depth) {
    enum Kind : uint8_t { kPoint = 1, kLine = 2, kPolygon = 3, kCollection = 7, kSurface = 15, kTriangle = 17 };
    if (rest_.empty() || static_cast<uint8_t>(rest_[0]) > 1 || depth > kMaxNesting) return false;
    const bool little_endian = rest_[0] == 1;
    uint32_t code = 0;
    if (!Skip(1) || !Read(little_endian, code) || code >= 4000) return false;
    const uint32_t kind = code % 1000;
    if (kind < kPoint || kind > kTriangle || (kind > kCollection && kind < kSurface)) return false;
    // The thousands say whether points have Z, M or both.
    const uint64_t point_bytes = sizeof(double) * (2 + std::popcount(code / 1000));
    if (kind == kPoint) return Skip(point_bytes);
    uint32_t parts = 0;
    if (!Read(little_endian, parts)) return false;
    if (kind == kLine) return Skip(parts * point_bytes);
    for (uint32_t points = 0; parts > 0; --parts) {
      const bool is_ring = kind == kPolygon || kind == kTriangle;
      if (!(is_ring ? Read(little_endian, points) && Skip(points * point_bytes) : SkipShape(depth + 1))) return false;
    }
    return true;
  }

  std::string_view rest_;
};

Status CheckValues(const TableSchema& schema, const Field& field, const Column& column, const Context& context) {
  const auto inside = [&](const auto& foreign) { return FindNested({&field, 1}, foreign.first) != nullptr; };
  if (std::ranges::none_of(schema.foreign_types, inside) || column->GetNullCount() == column->length) return {};
  const auto refuse = [&](std::string_view why) {
    return Invalid("column \"{}\" has the type {}, {}", PathsOf(schema.fields)[field.id],
                   schema.foreign_types.at(field.id), why);
  };
  if (schema.IsUnknown(field.id)) return refuse("so it takes only nulls until it is given another");
  if (field.type.id == TypeId::kVarBinary) {
    const Strings values(*column);
    const Validity valid(*column);
    for (int64_t row = 0; row < column->length; ++row) {
      if (valid[row] && !WkbCursor(values[row]).IsWellFormed()) return refuse("but a value is not WKB");
    }
    return {};
  }
  const bool is_list = field.type.id == TypeId::kArray;
  const Column parts = is_list || field.type.id == TypeId::kMap ? LIMNO_TRY(Flatten(column, context)).elements : column;
  for (size_t i = 0; i < field.type.children.size(); ++i) {
    const Column child = is_list ? parts : LIMNO_TRY(Masked(FieldOf(*parts, i), *parts, context));
    LIMNO_TRY(CheckValues(schema, field.type.children[i], child, context));
  }
  return {};
}

Schema Holding(Fields fields, std::span<const int32_t> ids) {
  Schema kept;
  for (Field field : fields) {
    field.type.children = Holding(field.type.children, ids);
    if (!field.type.children.empty() || std::ranges::contains(ids, field.id)) kept.push_back(std::move(field));
  }
  return kept;
}

}  // namespace

Schema KeyFields(const TableSchema& schema) { return Holding(schema.fields, schema.identifier_ids); }

Schema WithoutUnknowns(const TableSchema& schema, Fields fields) {
  Schema kept;
  for (const Field& field : fields) {
    if (!schema.IsUnknown(field.id))
      kept.emplace_back(field).type.children = WithoutUnknowns(schema, field.type.children);
  }
  return kept;
}

Status CheckForeignValues(const TableSchema& schema, const Batch& rows, const Context& context) {
  for (size_t i = 0; i < schema.fields.size(); ++i)
    LIMNO_TRY(CheckValues(schema, schema.fields[i], rows.columns[i], context));
  return {};
}

}  // namespace limno::iceberg

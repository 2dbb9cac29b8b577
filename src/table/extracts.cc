#include "table/extracts.h"

#include <algorithm>

#include <arrow/array/data.h>

#include "base/try.h"
#include "model/characters.h"

namespace limno {
namespace {

// Above the ids of columns, and below those that the formats keep for themselves.
constexpr int32_t kFirstId = 1'000'000'000;
constexpr int32_t kMostExtracts = 100'000;

Result<Extracts::Bound> BindOne(const Extract& extract, int32_t id, Fields table) {
  const Field& column = table[LIMNO_TRY(ResolveColumn(table, extract.column))];
  if (column.type.id != TypeId::kVariant) {
    return Invalid("column \"{}\" is {}, not VARIANT", column.name, ToString(column.type));
  }
  if (!extract.type.nullable) return Invalid("it cannot be NOT NULL, as it is null where its path is missing");
  if (IsNested(extract.type) && extract.type.id != TypeId::kVariant) {
    return Unsupported("it cannot be {}; use VARIANT for an object or an array", ToString(extract.type));
  }
  const DataType type = extract.type.id == TypeId::kVariant ? VariantType() : extract.type;
  return Extracts::Bound{{id, extract.name, type}, column, {LIMNO_TRY(ParseVariantPath(extract.path)), type}};
}

}  // namespace

Result<Extracts> Extracts::Bind(std::span<const Extract> extracts, Fields table) {
  if (extracts.size() > kMostExtracts) return Unsupported("a scan may have {} extracts at most", kMostExtracts);
  Extracts all;
  std::vector<std::string> names = FieldNames(table);
  for (const Extract& extract : extracts) {
    if (extract.name.empty()) return Invalid("an extract needs a name");
    if (std::ranges::any_of(names, [&](const std::string& name) { return SameLetters(name, extract.name); })) {
      return Invalid("extract \"{}\": a column or another extract has that name", extract.name);
    }
    names.push_back(extract.name);
    const auto id = kFirstId + static_cast<int32_t>(all.bound_.size());
    all.bound_.push_back(LIMNO_TRY(Naming(std::format("extract \"{}\"", extract.name), BindOne(extract, id, table))));
  }
  return all;
}

bool Extracts::HasId(int32_t id) { return id >= kFirstId && id < kFirstId + kMostExtracts; }

Schema Extracts::fields() const {
  Schema fields;
  for (const Bound& extract : bound_) fields.push_back(extract.field);
  return fields;
}

const Extracts::Bound* Extracts::Find(int32_t id) const {
  return id >= kFirstId && id - kFirstId < std::ssize(bound_) ? &bound_[id - kFirstId] : nullptr;
}

Schema Extracts::Sources(Fields fields) const {
  Schema sources;
  for (const Field& field : fields) {
    const Bound* extract = Find(field.id);
    const Field& source = extract == nullptr ? field : extract->column;
    if (FindField(sources, source.id) == nullptr) sources.push_back(source);
  }
  return sources;
}

Result<Batch> Extracts::Compute(Fields fields, const Batch& sources, const Context& context) const {
  const Schema source_fields = Sources(fields);
  Batch batch{sources.rows};
  for (const Field& field : fields) {
    const Bound* extract = Find(field.id);
    Column column = sources.columns[PositionOf(source_fields, extract == nullptr ? field.id : extract->column.id)];
    if (extract != nullptr) {
      column = LIMNO_TRY(Naming(std::format("column \"{}\"", extract->column.name),
                                ExtractPart(*column, extract->column.type, extract->part, context)));
    }
    batch.columns.push_back(std::move(column));
  }
  return batch;
}

Result<ExtractCursor> ExtractCursor::Open(FileReader& file, const Field& stored,
                                          std::vector<const VariantPart*> parts) {
  ExtractCursor cursor;
  cursor.needed_ = NeededFor(LIMNO_TRY(file.StoredType(stored)), parts);
  cursor.parts_ = std::move(parts);
  const Field needed{stored.id, stored.name, cursor.needed_};
  cursor.cursor_ = LIMNO_TRY(file.NewCursor({&needed, 1}));
  return cursor;
}

Result<std::vector<Column>> ExtractCursor::Read(const RowSelection& rows, const Context& context) {
  const Batch stored = LIMNO_TRY(cursor_->Read(rows));
  std::vector<Column> columns;
  columns.reserve(parts_.size());
  for (const VariantPart* part : parts_) {
    columns.push_back(LIMNO_TRY(ExtractPart(*stored.columns[0], needed_, *part, context)));
  }
  return columns;
}

}  // namespace limno

#include "file/avro/plan.h"

#include <optional>

#include <arrow/type.h>

#include "base/try.h"

namespace limno::avro {
namespace {

using ArrowType = std::shared_ptr<arrow::DataType>;

const StoredType kMapKey{.kind = Kind::kString};

std::optional<Op> OpFor(const StoredType& stored, const DataType& type) {
  using enum TypeId;
  const auto when = [](bool fits, Op op) { return fits ? std::optional(op) : std::nullopt; };
  const bool integer = stored.kind == Kind::kInt || stored.kind == Kind::kLong;
  const bool bytes = stored.kind == Kind::kBytes || stored.kind == Kind::kString || stored.kind == Kind::kFixed;
  switch (type.id) {
    case kBoolean:
      return when(stored.kind == Kind::kBoolean, Op::kBoolean);
    case kTinyInt:
      return when(integer, Op::kInt8);
    case kSmallInt:
      return when(integer, Op::kInt16);
    case kInt:
    case kDate:
      return when(integer, Op::kInt32);
    case kBigInt:
      return when(integer, Op::kInt64);
    case kTime:
      if (type.precision <= 3) return when(stored.kind == Kind::kInt, Op::kInt32);
      [[fallthrough]];
    case kTimestamp:
    case kTimestampTz: {
      const bool same_unit = stored.ticks_per_second == 0 || stored.ticks_per_second == TicksPerSecond(type);
      return when(stored.kind == Kind::kLong || (integer && !same_unit),
                  same_unit ? Op::kInt64 : Op::kRescaledTimestamp);
    }
    case kFloat:
      return when(stored.kind == Kind::kFloat, Op::kFloat);
    case kDouble:
      return when(stored.kind == Kind::kDouble, Op::kDouble);
    case kDecimal:
      return when(bytes && stored.scale == type.scale, Op::kDecimal);
    case kArray:
      return when(stored.kind == Kind::kArray, Op::kList);
    case kMap:
    case kMultiset: {
      const bool pairs = stored.kind == Kind::kArray && stored.children[0].type->kind == Kind::kRecord &&
                         stored.children[0].type->children.size() == 2;
      return when(pairs || stored.kind == Kind::kMap, Op::kList);
    }
    case kRow:
      return when(stored.kind == Kind::kRecord, Op::kStruct);
    default:
      return when(bytes, Op::kBytes);
  }
}

Result<Step> PlanValue(const StoredType& declared, const DataType& type, const ArrowType& arrow_type);

Status PlanFields(const StoredType& record, Fields fields, Step& step) {
  step.fields = fields;
  step.children.resize(record.children.size());
  for (size_t i = 0; i < record.children.size(); ++i) step.children[i].stored = record.children[i].type;
  for (size_t i = 0; i < fields.size(); ++i) {
    const StoredChild* stored = FindStored(record, fields[i]);
    if (stored == nullptr || stored->type->kind == Kind::kNull) continue;
    Step& child = step.children[stored - record.children.data()];
    if (child.op != Op::kSkip) return Invalid("column \"{}\" is asked for twice", fields[i].name);
    Result<Step> planned = PlanValue(*stored->type, fields[i].type, step.arrow_type->field(i)->type());
    if (!planned.ok()) return Naming(std::format("column \"{}\"", fields[i].name), Status(planned.error()));
    child = *std::move(planned);
    child.position = i;
  }
  return {};
}

Result<Step> PlanEntries(const StoredType& map, const DataType& type, const ArrowType& arrow_type) {
  Step entries{.op = Op::kStruct, .arrow_type = arrow_type, .fields = type.children};
  const StoredType& items = *map.children[0].type;
  for (size_t i = 0; i < 2; ++i) {
    const StoredType& stored = map.kind == Kind::kArray ? *items.children[i].type : (i == 0 ? kMapKey : items);
    entries.children.push_back(LIMNO_TRY(PlanValue(stored, type.children[i].type, arrow_type->field(i)->type())));
    entries.children[i].position = i;
  }
  return entries;
}

Result<Step> PlanValue(const StoredType& declared, const DataType& type, const ArrowType& arrow_type) {
  Step step{.nullable = type.nullable, .stored = &declared, .type = &type, .arrow_type = arrow_type};
  step.value_branch = static_cast<int8_t>(ValueBranch(declared));
  if (step.value_branch >= 0) step.stored = declared.children[step.value_branch].type;
  const StoredType& stored = *step.stored;
  const std::optional<Op> op = OpFor(stored, type);
  if (!op) return Corrupt("the stored Avro {} cannot be read as {}", KindName(stored.kind), ToString(type));
  step.op = *op;
  if (stored.kind == Kind::kFixed) step.fixed_size = stored.size;
  if (step.op == Op::kStruct) {
    LIMNO_TRY(PlanFields(stored, type.children, step));
  } else if (step.op == Op::kList) {
    const ArrowType& items = arrow_type->field(0)->type();
    step.children.push_back(LIMNO_TRY(type.id == TypeId::kArray
                                          ? PlanValue(*stored.children[0].type, type.children[0].type, items)
                                          : PlanEntries(stored, type, items)));
  }
  return step;
}

}  // namespace

Result<Step> PlanRecord(const StoredType& record, Fields fields) {
  Step root{.op = Op::kStruct, .arrow_type = arrow::struct_(ToArrow(fields)->fields())};
  LIMNO_TRY(PlanFields(record, fields, root));
  return root;
}

}  // namespace limno::avro

#include "merge/aggregate.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "merge/functions/functions.h"

namespace limno {
namespace {

// The columns that a function takes.
struct Domain {
  std::string_view description;
  bool (*holds)(const DataType& type);
};

constexpr Domain kAny{"any column", [](const DataType&) { return true; }};
constexpr Domain kOrdered{"a column that is not nested", [](const DataType& type) { return !IsNested(type); }};
constexpr Domain kNumber{
    "a number", [](const DataType& type) { return type.id >= TypeId::kTinyInt && type.id <= TypeId::kDecimal; }};
constexpr Domain kBoolean{"a BOOLEAN", [](const DataType& type) { return type.id == TypeId::kBoolean; }};
constexpr Domain kString{
    "a STRING", [](const DataType& type) { return type.id == TypeId::kVarChar && type.precision == kUnlimitedLength; }};
constexpr Domain kBytes{"BYTES or a VARBINARY", [](const DataType& type) { return type.id == TypeId::kVarBinary; }};
constexpr Domain kArray{"an ARRAY", [](const DataType& type) { return type.id == TypeId::kArray; }};
constexpr Domain kMap{"a MAP", [](const DataType& type) { return type.id == TypeId::kMap; }};
constexpr Domain kRows{"an ARRAY of ROWs", [](const DataType& type) {
                         return type.id == TypeId::kArray && type.children[0].type.id == TypeId::kRow;
                       }};
constexpr Domain kRowMap{"a MAP to ROWs of two or more fields", [](const DataType& type) {
                           return type.id == TypeId::kMap && type.children[1].type.id == TypeId::kRow &&
                                  type.children[1].type.children.size() >= 2;
                         }};

struct Entry {
  std::string_view name;
  Function function;
  Domain domain;
  Result<Column> (*run)(const AggregateInput& input);
  bool retracts = false;
};

constexpr auto kFunctions = std::to_array<Entry>({
    {"sum", Function::kSum, kNumber, Calculate, true},
    {"product", Function::kProduct, kNumber, Calculate, true},
    {"min", Function::kMin, kOrdered, Pick},
    {"max", Function::kMax, kOrdered, Pick},
    {"bool_and", Function::kBoolAnd, kBoolean, Pick},
    {"bool_or", Function::kBoolOr, kBoolean, Pick},
    {"first_value", Function::kFirstValue, kAny, Pick},
    {"first_non_null_value", Function::kFirstNonNull, kAny, Pick},
    {"first_not_null_value", Function::kFirstNonNull, kAny, Pick},
    {"last_value", Function::kLastValue, kAny, Pick, true},
    {"last_non_null_value", Function::kLastNonNull, kAny, Pick, true},
    {"primary-key", Function::kLatest, kAny, Pick, true},
    {"listagg", Function::kListAgg, kString, JoinTexts},
    {"collect", Function::kCollect, kArray, MergeCollections, true},
    {"merge_map", Function::kMergeMap, kMap, MergeCollections, true},
    {"merge_map_with_keytime", Function::kMergeMapByTime, kRowMap, MergeCollections},
    {"nested_update", Function::kNestedUpdate, kRows, MergeCollections, true},
    {"nested_partial_update", Function::kNestedPartialUpdate, kRows, MergeCollections},
    {"rbm32", Function::kBitmap32, kBytes, UniteBitmaps},
    {"rbm64", Function::kBitmap64, kBytes, UniteBitmaps},
    {"hll_sketch", Function::kHllSketch, kBytes, UniteSketches},
    {"theta_sketch", Function::kThetaSketch, kBytes, UniteSketches},
});

const Entry& EntryOf(Function function) { return *std::ranges::find(kFunctions, function, &Entry::function); }

Result<const Field*> NestedField(Fields fields, std::string_view name, std::string_view setting) {
  if (const Field* field = FindField(fields, name)) return field;
  return Invalid("its {} \"{}\" is not among the fields of its rows: {}", setting, name, Join(FieldNames(fields)));
}

Status CheckNestedRows(const Aggregate& aggregate, Fields fields) {
  const bool needs_key = aggregate.function == Function::kNestedPartialUpdate || !aggregate.nested_sequence.empty() ||
                         aggregate.null_keys != NullKeys::kMerge;
  if (needs_key && aggregate.nested_key.empty()) return Invalid("it needs a nested-key");
  for (const std::string& name : aggregate.nested_key) LIMNO_TRY(NestedField(fields, name, "nested-key"));
  for (const std::string& name : aggregate.nested_sequence) {
    if (!IsNested(LIMNO_TRY(NestedField(fields, name, "nested-sequence-field"))->type)) continue;
    return Unsupported("its nested-sequence-field \"{}\" is itself nested", name);
  }
  return {};
}

Status CheckTimeField(const Aggregate& aggregate, Fields fields) {
  const Field* time =
      aggregate.time_field.empty() ? &fields.back() : LIMNO_TRY(NestedField(fields, aggregate.time_field, "ts-field"));
  if (IsText(time->type)) return {};
  return Invalid("its ts-field \"{}\" is {}, not a string", time->name, ToString(time->type));
}

}  // namespace

bool Aggregate::takes_retractions() const { return ignore_retract || EntryOf(function).retracts; }

Result<Function> ParseFunction(std::string_view name) {
  if (const auto* entry = std::ranges::find(kFunctions, name, &Entry::name); entry != kFunctions.end()) {
    return entry->function;
  }
  std::vector<std::string> names;
  names.reserve(kFunctions.size());
  for (const Entry& entry : kFunctions) names.emplace_back(entry.name);
  return Unsupported("there is no aggregate function \"{}\"{}", name, DidYouMean(name, names));
}

std::string_view NameOf(Function function) { return EntryOf(function).name; }

Status CheckAggregate(const Aggregate& aggregate, const DataType& type) {
  const Entry& entry = EntryOf(aggregate.function);
  if (!entry.domain.holds(type)) {
    return Invalid("{} needs {}, not {}", entry.name, entry.domain.description, ToString(type));
  }
  switch (aggregate.function) {
    case Function::kNestedUpdate:
    case Function::kNestedPartialUpdate:
      return CheckNestedRows(aggregate, type.children[0].type.children);
    case Function::kMergeMapByTime:
      return CheckTimeField(aggregate, type.children[1].type.children);
    default:
      return {};
  }
}

Result<Column> ColumnOf(const AggregateInput& input, std::span<const uint8_t> present, arrow::BufferVector buffers) {
  const int64_t nulls = std::ranges::count(present, 0);
  buffers.emplace(buffers.begin());
  if (nulls > 0) {
    buffers[0] = LIMNO_TRY(MakeBitmap(std::ssize(present), input.context, [&](int64_t i) { return present[i]; }));
  }
  return arrow::ArrayData::Make(input.sources[0]->type, std::ssize(present), std::move(buffers), nulls);
}

Result<Column> Aggregated(AggregateInput input) {
  const Aggregate& aggregate = input.aggregate;
  const Entry& entry = EntryOf(aggregate.function);
  if (input.timeline.plain) return entry.run(input);
  std::vector<Step> steps(std::from_range, input.timeline.steps);
  // Java puts late elements at the end, unless the function is wrapped to ignore retractions.
  const bool appends_late = aggregate.function == Function::kCollect && !aggregate.ignore_retract;
  for (Step& step : steps) {
    if (step.action == Action::kAddLate && appends_late) step.action = Action::kAdd;
    if (step.action != Action::kRetract && step.action != Action::kRetractLate) continue;
    if (!aggregate.takes_retractions()) return Invalid("{} cannot retract a value; set ignore-retract", entry.name);
    if (aggregate.ignore_retract) step.action = Action::kSkip;
  }
  input.timeline.steps = steps;
  return entry.run(input);
}

}  // namespace limno

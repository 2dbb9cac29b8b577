#include "paimon/read/merge_engine.h"

#include <algorithm>
#include <array>
#include <set>

#include "paimon/read/sections.h"

namespace limno::paimon {
namespace {

using namespace option;

constexpr std::string_view kPrefix = "fields.";
constexpr std::string_view kRemovingGroups = "partial-update.remove-record-on-sequence-group";

template <auto kMember>
Status FunctionName(std::string_view text, auto& options) {
  options.*kMember = LIMNO_TRY(ParseFunction(text));
  return {};
}

template <auto kMember>
Status Names(std::string_view text, Aggregate& aggregate) {
  aggregate.*kMember = SplitList(text);
  return {};
}

constexpr auto kEngineSpecs = std::to_array<OptionSpec<EngineOptions>>({
    {"fields.default-aggregate-function", "", "The function of columns that name none.",
     FunctionName<&EngineOptions::default_function>},
    {"aggregation.remove-record-on-delete", "false", "A -D row removes its key, and does not retract values.",
     Flag<&EngineOptions::aggregation_removes>},
    {"partial-update.remove-record-on-delete", "false", "A -D row removes its key, and -U rows are passed over.",
     Flag<&EngineOptions::partial_update_removes>},
    {kRemovingGroups, "", "Sequence columns by which a -D row that is not late removes its key.",
     Text<&EngineOptions::removing_sequences>},
});

constexpr auto kNullKeys = std::to_array<std::string_view>({"merge", "ignore", "error"});

constexpr auto kAggregateSpecs = std::to_array<OptionSpec<Aggregate>>({
    {"aggregate-function", "", "How the column's values combine.", FunctionName<&Aggregate::function>},
    {"ignore-retract", "false", "-D and -U rows leave the column as it is.", Flag<&Aggregate::ignore_retract>},
    {"sum.fail-on-overflow", "false", "A sum of integers that overflows is an error, and does not wrap around.",
     Flag<&Aggregate::checks_sums>},
    {"product.fail-on-overflow", "false", "The same for a product.", Flag<&Aggregate::checks_products>},
    {"distinct", "false", "collect and listagg keep each element once.", Flag<&Aggregate::distinct>},
    {"list-agg-delimiter", ",", "What listagg puts between values.", Text<&Aggregate::delimiter>},
    {"nested-key", "", "The fields that tell nested rows apart.", Names<&Aggregate::nested_key>},
    {"nested-sequence-field", "", "The fields that say which of two nested rows is newer.",
     Names<&Aggregate::nested_sequence>},
    {"nested-key-null-strategy", "merge", "For a nested row with a null in its key: merge, ignore or error.",
     Choice<&Aggregate::null_keys, kNullKeys>},
    {"count-limit", "2147483647", "The most rows that nested_update keeps.", Count<&Aggregate::count_limit, INT32_MIN>},
    {"ts-field", "", "The field by which merge_map_with_keytime orders values. The default is the last.",
     Text<&Aggregate::time_field>},
});

std::string KeyOf(const Field& field, std::string_view key) { return std::format("{}{}.{}", kPrefix, field.name, key); }

// The middle of `fields.<columns>.<key>`.
std::optional<std::string_view> ColumnsIn(std::string_view option, std::string_view key) {
  if (!option.starts_with(kPrefix)) return std::nullopt;
  option.remove_prefix(kPrefix.size());
  if (!option.ends_with(std::format(".{}", key))) return std::nullopt;
  return option.substr(0, option.size() - key.size() - 1);
}

Result<Field> ColumnNamed(const TableSchema& schema, std::string_view name) {
  if (const Field* field = FindField(schema.fields, name)) return *field;
  return Invalid("there is no column \"{}\"{}", name, DidYouMean(name, FieldNames(schema.fields)));
}

// Absent if neither the column nor `fallback` names a function.
Result<std::optional<Aggregate>> AggregateOf(const TableSchema& schema, const Field& field,
                                             std::optional<Function> fallback) {
  if (!fallback && !schema.raw_options.contains(KeyOf(field, "aggregate-function"))) return std::nullopt;
  Aggregate aggregate{.function = fallback.value_or(Function::kLastNonNull)};
  for (OptionSpec<Aggregate> spec : kAggregateSpecs) {
    const std::string key = KeyOf(field, spec.key);
    spec.key = key;
    LIMNO_TRY(ApplyOptions<Aggregate>({&spec, 1}, schema.raw_options, aggregate));
  }
  LIMNO_TRY(Naming(std::format("column \"{}\"", field.name), CheckAggregate(aggregate, field.type)));
  return aggregate;
}

Result<Schema> GroupColumns(const TableSchema& schema, std::string_view names) {
  Schema columns;
  for (const std::string& name : SplitList(names)) {
    if (std::ranges::contains(schema.primary_key, name)) return Invalid("\"{}\" is of the primary key", name);
    columns.push_back(LIMNO_TRY(ColumnNamed(schema, name)));
  }
  if (columns.empty()) return Invalid("it names no column");
  return columns;
}

Result<SequenceGroup> GroupOf(const TableSchema& schema, std::string_view sequence, std::string_view members,
                              std::set<int32_t>& grouped) {
  SequenceGroup group{LIMNO_TRY(GroupColumns(schema, sequence))};
  if (const auto nested = std::ranges::find_if(group.sequence, IsNested, &Field::type);
      nested != group.sequence.end()) {
    return Unsupported("the sequence column \"{}\" is nested", nested->name);
  }
  for (const Field& field : UnionOf(group.sequence, LIMNO_TRY(GroupColumns(schema, members)))) {
    if (!grouped.insert(field.id).second) return Invalid("\"{}\" is in another sequence group too", field.name);
    if (FindField(group.sequence, field.id) == nullptr) group.members.push_back(field.id);
  }
  return group;
}

Status AddSequenceGroups(const TableSchema& schema, const EngineOptions& options, Fold& fold) {
  std::vector<std::string> removing = SplitList(options.removing_sequences);
  std::set<int32_t> grouped;
  for (const auto& [key, members] : schema.raw_options) {
    const std::optional<std::string_view> sequence = ColumnsIn(key, "sequence-group");
    if (!sequence) continue;
    SequenceGroup group = LIMNO_TRY(Naming("option " + key, GroupOf(schema, *sequence, members, grouped)));
    for (const Field& field : group.sequence) group.removes |= std::erase(removing, field.name) > 0;
    fold.sequence_groups.push_back(std::move(group));
  }
  if (removing.empty()) return {};
  return Invalid("option {}: \"{}\" is not the sequence of a sequence group", kRemovingGroups, removing[0]);
}

Status AddPartialUpdate(const TableSchema& schema, const EngineOptions& options, Fold& fold) {
  LIMNO_TRY(AddSequenceGroups(schema, options, fold));
  fold.removes_on_delete = options.partial_update_removes;
  if (fold.ignores_retractions && (fold.removes_on_delete || !options.removing_sequences.empty())) {
    return Invalid("options ignore-delete and {} exclude each other",
                   fold.removes_on_delete ? "partial-update.remove-record-on-delete" : kRemovingGroups);
  }
  if (fold.removes_on_delete && !fold.sequence_groups.empty()) {
    return Invalid("option partial-update.remove-record-on-delete cannot go with sequence groups; use {}",
                   kRemovingGroups);
  }
  for (auto& [id, member] : fold.members) {
    const auto orders = [&](const SequenceGroup& group) { return FindField(group.sequence, id) != nullptr; };
    const auto protects = [&](const SequenceGroup& group) { return std::ranges::contains(group.members, id); };
    if (std::ranges::any_of(fold.sequence_groups, orders)) continue;
    member.aggregate = LIMNO_TRY(AggregateOf(schema, member.field, options.default_function));
    if (!member.aggregate || member.aggregate->function == Function::kLastNonNull) continue;
    if (std::ranges::any_of(fold.sequence_groups, protects)) continue;
    return Invalid("column \"{}\": in a partial-update table, {} needs a sequence group", member.field.name,
                   NameOf(member.aggregate->function));
  }
  return {};
}

Status AddAggregation(const TableSchema& schema, const EngineOptions& options, Fold& fold) {
  // Java drops such rows as it writes, but obeys those that are stored.
  fold.ignores_retractions = false;
  fold.removes_on_delete = options.aggregation_removes;
  for (auto& [id, member] : fold.members) {
    const bool orders = FindField(schema.sequence_fields, id) != nullptr;
    const Function fallback = orders ? Function::kLastValue : options.default_function.value_or(Function::kLastNonNull);
    member.aggregate = LIMNO_TRY(AggregateOf(schema, member.field, fallback));
    if (orders) member.aggregate->function = fallback;
    if (!fold.removes_on_delete || !member.aggregate->ignore_retract) continue;
    return Invalid("options aggregation.remove-record-on-delete and {} exclude each other",
                   KeyOf(member.field, "ignore-retract"));
  }
  return {};
}

// A slip in a column's name would leave it with another function.
Status CheckColumnNames(const TableSchema& schema) {
  for (const auto& [key, value] : schema.raw_options) {
    for (const OptionSpec<Aggregate>& spec : kAggregateSpecs) {
      const std::optional<std::string_view> name = ColumnsIn(key, spec.key);
      if (name) LIMNO_TRY(Naming("option " + key, ColumnNamed(schema, *name)));
    }
  }
  return {};
}

}  // namespace

std::span<const OptionSpec<EngineOptions>> EngineSpecs() { return kEngineSpecs; }
std::span<const OptionSpec<Aggregate>> AggregateSpecs() { return kAggregateSpecs; }

Result<std::shared_ptr<const Fold>> FoldOf(const TableSchema& schema) {
  const MergeEngine engine = schema.options.merge_engine;
  if (!schema.keyed() || engine == MergeEngine::kDeduplicate) return nullptr;
  auto fold = std::make_shared<Fold>();
  fold->kind_id = KindField().id;
  fold->ignores_retractions = schema.options.ignore_delete;
  if (engine == MergeEngine::kFirstRow) {
    fold->engine = Fold::Engine::kFirstRow;
    return fold;
  }
  EngineOptions options;
  LIMNO_TRY(ApplyOptions(EngineSpecs(), schema.raw_options, options));
  for (const Field& field : schema.fields) {
    if (!std::ranges::contains(schema.primary_key, field.name)) fold->members[field.id] = {field};
  }
  const bool partial = engine == MergeEngine::kPartialUpdate;
  fold->engine = partial ? Fold::Engine::kPartialUpdate : Fold::Engine::kAggregation;
  LIMNO_TRY(partial ? AddPartialUpdate(schema, options, *fold) : AddAggregation(schema, options, *fold));
  return fold;
}

Status CheckMergeEngine(const TableSchema& schema) {
  LIMNO_TRY(CheckColumnNames(schema));
  LIMNO_TRY(FoldOf(schema));
  for (const Field& field : schema.sequence_fields) {
    const std::string key = KeyOf(field, "aggregate-function");
    if (schema.raw_options.contains(key)) return Invalid("option {}: a sequence.field takes no function", key);
  }
  const Options& options = schema.options;
  if (options.merge_engine != MergeEngine::kFirstRow) return {};
  if (!schema.sequence_fields.empty()) return Invalid("a first-row table cannot have a sequence.field");
  if (options.deletion_vectors) return Invalid("a first-row table replaces no rows, so it has no deletion vectors");
  if (options.changelog_producer == ChangelogProducer::kNone ||
      options.changelog_producer == ChangelogProducer::kLookup) {
    return {};
  }
  return Invalid("the changelog-producer of a first-row table is none or lookup");
}

}  // namespace limno::paimon

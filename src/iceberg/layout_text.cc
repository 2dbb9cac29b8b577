#include "iceberg/layout_text.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "base/try.h"
#include "iceberg/columns.h"
#include "model/characters.h"
#include "table/column_edits.h"

namespace limno::iceberg {
namespace {

using Kind = Transform::Kind;
using Paths = std::map<int32_t, std::string>;

struct Function {
  std::string_view name;
  Kind kind;
  /// Of a partition field's name.
  std::string_view suffix;
};

constexpr auto kFunctions = std::to_array<Function>({
    {"identity", Kind::kIdentity, ""},
    {"year", Kind::kYear, "_year"},
    {"month", Kind::kMonth, "_month"},
    {"day", Kind::kDay, "_day"},
    {"hour", Kind::kHour, "_hour"},
    {"bucket", Kind::kBucket, "_bucket"},
    {"truncate", Kind::kTruncate, "_trunc"},
});

struct Term {
  int32_t source_id = 0;
  Transform transform;

  bool Matches(const PartitionField& field) const {
    return field.source_id == source_id && field.transform == transform;
  }
};

bool HasParameter(Kind kind) { return kind == Kind::kBucket || kind == Kind::kTruncate; }
bool IsOfTime(Kind kind) { return kind >= Kind::kYear && kind <= Kind::kHour; }

// Leaves only the column in `text`.
Result<Transform> CutTransform(std::string_view& text) {
  const size_t open = text.find('(');
  if (open == std::string_view::npos || !text.ends_with(')')) return Transform{};
  const std::string name = Lower(Trim(text.substr(0, open)));
  const auto function = std::ranges::find_if(
      kFunctions, [&](const Function& known) { return name == known.name || name == std::format("{}s", known.name); });
  if (function == kFunctions.end()) {
    return Invalid("there is no transform \"{}\"; use year, month, day, hour, bucket or truncate", name);
  }
  text = Trim(text.substr(open + 1, text.size() - open - 2));
  if (!HasParameter(function->kind)) return Transform{.kind = function->kind};
  const size_t comma = text.find(',');
  const Result<int64_t> number = ParseInteger(Trim(text.substr(0, comma)));
  if (comma == std::string_view::npos || !number.ok() || *number < 1 || *number > INT32_MAX) {
    return Invalid("{0} takes a number above 0 and a column, as in {0}(16, id)", function->name);
  }
  text = Trim(text.substr(comma + 1));
  return Transform{.kind = function->kind, .parameter = static_cast<int32_t>(*number)};
}

Result<Term> ParseTerm(std::string_view text, const TableSchema& schema) {
  Term term;
  if (!FieldsOnPath(schema.fields, text).ok()) {
    text = Trim(text);
    term.transform = LIMNO_TRY(CutTransform(text));
    if (text.size() > 2 && text.front() == text.back() && (text[0] == '`' || text[0] == '"')) {
      text = text.substr(1, text.size() - 2);
    }
  }
  const std::vector<const Field*> path = LIMNO_TRY(FieldsOnPath(schema.fields, text));
  const auto is_row = [](const Field* field) { return field->type.id == TypeId::kRow; };
  if (!std::all_of(path.begin() + 1, path.end(), is_row)) return Invalid("\"{}\" is inside a collection", text);
  if (IsNested(path[0]->type) || path[0]->id < 0 || schema.foreign_types.contains(path[0]->id)) {
    return Invalid("column \"{}\" has a type whose values have no order", text);
  }
  LIMNO_TRY(Naming(std::format("column \"{}\"", text), CheckTransform(term.transform, path[0]->type)));
  term.source_id = path[0]->id;
  return term;
}

std::string TermText(const auto& field, const Paths& paths) {
  const auto path = paths.find(field.source_id);
  std::string column = path == paths.end() ? std::format("field {}", field.source_id) : path->second;
  const Transform& transform = field.transform;
  if (transform.kind == Kind::kIdentity) return column;
  if (!HasParameter(transform.kind)) return std::format("{}({})", ToString(transform), column);
  const auto function = std::ranges::find(kFunctions, transform.kind, &Function::kind);
  return std::format("{}({}, {})", function->name, transform.parameter, column);
}

Result<std::vector<Term>> ParsePartitionTerms(std::span<const std::string> texts, const TableSchema& schema) {
  std::vector<Term> terms;
  for (const std::string& text : texts) {
    const Term term = LIMNO_TRY(ParseTerm(text, schema));
    const bool repeats = std::ranges::any_of(terms, [&](const Term& other) {
      return other.source_id == term.source_id &&
             (other.transform == term.transform || (IsOfTime(other.transform.kind) && IsOfTime(term.transform.kind)));
    });
    if (repeats) return Invalid("{} repeats what an earlier term says of its column", text);
    // Otherwise a key's new row could land in another partition than its old one.
    if (!schema.identifier_ids.empty() && !std::ranges::contains(schema.identifier_ids, term.source_id)) {
      return Invalid("column \"{}\" is not in the primary key", PathsOf(schema.fields)[term.source_id]);
    }
    terms.push_back(term);
  }
  return terms;
}

// Readers join the fields of all specs into one row, so a name is never given twice.
std::string NameFor(const Term& term, int32_t id, const Paths& paths, std::set<std::string> taken) {
  const Kind kind = term.transform.kind;
  for (const auto& [column, path] : paths) {
    if (kind != Kind::kIdentity || column != term.source_id) taken.insert(path);
  }
  std::string name =
      paths.at(term.source_id) + std::string(std::ranges::find(kFunctions, kind, &Function::kind)->suffix);
  if (taken.contains(name) && HasParameter(kind)) name += std::format("_{}", term.transform.parameter);
  while (taken.contains(name)) name += std::format("_{}", id);
  return name;
}

bool CutLastWord(std::string_view& text, std::string_view word) {
  const size_t space = text.find_last_of(" \t");
  if (space == std::string_view::npos || !SameLetters(text.substr(space + 1), word)) return false;
  text = Trim(text.substr(0, space));
  return true;
}

Result<SortField> ParseSortField(std::string_view text, const TableSchema& schema) {
  SortField field;
  if (!FieldsOnPath(schema.fields, text).ok()) {
    text = Trim(text);
    const bool first = CutLastWord(text, "first");
    const bool last = !first && CutLastWord(text, "last");
    if ((first || last) && !CutLastWord(text, "nulls")) return Invalid("write NULLS FIRST or NULLS LAST");
    field.descending = !CutLastWord(text, "asc") && CutLastWord(text, "desc");
    field.nulls_first = first || (!last && !field.descending);
  }
  const Term term = LIMNO_TRY(ParseTerm(text, schema));
  field.source_id = term.source_id;
  field.transform = term.transform;
  return field;
}

}  // namespace

Result<PartitionSpec> ParsePartitioning(std::span<const std::string> texts, const TableSchema& schema,
                                        const TableMetadata& table, int format_version) {
  const std::vector<Term> terms = LIMNO_TRY(Naming("partitioning", ParsePartitionTerms(texts, schema)));
  std::vector<PartitionField> earlier;
  for (const PartitionSpec& spec : table.specs) earlier.append_range(spec.fields);
  std::set<std::string> names;
  for (const PartitionField& field : earlier) names.insert(field.name);

  PartitionSpec spec{.id = -1};
  int32_t last_id = table.last_partition_id;
  // Version 1 knows a field by its position: none moves, and one that goes leaves a void.
  if (format_version == 1 && !table.specs.empty()) {
    spec.fields = table.spec().fields;
    for (PartitionField& field : spec.fields) {
      const auto wants = [&](const Term& term) { return term.Matches(field); };
      if (std::ranges::none_of(terms, wants)) field.transform = {.kind = Kind::kVoid};
    }
    last_id = 999 + static_cast<int32_t>(spec.fields.size());
    earlier.clear();
  }
  const Paths paths = PathsOf(schema.fields);
  for (const Term& term : terms) {
    const auto matches = [&](const PartitionField& field) { return term.Matches(field); };
    if (std::ranges::any_of(spec.fields, matches)) continue;
    if (const auto old = std::find_if(earlier.rbegin(), earlier.rend(), matches); old != earlier.rend()) {
      spec.fields.push_back(*old);
    } else {
      ++last_id;
      spec.fields.push_back({term.source_id, last_id, NameFor(term, last_id, paths, names), term.transform});
      names.insert(spec.fields.back().name);
    }
  }
  return spec;
}

Result<SortOrder> ParseSorting(std::span<const std::string> terms, const TableSchema& schema) {
  SortOrder order;
  for (const std::string& text : terms) {
    order.fields.push_back(LIMNO_TRY(Naming("sort order", ParseSortField(text, schema))));
  }
  return order;
}

std::vector<std::string> TermsOf(const PartitionSpec& spec, const TableSchema& schema) {
  const Paths paths = PathsOf(schema.fields);
  std::vector<std::string> terms;
  for (const PartitionField& field : spec.fields) {
    if (field.transform.kind != Kind::kVoid) terms.push_back(TermText(field, paths));
  }
  return terms;
}

std::vector<std::string> TermsOf(const SortOrder& order, const TableSchema& schema) {
  const Paths paths = PathsOf(schema.fields);
  std::vector<std::string> terms;
  for (const SortField& field : order.fields) {
    terms.push_back(TermText(field, paths) + (field.descending ? " DESC" : ""));
    if (field.nulls_first == field.descending) terms.back() += field.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return terms;
}

}  // namespace limno::iceberg

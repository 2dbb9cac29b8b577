#include "limno/types.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "base/try.h"
#include "model/characters.h"
#include "model/literal.h"
#include "model/schema.h"
#include "model/tokens.h"
#include "model/value_text.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using enum TypeId;

struct Spelling {
  std::string_view name;
  TypeId id;
  int32_t precision = 0;
};

// A type's first spelling is the one that `ToString` uses.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"BOOLEAN", kBoolean},
    {"BOOL", kBoolean},
    {"TINYINT", kTinyInt},
    {"SMALLINT", kSmallInt},
    {"INT", kInt},
    {"INTEGER", kInt},
    {"INT32", kInt},
    {"BIGINT", kBigInt},
    {"LONG", kBigInt},
    {"INT64", kBigInt},
    {"FLOAT", kFloat},
    {"REAL", kFloat},
    {"FLOAT32", kFloat},
    {"DOUBLE", kDouble},
    {"FLOAT64", kDouble},
    {"DECIMAL", kDecimal, 10},
    {"NUMERIC", kDecimal, 10},
    {"DEC", kDecimal, 10},
    {"VARCHAR", kVarChar, kUnlimitedLength},
    {"STRING", kVarChar, kUnlimitedLength},
    {"TEXT", kVarChar, kUnlimitedLength},
    {"CHARACTER VARYING", kVarChar, kUnlimitedLength},
    {"CHAR", kChar, 1},
    {"CHARACTER", kChar, 1},
    {"BINARY", kBinary, 1},
    {"VARBINARY", kVarBinary, kUnlimitedLength},
    {"BYTES", kVarBinary, kUnlimitedLength},
    {"BYTEA", kVarBinary, kUnlimitedLength},
    {"DATE", kDate},
    {"TIME", kTime},
    {"TIMESTAMP", kTimestamp, 6},
    {"TIMESTAMP_NTZ", kTimestamp, 6},
    {"DATETIME", kTimestamp, 6},
    {"TIMESTAMP_LTZ", kTimestampTz, 6},
    {"TIMESTAMPTZ", kTimestampTz, 6},
    {"UUID", kUuid},
    {"ARRAY", kArray},
    {"LIST", kArray},
    {"MAP", kMap},
    {"MULTISET", kMultiset},
    {"ROW", kRow},
    {"STRUCT", kRow},
    {"VARIANT", kVariant},
});

DataType Collection(TypeId id, DataType element) {
  DataType type{.id = id, .children = {{.name = id == kArray ? "element" : "key", .type = std::move(element)}}};
  if (id == kMultiset) type.children.push_back({.name = "value", .type = {.id = kInt, .nullable = false}});
  return type;
}

Error UnknownType(const Tokens& tokens) {
  const Token& word = tokens.Peek();
  if (word.kind != Token::Kind::kWord) return tokens.Expected("a type, such as BIGINT or STRING");
  for (const std::string_view name : {"BLOB", "VECTOR", "GEOMETRY", "GEOGRAPHY"}) {
    if (SameLetters(word.text, name)) return Unsupported("the type {} is not supported", name);
  }
  std::vector<std::string> names;
  names.reserve(kSpellings.size());
  for (const Spelling& spelling : kSpellings) names.emplace_back(spelling.name);
  const std::string hint = DidYouMean(word.text, names);
  return tokens.At(word,
                   std::format("\"{}\" is not a type{}", Excerpt(word.text),
                               hint.empty() ? "; use one such as BIGINT, DOUBLE, STRING, DATE or TIMESTAMP" : hint));
}

Result<int32_t> ParseBounded(Tokens& tokens, std::string_view what, int32_t min, int32_t max) {
  const Result<int64_t> number = ParseInteger(tokens.Peek().text);
  if (tokens.Peek().kind != Token::Kind::kNumber || !number.ok() || *number < min || *number > max) {
    return tokens.Expected(std::format("{} from {} to {}", what, min, max));
  }
  tokens.Take();
  return static_cast<int32_t>(*number);
}

Status ParseParameters(Tokens& tokens, DataType& type) {
  const bool has_fraction = type.id == kTime || IsTimestamp(type);
  const bool has_length = IsVariableWidth(type) && type.id != kUuid;
  if ((has_fraction || type.id == kDecimal || has_length) && tokens.Accept("(")) {
    if (type.id == kDecimal) {
      type.precision = LIMNO_TRY(ParseBounded(tokens, "a precision", 1, 38));
      if (tokens.Accept(",")) type.scale = LIMNO_TRY(ParseBounded(tokens, "a scale", 0, type.precision));
    } else {
      type.precision = LIMNO_TRY(has_fraction ? ParseBounded(tokens, "a precision", 0, 9)
                                              : ParseBounded(tokens, "a length", 1, kUnlimitedLength));
    }
    LIMNO_TRY(tokens.Expect(")"));
  }
  if (type.id == kDouble) tokens.Accept("PRECISION");
  if ((type.id == kTime || type.id == kTimestamp) && tokens.Accept("WITHOUT TIME ZONE")) return {};
  if (type.id == kTimestamp && (tokens.Accept("WITH LOCAL TIME ZONE") || tokens.Accept("WITH TIME ZONE"))) {
    type.id = kTimestampTz;
  }
  return {};
}

Status ParseDefault(Tokens& tokens, Field& field) {
  const Token& start = tokens.Peek();
  if (const Literal literal = LIMNO_TRY(ParseLiteral(tokens)); literal.kind != Literal::Kind::kNull) {
    const bool bytes = literal.kind == Literal::Kind::kBytes;
    const Result<Value> value =
        ParseValue(bytes ? FormatValue(literal.text, {.id = kVarBinary}) : literal.text, field.type);
    if (!value.ok()) return tokens.At(start, value.error().message, value.error().kind);
    field.initial_default = field.write_default = FormatValue(*value, field.type);
  }
  if (tokens.Accept("NOT NULL")) field.type.nullable = false;
  if (!field.write_default && !field.type.nullable) return tokens.At(start, "a NOT NULL column cannot default to null");
  return {};
}

Result<DataType> ParseType(Tokens& tokens, int depth);

Result<Schema> ParseFields(Tokens& tokens, int depth) {
  Schema fields;
  std::set<std::string_view> names;
  do {
    const Token& name = tokens.Peek();
    if (!name.IsName() || name.text.empty()) return tokens.Expected("a name and a type, as in id BIGINT");
    if (!names.insert(name.text).second) return tokens.At(name, std::format("\"{}\" is named twice", name.text));
    tokens.Take();
    tokens.Accept(":");
    Field field{.name = name.text, .type = LIMNO_TRY(ParseType(tokens, depth))};
    if (tokens.Accept("DEFAULT")) LIMNO_TRY(ParseDefault(tokens, field));
    if (tokens.Accept("COMMENT") || tokens.Peek().kind == Token::Kind::kString) {
      if (tokens.Peek().kind != Token::Kind::kString) return tokens.Expected("a comment in single quotes");
      field.comment = tokens.Take().text;
    }
    fields.push_back(std::move(field));
  } while (tokens.Accept(",") && !tokens.AtEnd());
  return fields;
}

Result<DataType> ParseNested(Tokens& tokens, TypeId id, int depth) {
  DataType type{.id = id};
  if (id == kRow && tokens.Accept("<>")) return type;
  const bool round = tokens.Accept("(");
  if (!round) LIMNO_TRY(tokens.Expect("<"));
  if (id == kRow) {
    type.children = LIMNO_TRY(ParseFields(tokens, depth));
  } else {
    type = Collection(id, LIMNO_TRY(ParseType(tokens, depth)));
  }
  if (id == kMap) {
    LIMNO_TRY(tokens.Expect(","));
    type.children.push_back({.name = "value", .type = LIMNO_TRY(ParseType(tokens, depth))});
  }
  LIMNO_TRY(tokens.Expect(round ? ")" : ">"));
  return type;
}

Result<DataType> ParseType(Tokens& tokens, int depth) {
  const auto too_deep = [] { return Invalid("a type may nest {} levels deep at most", kMaxNesting); };
  if (depth > kMaxNesting) return too_deep();
  const auto spelling = std::ranges::find_if(kSpellings, [&](const Spelling& s) { return tokens.Accept(s.name); });
  if (spelling == kSpellings.end()) return UnknownType(tokens);
  DataType type{.id = spelling->id, .precision = spelling->precision};
  if (IsNested(type)) type = type.id == kVariant ? VariantType() : LIMNO_TRY(ParseNested(tokens, type.id, depth + 1));
  LIMNO_TRY(ParseParameters(tokens, type));
  for (; depth <= kMaxNesting; ++depth) {
    type.nullable = tokens.Accept("NULL") || !tokens.Accept("NOT NULL");
    const bool array = tokens.Accept("ARRAY") || tokens.Accept("[ ]");
    if (!array && !tokens.Accept("MULTISET")) return type;
    type = Collection(array ? kArray : kMultiset, std::move(type));
  }
  return too_deep();
}

std::string FieldsToString(Fields fields) {
  std::vector<std::string> parts;
  for (const Field& field : fields) {
    parts.push_back(SqlQuoted(field.name, '`') + " " + ToString(field.type));
    if (field.write_default) parts.back() += " DEFAULT " + SqlQuoted(*field.write_default, '\'');
    if (!field.comment.empty()) parts.back() += " COMMENT " + SqlQuoted(field.comment, '\'');
  }
  return Join(parts);
}

std::string NullableToString(const DataType& type) {
  const std::string_view name = std::ranges::find(kSpellings, type.id, &Spelling::id)->name;
  switch (type.id) {
    case kDecimal:
      return std::format("DECIMAL({}, {})", type.precision, type.scale);
    case kVarChar:
    case kVarBinary:
      if (type.precision == kUnlimitedLength) return type.id == kVarChar ? "STRING" : "BYTES";
      [[fallthrough]];
    case kChar:
    case kBinary:
    case kTime:
    case kTimestamp:
      return std::format("{}({})", name, type.precision);
    case kTimestampTz:
      return std::format("TIMESTAMP({}) WITH LOCAL TIME ZONE", type.precision);
    case kArray:
    case kMultiset:
      return std::format("{}<{}>", name, ToString(type.children[0].type));
    case kMap:
      return std::format("MAP<{}, {}>", ToString(type.children[0].type), ToString(type.children[1].type));
    case kRow:
      return std::format("ROW<{}>", FieldsToString(type.children));
    default:
      return std::string(name);
  }
}

}  // namespace

Result<DataType> ParseType(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("type", text));
  DataType type = LIMNO_TRY(ParseType(tokens, 0));
  if (!tokens.AtEnd()) return tokens.Expected("NOT NULL or the end");
  return type;
}

Result<Schema> ParseSchema(std::string_view text) {
  Tokens tokens = LIMNO_TRY(Tokens::Split("schema", text));
  Schema schema = LIMNO_TRY(ParseFields(tokens, 0));
  if (!tokens.AtEnd()) return tokens.Expected("NOT NULL, COMMENT, or a comma before the next column");
  return schema;
}

std::string ToString(const DataType& type) { return NullableToString(type) + (type.nullable ? "" : " NOT NULL"); }

}  // namespace limno

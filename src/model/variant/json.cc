#include "model/variant/json.h"

#include <cmath>
#include <deque>

#include "model/json_splitter.h"
#include "model/json_text.h"
#include "model/number_text.h"
#include "model/value_text.h"
#include "model/variant/builder.h"
#include "model/variant/cells.h"

namespace limno {
namespace {

using enum TypeId;
using variant::Scalar;

Scalar ParseNumber(std::string_view text) {
  const size_t point = text.find('.');
  const size_t scale = point == std::string_view::npos ? 0 : text.size() - point - 1;
  if (Scaled exact; scale <= 38 && std::ranges::none_of(text, IsLetter) &&
                    ScanPlainNumber(text, static_cast<int>(scale), exact) && exact.floor < PowerOfTen(38) &&
                    exact.floor > -PowerOfTen(38)) {
    return {.kind = kDecimal, .scale = static_cast<int>(scale), .count = exact.floor};
  }
  Scalar real{.kind = kDouble};
  if (ScanReal(text, real.real) != Flaw::kNone) throw Invalid("the number {} is out of range", Excerpt(text));
  return real;
}

class JsonParser {
 public:
  explicit JsonParser(variant::Builder& builder) : builder_(builder) {}

  void Parse(std::string_view json) {
    if (!IsUtf8(json)) throw Invalid("\"{}\" is not UTF-8", Excerpt(json));
    if (json[0] == '{' || json[0] == '[')
      return Add({.value = json, .kind = json[0] == '{' ? kJsonObject : kJsonArray}, 0);
    // The splitter reads only containers.
    JsonSplitter& splitter = splitters_[0];
    wrapped_.assign("[").append(json).append("]");
    if (!splitter.Split(wrapped_, /*object=*/false) || splitter.members().size() != 1) {
      throw Invalid("\"{}\" is not JSON, but the column is VARIANT; a string needs double quotes", Excerpt(json));
    }
    Add(splitter.members()[0], 1);
  }

 private:
  void Add(const JsonMember& member, size_t depth) {
    switch (member.kind) {
      case kJsonNull:
        return builder_.Add(Scalar{});
      case kJsonText:
        return builder_.Add({.kind = kVarChar, .bytes = member.value});
      case kJsonBoolean:
        return builder_.Add({.kind = kBoolean, .count = member.value == "true"});
      case kJsonNumber:
        return builder_.Add(ParseNumber(member.value));
      default:
        return AddContainer(member.value, member.kind == kJsonObject, depth);
    }
  }

  void AddContainer(std::string_view json, bool object, size_t depth) {
    builder_.Begin();
    if (depth == splitters_.size()) splitters_.emplace_back();
    JsonSplitter& splitter = splitters_[depth];
    if (!splitter.Split(json, object)) {
      if (splitter.rest().empty()) throw Invalid("the JSON is cut short: {}", Excerpt(json));
      throw Invalid("the JSON is not valid at: {}", Excerpt(splitter.rest()));
    }
    for (const JsonMember& member : splitter.members()) {
      object ? builder_.Next(builder_.Intern(member.key)) : builder_.Next();
      Add(member, depth + 1);
    }
    object ? builder_.EndObject() : builder_.EndArray();
  }

  variant::Builder& builder_;
  /// One for each depth.
  std::deque<JsonSplitter> splitters_{1};
  std::string wrapped_;
};

void AppendScalarJson(std::string& out, Scalar scalar) {
  const DataType type{.id = scalar.kind, .precision = scalar.scale};
  const bool real = scalar.kind == kFloat || scalar.kind == kDouble;
  if (scalar.kind == variant::kNull) {
    out += "null";
  } else if (scalar.kind == kVarChar) {
    AppendJsonText(out, scalar.bytes);
  } else if (scalar.kind == kDecimal) {
    // Shredding may have changed the scale, which must not show.
    for (; scalar.scale > 0 && scalar.count % 10 == 0; --scalar.scale) scalar.count /= 10;
    AppendDecimal(out, scalar.count, scalar.scale);
  } else if (scalar.kind == kBoolean) {
    out += scalar.count != 0 ? "true" : "false";
  } else if (real && std::isfinite(scalar.real)) {
    AppendValue(out, scalar.real, type);
  } else {
    Value value = static_cast<int64_t>(scalar.count);
    if (real) value = scalar.real;
    if (scalar.kind == kVarBinary || scalar.kind == kUuid) value = std::string(scalar.bytes);
    AppendJsonText(out, FormatValue(value, type));
  }
}

void AppendJson(std::string& out, std::string_view value, const variant::Keys& keys) {
  const Scalar scalar = variant::Decode(value);
  const bool object = scalar.kind == kRow;
  if (!object && scalar.kind != kArray) return AppendScalarJson(out, scalar);
  out += object ? '{' : '[';
  const size_t start = out.size();
  variant::Container(value).ForEach([&](uint32_t id, std::string_view member) {
    if (out.size() > start) out += ',';
    if (object) {
      AppendJsonText(out, keys[id]);
      out += ':';
    }
    AppendJson(out, member, keys);
  });
  out += object ? '}' : ']';
}

}  // namespace

Result<Column> VariantsFromJson(const arrow::ArrayData& text, const Locator& locate, const Context& context) {
  const Strings cells(text);
  const Validity valid(text);
  variant::Builder builder(context);
  JsonParser parser(builder);
  int64_t row = 0;
  const Status parsed = Catching(ErrorKind::kInvalid, [&] {
    for (; row < text.length; ++row) {
      std::string_view json = cells[row];
      if (!valid[row] || (TrimToNull(json) && json != "null")) {
        builder.AddNullRow();
        continue;
      }
      parser.Parse(json);
      builder.EndRow();
    }
    return Status();
  });
  return parsed.ok() ? builder.Finish() : locate(row, parsed.error());
}

void AppendVariantJson(std::string& out, const arrow::ArrayData& column, int64_t row) {
  const variant::Cells cells(column);
  AppendJson(out, cells.value(row), variant::Keys(cells.metadata(row)));
}

}  // namespace limno

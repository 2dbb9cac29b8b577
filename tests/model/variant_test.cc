#include <random>

#include <arrow/array/data.h>
#include <gmock/gmock.h>

#include "model/columns.h"
#include "model/convert.h"
#include "model/variant/cells.h"
#include "model/variant/encoding.h"
#include "model/variant/json.h"
#include "model/variant/shredded.h"

namespace limno {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

Result<Column> ToVariants(const Column& column) {
  return ConvertColumn(column, {.name = "v", .type = VariantType()}, [](int64_t) { return "here"; }, SharedContext());
}

Column Parsed(const std::string& json) {
  return Must(ToVariants(Must(Repeat(json, Type("STRING"), 1, SharedContext()))));
}

Column Unchecked(const std::string& metadata, const std::string& value) {
  const auto cell = [](const std::string& bytes) { return Must(Repeat(bytes, Type("BYTES"), 1, SharedContext())); };
  return arrow::ArrayData::Make(ToArrow(VariantType()), 1, {nullptr}, {cell(metadata), cell(value)}, 0);
}

std::string Json(const Column& column) {
  std::string json;
  Validity(*column)[0] ? AppendVariantJson(json, *column, 0) : void(json = "missing");
  return json;
}

Result<Column> At(const Column& column, std::string_view path) {
  return ExtractPart(*column, VariantType(), {Must(ParseVariantPath(path)), VariantType()}, SharedContext());
}

TEST(Variant, NumbersTakeTheNarrowestEncoding) {
  const auto value = [](const std::string& json) { return std::string(variant::Cells(*Parsed(json)).value(0)); };
  EXPECT_EQ(value("-128"), "\x0c\x80"s);
  EXPECT_EQ(value("128"), "\x10\x80\0"s);
  EXPECT_EQ(value("-1.5"), "\x20\x01\xf1\xff\xff\xff"s);
  EXPECT_EQ(value("0.0000000001"), "\x24\x0a\x01\0\0\0\0\0\0\0"s);
  EXPECT_EQ(value("1e0"), "\x1c\0\0\0\0\0\0\xf0\x3f"s);
  EXPECT_EQ(Json(Parsed(std::string(38, '9'))), std::string(38, '9'));
  EXPECT_EQ(Json(Parsed(std::string(39, '9'))), "1e+39");
}

TEST(Variant, LargeContainersUseWideIdsAndOffsets) {
  for (const int count : {255, 256, 257, 10'000}) {
    std::string json;
    for (int i = 0; i < count; ++i) json += std::format("{}\"k{:05}\":[{}]", i == 0 ? '{' : ',', i, i);
    json += '}';
    const Column column = Must(ToVariants(Parsed(json)));
    EXPECT_EQ(Json(column), json);
    for (const int i : {0, count / 2, count - 1}) {
      EXPECT_EQ(Json(Must(At(column, std::format("$.k{:05}[0]", i)))), std::to_string(i));
    }
    EXPECT_EQ(Json(Must(At(column, "$.k"))), "missing");
  }
}

TEST(Variant, KeysInTheOrderOfUtf16AreFound) {
  const Column column = Must(ToVariants(Unchecked("\1\2\0\4\7\U0001f642\uff21"s, "\2\2\0\1\0\1\2\4\10"s)));
  EXPECT_EQ(Json(Must(At(column, "$.\U0001f642"))), "true");
  EXPECT_EQ(Json(Must(At(column, "$.\uff21"))), "false");
}

TEST(Variant, DamageIsNamed) {
  const auto error = [](const std::string& metadata, const std::string& value) {
    return ErrorText(ToVariants(Unchecked(metadata, value)));
  };
  const std::string none = "\1\0\0"s;
  EXPECT_EQ(error(none, ""), "here, column \"v\": a variant is damaged: it is cut short");
  EXPECT_THAT(error("\2\0\0"s, "\0"s), HasSubstr("unknown version 2"));
  EXPECT_THAT(error(none, "\xfc"), HasSubstr("unknown type 63"));
  EXPECT_THAT(error(none, "\5\xff"), HasSubstr("not UTF-8"));
  EXPECT_THAT(error(none, "\2\1\0\0\1\0"s), HasSubstr("lacks a key"));
  EXPECT_THAT(error(none, "\3\2\0\0\1\0"s), HasSubstr("members overlap"));
  EXPECT_THAT(error("\1\2\0\1\2ba"s, "\2\2\0\1\0\1\2\0\0"s), HasSubstr("out of order"));
  std::string deep = "\0"s;
  for (int depth = 0; depth <= variant::kMaxDepth; ++depth) {
    variant::CloseContainer(deep, 0, std::array{variant::Member{}}, /*object=*/false);
  }
  EXPECT_THAT(error(none, deep), HasSubstr("1000 levels"));
  EXPECT_THAT(ErrorText(At(Unchecked(none, deep), "$")), HasSubstr("1000 levels"));
}

TEST(Variant, ChangedBytesGiveAnErrorOrJson) {
  const Column whole = Parsed(R"({"a": [1, 2.5, 1e9, {"b": null}], "c": "text", "d": {"e": [true, 123456789012]}})");
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::array parts{std::string(variant::Cells(*whole).metadata(0)), std::string(variant::Cells(*whole).value(0))};
    std::string& part = parts[round % 2];
    part[random() % part.size()] = static_cast<char>(random() % (round % 3 == 0 ? 256 : 16));
    const Column changed = Unchecked(parts[0], parts[1]);
    const Result<Column> inner = At(changed, "$.a[3]");
    if (!ToVariants(changed).ok()) {
      ++refused;
      continue;
    }
    EXPECT_EQ(ErrorText(inner), "succeeded");
    const std::string json = Json(changed);
    EXPECT_EQ(ErrorText(ToVariants(Must(Repeat(json, Type("STRING"), 1, SharedContext())))), "succeeded") << json;
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 2900);
}

TEST(Variant, ExtractsAreParsed) {
  const auto parsed = [](std::string_view text) {
    const Result<Extract> extract = ParseExtract(text);
    if (!extract.ok()) return extract.error().message;
    return std::format("{}|{}|{}|{}", extract->name, ToString(extract->type), extract->column, extract->path);
  };
  EXPECT_EQ(parsed("n DECIMAL(9, 2)=v.a[1]['b = c'] "), "n|DECIMAL(9, 2)|v|$.a[1]['b = c']");
  EXPECT_EQ(parsed("`a=b` VARIANT = `x.y`"), "a=b|VARIANT|x.y|$");
  for (const char* text : {"n INT", "n INT = ", "n INT = v w", "n INT, m INT = v"}) {
    EXPECT_THAT(parsed(text), HasSubstr("expected NAME TYPE = COLUMN.path"));
  }
  for (const char* text :
       {"n INT = v.", "n INT = v[-1]", "n INT = v[]", "n INT = v['a", "n INT = v[0]a", "n INT = v[1x]"}) {
    EXPECT_THAT(parsed(text), HasSubstr("is not valid at"));
  }
}

}  // namespace
}  // namespace limno

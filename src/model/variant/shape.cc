#include "model/variant/shape.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "model/number_text.h"
#include "model/tokens.h"
#include "model/variant/cells.h"
#include "model/variant/encoding.h"
#include "model/variant/type.h"

namespace limno {
namespace {

using enum TypeId;

// What has been seen at one path.
struct Seen {
  int64_t count = 0;
  /// By kind, but for nulls.
  std::array<int64_t, static_cast<size_t>(variant::kNull)> kinds{};
  /// Of exact numbers: the most digits before the point, and after it.
  int digits = 0;
  int scale = 0;
  std::map<std::string_view, Seen> members;
  /// None or one.
  std::vector<Seen> element;
};

// Java cannot read a field whose name is blank, in any script.
bool CanNameField(std::string_view key) {
  static constexpr auto kNearSpaces = std::to_array<std::string_view>({"\xe1\x9a", "\xe2\x80", "\xe2\x81", "\xe3\x80"});
  return !key.empty() && static_cast<uint8_t>(key[0]) > ' ' && !std::ranges::contains(kNearSpaces, key.substr(0, 2));
}

void Observe(Seen& seen, std::string_view value, const variant::Keys& keys, int64_t depth_left) {
  ++seen.count;
  const variant::Scalar scalar = variant::Decode(value);
  const bool nested = scalar.kind == kRow || scalar.kind == kArray;
  if (scalar.kind == variant::kNull || (nested && depth_left == 0)) return;
  ++seen.kinds[static_cast<size_t>(scalar.kind)];
  if (scalar.kind == kDecimal) {
    const Int128 magnitude = scalar.count < 0 ? -scalar.count : scalar.count;
    while (seen.digits + scalar.scale < 38 && magnitude >= PowerOfTen(seen.digits + scalar.scale)) ++seen.digits;
    seen.scale = std::max(seen.scale, scalar.scale);
  }
  if (!nested) return;
  if (scalar.kind == kArray) seen.element.resize(1);
  variant::Container(value).ForEach([&](uint32_t id, std::string_view member) {
    if (scalar.kind == kArray) return Observe(seen.element[0], member, keys, depth_left - 1);
    if (CanNameField(keys[id])) Observe(seen.members[keys[id]], member, keys, depth_left - 1);
  });
}

DataType ScalarShape(TypeId kind, const Seen& seen) {
  if (kind != kDecimal) return {.id = kind};
  const int precision = seen.digits + seen.scale;
  if (seen.scale == 0 && precision <= 19) return {.id = kBigInt};
  return {.id = kDecimal, .precision = precision <= 18 ? 18 : 38, .scale = seen.scale};
}

DataType ShapeOf(const Seen& seen, int64_t least_count, int64_t& width);

DataType ObjectShape(const Seen& seen, int64_t least_count, int64_t& width) {
  std::vector<const std::pair<const std::string_view, Seen>*> members;
  for (const auto& member : seen.members) {
    if (member.second.count >= least_count) members.push_back(&member);
  }
  std::ranges::stable_sort(members, std::greater{}, [](const auto* member) { return member->second.count; });
  DataType shape{.id = kRow};
  for (size_t i = 0; i < members.size() && width > 0; ++i) {
    shape.children.push_back(
        {.name = std::string(members[i]->first), .type = ShapeOf(members[i]->second, least_count, width)});
  }
  std::ranges::sort(shape.children, {}, &Field::name);
  return shape;
}

DataType ShapeOf(const Seen& seen, int64_t least_count, int64_t& width) {
  const auto most = std::ranges::max_element(seen.kinds);
  const auto kind = static_cast<TypeId>(most - seen.kinds.begin());
  if (--width <= 0 || *most == 0 || kind == kTime || kind == kUuid) return VariantType();
  if (kind == kRow) return ObjectShape(seen, least_count, width);
  if (kind == kArray) {
    return {.id = kArray, .children = {{.name = "element", .type = ShapeOf(seen.element[0], least_count, width)}}};
  }
  --width;
  return ScalarShape(kind, seen);
}

}  // namespace

Result<DataType> InferShape(std::span<const Column> sample, ShapeLimits& limits) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<DataType> {
    const int64_t depth = std::min<int64_t>(limits.depth, kMaxNesting);
    Seen seen;
    for (const Column& column : sample) {
      const variant::Cells cells(*column);
      for (int64_t row = 0; row < column->length; ++row) {
        if (cells.valid[row]) Observe(seen, cells.value(row), variant::Keys(cells.metadata(row)), depth);
      }
    }
    const double least_count = std::ceil(static_cast<double>(seen.count) * limits.min_share);
    return ShapeOf(seen, static_cast<int64_t>(least_count), limits.width);
  });
}

}  // namespace limno

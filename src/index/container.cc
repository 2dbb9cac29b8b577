#include "index/container.h"

#include <map>

#include "base/try.h"

namespace limno {
namespace {

constexpr int64_t kMagic = 1493475289347502;
constexpr int32_t kVersion = 1;

using ByColumn = std::map<std::string, std::vector<NamedIndex<std::string>>>;

Result<std::string> EncodeHead(const ByColumn& columns, int64_t head_bytes) {
  std::string head;
  PutNumber(head, kMagic);
  PutInt(head, kVersion);
  PutInt(head, head_bytes);
  PutInt(head, std::ssize(columns));
  int64_t start = head_bytes;
  for (const auto& [column, indexes] : columns) {
    LIMNO_TRY(PutUtf(head, column));
    PutInt(head, std::ssize(indexes));
    for (const auto& index : indexes) {
      LIMNO_TRY(PutUtf(head, index.kind));
      PutInt(head, start);
      PutInt(head, std::ssize(index.bytes));
      start += std::ssize(index.bytes);
    }
  }
  PutBytes(head, "");
  return head;
}

}  // namespace

Result<std::optional<std::string>> EncodeContainer(std::vector<NamedIndex<std::string>> indexes) {
  ByColumn columns;
  int64_t body_bytes = 0;
  for (NamedIndex<std::string>& index : indexes) {
    body_bytes += std::ssize(index.bytes);
    auto& of_column = columns[index.column];
    of_column.push_back(std::move(index));
  }
  const int64_t head_bytes = std::ssize(LIMNO_TRY(EncodeHead(columns, 0)));
  if (head_bytes + body_bytes > INT32_MAX) return std::nullopt;
  std::string container = LIMNO_TRY(EncodeHead(columns, head_bytes));
  container.reserve(head_bytes + body_bytes);
  for (const auto& [column, of_column] : columns) {
    for (const auto& index : of_column) container += index.bytes;
  }
  return container;
}

std::vector<NamedIndex<ByteReader>> ReadContainer(const ByteReader& container) {
  ByteReader head = container;
  head.Expect(head.Number<int64_t>() == kMagic, "the magic number");
  if (head.Int() != kVersion) return {};
  head.Int();
  std::vector<NamedIndex<ByteReader>> indexes;
  for (int32_t columns = head.Count(); columns > 0 && head.ok(); --columns) {
    const std::string column = head.Utf();
    const int32_t kinds = head.Count();
    head.Expect(kinds <= 64, "the number of a column's indexes");
    for (int32_t i = 0; i < kinds && head.ok(); ++i) {
      std::string kind = head.Utf();
      const int32_t start = head.Int();
      const int32_t length = head.Int();
      indexes.push_back({column, std::move(kind), start == -1 ? container.Part(0, 0) : container.Part(start, length)});
    }
  }
  return indexes;
}

}  // namespace limno

#include "iceberg/metadata/wire.h"

#include "base/murmur.h"

namespace limno::iceberg {
namespace {

constexpr int32_t kVersion = 1;

std::string Heading(std::string_view kind) { return std::format("Limno Iceberg {}\n", kind); }

}  // namespace

Packer::Packer(std::string_view kind, const TableMetadata& table) : bytes_(Heading(kind)) {
  (*this)(kVersion, table.uuid);
}

std::string Packer::Finish() && {
  Put(Murmur3(bytes_, 0));
  return std::move(bytes_);
}

void Packer::Put(const std::string& text) {
  Put(uint64_t{text.size()});
  bytes_ += text;
}

void Packer::Put(const Value& value) {
  Put(static_cast<uint8_t>(value.index()));
  std::visit(
      [&]<typename T>(const T& held) {
        if constexpr (!std::is_same_v<T, std::monostate>) Put(held);
      },
      value);
}

Unpacker::Unpacker(std::string_view kind, const TableMetadata& table, std::string_view bytes)
    : kind_(kind), table_(table), rest_(bytes) {
  const std::string heading = Heading(kind);
  if (!bytes.starts_with(heading)) throw Invalid("the bytes are not a {} of an Iceberg table", kind);
  Next(heading.size());
  if (const auto version = Taken<int32_t>(); version != kVersion) {
    throw Unsupported("the {} has the unknown version {}", kind, version);
  }
  int32_t checksum = 0;
  Expect(rest_.size() >= sizeof checksum);
  bytes.remove_suffix(sizeof checksum);
  std::memcpy(&checksum, bytes.end(), sizeof checksum);
  Expect(checksum == Murmur3(bytes, 0));
  rest_.remove_suffix(sizeof checksum);
  if (Taken<std::string>() != table.uuid) throw Invalid("the {} is not for the table at {}", kind, table.location);
}

void Unpacker::Expect(bool holds) const {
  if (!holds) throw Corrupt("the {} is damaged or cut short", kind_);
}

std::string_view Unpacker::Next(uint64_t size) {
  Expect(size <= rest_.size());
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

void Unpacker::Take(bool& flag) { flag = Taken<uint8_t>() != 0; }

void Unpacker::Take(std::string& text) { text = Next(Taken<uint64_t>()); }

void Unpacker::Take(Value& value) {
  const auto index = Taken<uint8_t>();
  Expect(index < std::variant_size_v<Value>);
  if (index == 1) value = Taken<int64_t>();
  if (index == 2) value = Taken<double>();
  if (index == 3) value = Taken<Int128>();
  if (index == 4) value = Taken<std::string>();
}

void Unpacker::Take(ManifestEntry& entry) {
  VisitParts(entry, *this);
  const PartitionSpec* spec = table_.FindSpec(entry.file.spec_id);
  if (spec == nullptr)
    throw Invalid("the {} has the partition spec {}, which the table lacks", kind_, entry.file.spec_id);
  Expect(spec->fields.size() == entry.file.partition.size() && static_cast<unsigned>(entry.file.content) <= 2);
}

}  // namespace limno::iceberg

#include "iceberg/read/split.h"

#include <numeric>

#include "iceberg/metadata/wire.h"

namespace limno::iceberg {
namespace {

constexpr std::string_view kKind = "split";

int64_t Sum(std::span<const FileRead> reads, int64_t ContentFile::* measure) {
  return std::transform_reduce(reads.begin(), reads.end(), int64_t{0}, std::plus{},
                               [&](const FileRead& read) { return read.data->file.*measure; });
}

}  // namespace

void VisitParts(Like<FileDeletes> auto& deletes, auto& visit) { visit(deletes.positions, deletes.keys); }

void VisitParts(Like<FileRead> auto& read, auto& visit) {
  visit(read.data, read.deletes, read.picks, read.snapshot_id, read.removed, read.rewrite);
}

int64_t DataSplit::bytes() const { return Sum(reads, &ContentFile::bytes); }
int64_t DataSplit::stored_rows() const { return Sum(reads, &ContentFile::rows) + (batch ? batch->rows : 0); }

Result<const DataSplit*> AsDataSplit(const Split* split) {
  if (const auto* ours = dynamic_cast<const DataSplit*>(split)) return ours;
  return Invalid("a split is not one of an Iceberg table");
}

Result<std::string> SerializeSplit(const Split& split) {
  const DataSplit& ours = *LIMNO_TRY(AsDataSplit(&split));
  if (ours.batch)
    return Unsupported("the splits of a metadata table cannot be serialized; read it where it is planned");
  Packer pack(kKind, ours.store.metadata());
  pack(ours.reads, ours.schema_id);
  return std::move(pack).Finish();
}

Result<std::shared_ptr<const Split>> ParseSplit(const Store& store, std::string_view bytes) {
  return Catching(ErrorKind::kCorrupt, [&]() -> Result<std::shared_ptr<const Split>> {
    auto split = std::make_shared<DataSplit>(store);
    Unpacker(kKind, store.metadata(), bytes)(split->reads, split->schema_id);
    if (store.metadata().FindSchema(split->schema_id) != nullptr) return split;
    return Invalid("the split has the schema {}, which the table lacks", split->schema_id);
  });
}

}  // namespace limno::iceberg

#include "table/deletion_vector.h"

#include <bit>
#include <cstring>

#include <roaring/roaring64.h>
#include <zlib.h>

#include "base/try.h"

namespace limno {
namespace {

using namespace roaring::api;

constexpr uint32_t kNarrowMagic = std::byteswap(uint32_t{1581511376});
constexpr uint32_t kWideMagic = 1681511377;

uint32_t WordAt(std::string_view bytes, size_t at) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + at, 4);
  return word;
}

// The bitmap in the portable 64-bit layout.
Result<std::string> ReadBitmap(InputFile& file, int64_t offset) {
  std::string blob(4, '\0');
  if (offset < 0 || offset > file.size() - 4) return Corrupt("a deletion vector starts outside the file");
  LIMNO_TRY(file.ReadAt(offset, 4, blob.data()));
  const int64_t size = std::byteswap(WordAt(blob, 0));
  if (size < 4 || size + 8 > file.size() - offset) return Corrupt("a deletion vector ends outside the file");
  blob.resize(size + 4);
  LIMNO_TRY(file.ReadAt(offset + 4, size + 4, blob.data()));
  if (crc32_z(0, reinterpret_cast<const Bytef*>(blob.data()), size) != std::byteswap(WordAt(blob, size))) {
    return Corrupt("a deletion vector fails its checksum");
  }
  const uint32_t magic = WordAt(blob, 0);
  if (magic != kNarrowMagic && magic != kWideMagic) return Unsupported("unknown kind of deletion vector {}", magic);
  blob.resize(size);
  // A 32-bit bitmap is the only part, numbered 0, of a 64-bit one.
  return blob.replace(0, 4, magic == kNarrowMagic ? std::string(1, '\1').append(11, '\0') : "");
}

}  // namespace

struct DeletionVector::Bitmap {
  std::unique_ptr<roaring64_bitmap_t, decltype(&roaring64_bitmap_free)> positions;
};

Result<DeletionVector> DeletionVector::Read(FileSystem& file_system, const DeletionVectorRef& ref) {
  const std::unique_ptr<InputFile> file = LIMNO_TRY(file_system.Open(ref.path));
  const std::string bytes = LIMNO_TRY(Naming(ref.path, ReadBitmap(*file, ref.offset)));
  Bitmap bitmap{{roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()), roaring64_bitmap_free}};
  const char* reason = nullptr;
  if (!bitmap.positions || !roaring64_bitmap_internal_validate(bitmap.positions.get(), &reason)) {
    return Corrupt("{}: a deletion vector is not a valid bitmap", ref.path);
  }
  DeletionVector vector;
  vector.bitmap_ = std::make_shared<const Bitmap>(std::move(bitmap));
  return vector;
}

bool DeletionVector::Subtract(SelectedRows& rows) const {
  const roaring64_bitmap_t* positions = bitmap_->positions.get();
  std::vector<uint64_t> deleted(roaring64_bitmap_range_cardinality(positions, rows.range.begin, rows.range.end));
  if (deleted.empty()) return true;
  roaring64_iterator_t* iterator = roaring64_iterator_create(positions);
  roaring64_iterator_move_equalorlarger(iterator, rows.range.begin);
  roaring64_iterator_read(iterator, deleted.data(), deleted.size());
  roaring64_iterator_free(iterator);

  std::vector<uint8_t> live(rows.range.size(), 1);
  for (const uint64_t position : deleted) live[position - rows.range.begin] = 0;
  std::vector<uint32_t> kept(rows.view().count());
  size_t count = 0;
  for (size_t i = 0; i < kept.size(); ++i) count += live[kept[count] = rows.OffsetAt(static_cast<int64_t>(i))];
  kept.resize(count);
  rows.offsets = std::move(kept);
  return count > 0;
}

}  // namespace limno

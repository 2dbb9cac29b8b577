#include "table/deletion_vector.h"

#include <bit>
#include <cstring>

#include <libdeflate.h>
#include <roaring/roaring64.h>

#include "base/try.h"

namespace limno {
namespace {

using namespace roaring::api;

constexpr uint32_t kNarrowMagic = std::byteswap(uint32_t{1581511376});
constexpr uint32_t kWideMagic = 1681511377;

// A 32-bit bitmap is the only part, numbered 0, of a 64-bit one.
constexpr std::string_view kWidePrefix("\1\0\0\0\0\0\0\0\0\0\0\0", 12);
constexpr std::string_view kEmptyNarrowBitmap(":0\0\0\0\0\0\0", 8);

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
  if (libdeflate_crc32(0, blob.data(), size) != std::byteswap(WordAt(blob, size))) {
    return Corrupt("a deletion vector fails its checksum");
  }
  const uint32_t magic = WordAt(blob, 0);
  if (magic != kNarrowMagic && magic != kWideMagic) return Unsupported("unknown kind of deletion vector {}", magic);
  blob.resize(size);
  return blob.replace(0, 4, magic == kNarrowMagic ? kWidePrefix : "");
}

}  // namespace

struct DeletionVector::Bitmap : std::unique_ptr<roaring64_bitmap_t, decltype(&roaring64_bitmap_free)> {
  explicit Bitmap(roaring64_bitmap_t* positions) : unique_ptr(positions, roaring64_bitmap_free) {}
};

DeletionVector::DeletionVector() : bitmap_(std::make_unique<Bitmap>(roaring64_bitmap_create())) {}
DeletionVector::DeletionVector(DeletionVector&&) noexcept = default;
DeletionVector& DeletionVector::operator=(DeletionVector&&) noexcept = default;
DeletionVector::~DeletionVector() = default;

Result<DeletionVector> DeletionVector::Read(FileSystem& file_system, const std::string& path, int64_t offset) {
  const std::unique_ptr<InputFile> file = LIMNO_TRY(file_system.Open(path));
  const std::string bytes = LIMNO_TRY(Naming(path, ReadBitmap(*file, offset)));
  DeletionVector vector;
  vector.bitmap_->reset(roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
  const char* reason = nullptr;
  if (!*vector.bitmap_ || !roaring64_bitmap_internal_validate(vector.bitmap_->get(), &reason)) {
    return Corrupt("{}: a deletion vector is not a valid bitmap", path);
  }
  return vector;
}

std::string DeletionVector::Encode(Width width) const {
  const Bitmap compact(roaring64_bitmap_copy(bitmap_->get()));
  roaring64_bitmap_run_optimize(compact.get());
  std::string blob(8 + roaring64_bitmap_portable_size_in_bytes(compact.get()), '\0');
  roaring64_bitmap_portable_serialize(compact.get(), blob.data() + 8);
  if (width == Width::k32) blob.replace(8, kWidePrefix.size(), size() == 0 ? kEmptyNarrowBitmap : "");
  const size_t size = blob.size() - 4;
  blob.append(4, '\0');
  const auto put = [&](size_t at, uint32_t word) { std::memcpy(blob.data() + at, &word, 4); };
  put(0, std::byteswap(static_cast<uint32_t>(size)));
  put(4, width == Width::k32 ? kNarrowMagic : kWideMagic);
  put(4 + size, std::byteswap(libdeflate_crc32(0, blob.data() + 4, size)));
  return blob;
}

int64_t DeletionVector::size() const { return static_cast<int64_t>(roaring64_bitmap_get_cardinality(bitmap_->get())); }

bool DeletionVector::Contains(int64_t position) const { return roaring64_bitmap_contains(bitmap_->get(), position); }

std::vector<int64_t> DeletionVector::Within(RowRange range) const {
  std::vector<int64_t> positions(roaring64_bitmap_range_cardinality(bitmap_->get(), range.begin, range.end));
  if (positions.empty()) return positions;
  roaring64_iterator_t* iterator = roaring64_iterator_create(bitmap_->get());
  roaring64_iterator_move_equalorlarger(iterator, range.begin);
  roaring64_iterator_read(iterator, reinterpret_cast<uint64_t*>(positions.data()), positions.size());
  roaring64_iterator_free(iterator);
  return positions;
}

void DeletionVector::Add(std::span<const int64_t> positions) {
  roaring64_bitmap_add_many(bitmap_->get(), positions.size(), reinterpret_cast<const uint64_t*>(positions.data()));
}

void DeletionVector::Add(const RowSelection& rows) {
  if (rows.whole()) roaring64_bitmap_add_range(bitmap_->get(), rows.range.begin, rows.range.end);
  roaring64_bulk_context_t place{};
  for (const uint32_t offset : rows.offsets)
    roaring64_bitmap_add_bulk(bitmap_->get(), &place, rows.range.begin + offset);
}

void DeletionVector::Add(const DeletionVector& other) {
  roaring64_bitmap_or_inplace(bitmap_->get(), other.bitmap_->get());
}

void DeletionVector::Invert(int64_t rows) {
  roaring64_bitmap_flip_inplace(bitmap_->get(), 0, rows);
  roaring64_bitmap_remove_range_closed(bitmap_->get(), rows, UINT64_MAX);
}

bool DeletionVector::Subtract(SelectedRows& rows) const {
  if (roaring64_bitmap_contains_range(bitmap_->get(), rows.range.begin, rows.range.end)) return false;
  const std::vector<int64_t> deleted = Within(rows.range);
  if (deleted.empty()) return true;
  std::vector<uint8_t> live(rows.range.size(), 1);
  for (const int64_t position : deleted) live[position - rows.range.begin] = 0;
  std::vector<uint32_t> kept(rows.view().count());
  size_t count = 0;
  for (size_t i = 0; i < kept.size(); ++i) count += live[kept[count] = rows.OffsetAt(static_cast<int64_t>(i))];
  kept.resize(count);
  rows.offsets = std::move(kept);
  return count > 0;
}

}  // namespace limno

#include "paimon/write/hash_index.h"

#include <algorithm>
#include <bit>

#include "base/try.h"
#include "paimon/metadata/paths.h"

namespace limno::paimon {
namespace {

// Java keeps bucket numbers in 16 bits.
constexpr int32_t kMostBuckets = INT16_MAX;

}  // namespace

size_t HashIndex::SlotOf(int32_t hash) const {
  size_t at = static_cast<uint32_t>(hash);
  while (slots_[at &= slots_.size() - 1].bucket != kFree && slots_[at].hash != hash) ++at;
  return at;
}

void HashIndex::VisitSlots(auto& index, std::span<const int32_t> hashes, auto visit) {
  constexpr size_t kLookAhead = 24;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const int32_t ahead = hashes[std::min(i + kLookAhead, hashes.size() - 1)];
    __builtin_prefetch(&index.slots_[static_cast<uint32_t>(ahead) & (index.slots_.size() - 1)]);
    visit(i, index.slots_[index.SlotOf(hashes[i])]);
  }
}

void HashIndex::Reserve(size_t more) {
  const size_t wanted = std::bit_ceil(((size_ + more) * 3 / 2) + 1);
  if (wanted <= slots_.size()) return;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(wanted))) {
    if (slot.bucket != kFree) slots_[SlotOf(slot.hash)] = slot;
  }
}

void HashIndex::Insert(Slot& slot, int32_t hash, int32_t bucket) {
  slot = {hash, bucket};
  ++size_;
  if (bucket >= std::ssize(buckets_)) buckets_.resize(bucket + 1);
  buckets_[bucket].hashes.push_back(hash);
}

Result<std::vector<int32_t>> HashIndex::ReadHashes(const Store& store, const Partition& partition,
                                                   const IndexEntry& entry) {
  const std::string path = LIMNO_TRY(PathOf(store, partition.directory, entry));
  const std::unique_ptr<InputFile> file = LIMNO_TRY(store.context().file_system().Open(path));
  if (file->size() % 4 != 0 || file->size() / 4 != entry.rows || entry.bucket < 0 || entry.bucket > kMostBuckets) {
    return Corrupt("{} does not hold the {} hashes of bucket {} that the table records", path, entry.rows,
                   entry.bucket);
  }
  std::vector<int32_t> hashes(entry.rows);
  LIMNO_TRY(file->ReadAt(0, file->size(), hashes.data()));
  for (int32_t& hash : hashes) hash = std::byteswap(hash);
  return hashes;
}

Result<HashIndex> HashIndex::Load(const Store& store, const Partition& partition) {
  HashIndex index(store, partition);
  const std::vector<IndexEntry> entries = partition.HashIndexes();
  for (const auto& [bucket, files] : partition.buckets) {
    if (std::ranges::binary_search(entries, bucket, {}, &IndexEntry::bucket)) continue;
    return Corrupt("{} has rows but no hash index, so new rows could duplicate its keys",
                   BucketDirectory(partition.directory, bucket));
  }
  for (const IndexEntry& entry : entries) {
    std::vector<int32_t> hashes = LIMNO_TRY(ReadHashes(store, partition, entry));
    index.Reserve(hashes.size());
    VisitSlots(index, hashes, [&](size_t i, Slot& slot) {
      index.size_ += static_cast<size_t>(slot.bucket == kFree);
      slot = {hashes[i], entry.bucket};
    });
    index.buckets_.resize(entry.bucket + 1);
    index.buckets_.back() = {.hashes = std::move(hashes), .stored = static_cast<size_t>(entry.rows)};
  }
  return index;
}

void HashIndex::Find(std::span<int32_t> hashes) const {
  VisitSlots(*this, hashes, [&](size_t i, const Slot& slot) { hashes[i] = slot.bucket; });
}

void HashIndex::Assign(std::span<int32_t> hashes, BucketFiller& filler) {
  Reserve(hashes.size());
  VisitSlots(*this, hashes, [&](size_t i, Slot& slot) {
    if (slot.bucket == kFree) Insert(slot, hashes[i], filler.Next(hashes[i]));
    hashes[i] = slot.bucket;
  });
}

bool HashIndex::Place(std::span<const int32_t> hashes, int32_t bucket) {
  Reserve(hashes.size());
  bool elsewhere = false;
  VisitSlots(*this, hashes,
             [&](size_t, const Slot& slot) { elsewhere |= slot.bucket != kFree && slot.bucket != bucket; });
  if (elsewhere) return false;
  VisitSlots(*this, hashes, [&](size_t i, Slot& slot) {
    if (slot.bucket == kFree) Insert(slot, hashes[i], bucket);
  });
  return true;
}

bool HashIndex::Adopt(const IndexEntry& entry) {
  if (entry.bucket >= std::ssize(buckets_) || std::ssize(buckets_[entry.bucket].hashes) != entry.rows) return false;
  buckets_[entry.bucket].stored = entry.rows;
  return true;
}

Result<std::vector<IndexEntry>> HashIndex::WriteChanged(NewFiles& new_files) {
  std::vector<IndexEntry> entries;
  for (int32_t bucket = 0; bucket < std::ssize(buckets_); ++bucket) {
    if (buckets_[bucket].hashes.size() == buckets_[bucket].stored) continue;
    std::vector<int32_t> hashes = buckets_[bucket].hashes;
    buckets_[bucket].stored = hashes.size();
    for (int32_t& hash : hashes) hash = std::byteswap(hash);
    const IndexEntry& entry = entries.emplace_back(IndexEntry{.partition = partition_->row,
                                                              .bucket = bucket,
                                                              .type = std::string(kHashIndex),
                                                              .name = store_.NewName("index-"),
                                                              .bytes = std::ssize(hashes) * 4,
                                                              .rows = std::ssize(hashes)});
    LIMNO_TRY(new_files.Write(LIMNO_TRY(PathOf(store_, partition_->directory, entry)),
                              {reinterpret_cast<const char*>(hashes.data()), hashes.size() * 4}));
  }
  return entries;
}

}  // namespace limno::paimon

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

HashIndex::Slot& HashIndex::SlotOf(int32_t hash) {
  size_t at = static_cast<uint32_t>(hash);
  while (slots_[at &= slots_.size() - 1].bucket != kFree && slots_[at].hash != hash) ++at;
  return slots_[at];
}

void HashIndex::VisitSlots(std::span<const int32_t> hashes, auto visit) {
  constexpr size_t kLookAhead = 24;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const int32_t ahead = hashes[std::min(i + kLookAhead, hashes.size() - 1)];
    __builtin_prefetch(&slots_[static_cast<uint32_t>(ahead) & (slots_.size() - 1)]);
    visit(i, SlotOf(hashes[i]));
  }
}

void HashIndex::Reserve(size_t more) {
  const size_t wanted = std::bit_ceil(((size_ + more) * 3 / 2) + 1);
  if (wanted <= slots_.size()) return;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(wanted))) {
    if (slot.bucket != kFree) SlotOf(slot.hash) = slot;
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
    index.VisitSlots(hashes, [&](size_t i, Slot& slot) {
      index.size_ += static_cast<size_t>(slot.bucket == kFree);
      slot = {hashes[i], entry.bucket};
    });
    index.buckets_.resize(entry.bucket + 1);
    index.buckets_.back() = {.hashes = std::move(hashes), .stored = static_cast<size_t>(entry.rows)};
  }
  return index;
}

Status HashIndex::Assign(std::span<int32_t> hashes) {
  const Options& options = store_.schema().options;
  const auto most = static_cast<int32_t>(options.max_buckets > 0 ? options.max_buckets : kMostBuckets);
  Reserve(hashes.size());
  VisitSlots(hashes, [&](size_t i, Slot& slot) {
    if (slot.bucket == kFree) {
      while (filling_ < std::ssize(buckets_) && std::ssize(buckets_[filling_].hashes) >= options.bucket_target_rows) {
        ++filling_;
      }
      Insert(slot, hashes[i],
             filling_ < most ? filling_ : static_cast<int32_t>(static_cast<uint32_t>(hashes[i]) % most));
    }
    hashes[i] = slot.bucket;
  });
  if (filling_ < most || options.max_buckets > 0) return {};
  return Invalid("a partition would have over {} buckets; raise the option dynamic-bucket.target-row-num", most);
}

bool HashIndex::Place(std::span<const int32_t> hashes, int32_t bucket) {
  Reserve(hashes.size());
  bool elsewhere = false;
  VisitSlots(hashes, [&](size_t, const Slot& slot) { elsewhere |= slot.bucket != kFree && slot.bucket != bucket; });
  if (elsewhere) return false;
  VisitSlots(hashes, [&](size_t i, Slot& slot) {
    if (slot.bucket == kFree) Insert(slot, hashes[i], bucket);
  });
  return true;
}

Result<std::vector<IndexEntry>> HashIndex::WriteChanged(NewFiles& new_files) const {
  std::vector<IndexEntry> entries;
  for (int32_t bucket = 0; bucket < std::ssize(buckets_); ++bucket) {
    if (buckets_[bucket].hashes.size() == buckets_[bucket].stored) continue;
    std::vector<int32_t> hashes = buckets_[bucket].hashes;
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

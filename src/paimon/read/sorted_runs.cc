#include "paimon/read/sorted_runs.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "base/try.h"
#include "model/value_set.h"
#include "paimon/metadata/binary_row.h"

namespace limno::paimon {
namespace {

bool KeyBefore(const std::vector<Value>& a, const std::vector<Value>& b) {
  return std::ranges::lexicographical_compare(a, b, Precedes);
}

// Files that overlap are equivalent in this order, which is sound for a set of files that do not.
struct WhollyBefore {
  bool operator()(const KeyedFile* a, const KeyedFile* b) const { return KeyBefore(a->last, b->first); }
};

// `files` come newest first. Each goes just behind the oldest run that it overlaps, so that newer versions of its keys
// are always in newer runs.
Overlap Pack(std::span<const KeyedFile* const> files) {
  std::vector<std::set<const KeyedFile*, WhollyBefore>> runs;
  for (const KeyedFile* file : files) {
    size_t run = runs.size();
    while (run > 0 && !runs[run - 1].contains(file)) --run;
    if (run == runs.size()) runs.emplace_back();
    runs[run].insert(file);
  }
  Overlap overlap;
  for (const auto& run : runs | std::views::reverse) {
    overlap.emplace_back(std::from_range, run | std::views::transform(&KeyedFile::entry));
  }
  return overlap;
}

}  // namespace

bool KeyedFile::Overlaps(const KeyedFile& other) const {
  return !KeyBefore(last, other.first) && !KeyBefore(other.last, first);
}

Result<std::vector<KeyedFile>> WithKeys(const Files& files, Fields key) {
  std::vector<KeyedFile> keyed;
  for (const File& entry : files) {
    const DataFile& file = entry->file;
    keyed.emplace_back(entry, LIMNO_TRY(Naming(file.name, DecodeRow(file.min_key, key))),
                       LIMNO_TRY(Naming(file.name, DecodeRow(file.max_key, key))));
    if (KeyBefore(keyed.back().last, keyed.back().first)) return Corrupt("the key range of {} is reversed", file.name);
  }
  return keyed;
}

void SortNewestFirst(Files& files) {
  std::ranges::sort(files, [](const File& x, const File& y) {
    const DataFile& a = x->file;
    const DataFile& b = y->file;
    return std::tie(a.level, b.max_sequence, a.min_sequence, a.creation_millis, a.name) <
           std::tie(b.level, a.max_sequence, b.min_sequence, b.creation_millis, b.name);
  });
}

Result<std::vector<Overlap>> FindOverlaps(Files files, Fields key) {
  SortNewestFirst(files);
  const std::vector<KeyedFile> keyed = LIMNO_TRY(WithKeys(files, key));
  std::vector<const KeyedFile*> by_key;
  by_key.reserve(keyed.size());
  for (const KeyedFile& file : keyed) by_key.push_back(&file);
  std::ranges::sort(by_key, KeyBefore, &KeyedFile::first);

  std::vector<Overlap> overlaps;
  for (auto begin = by_key.begin(), end = begin; begin != by_key.end(); begin = end) {
    for (const auto* reach = &(*begin)->last; end != by_key.end() && !KeyBefore(*reach, (*end)->first); ++end) {
      if (KeyBefore(*reach, (*end)->last)) reach = &(*end)->last;
    }
    std::sort(begin, end);
    overlaps.push_back(Pack({begin, end}));
  }
  return overlaps;
}

Files LiveWhere(const Partition& partition, int32_t bucket, const std::function<bool(const DataFile&)>& wanted) {
  const auto found = partition.buckets.find(bucket);
  if (found == partition.buckets.end()) return {};
  return {std::from_range, found->second | std::views::filter([&](const File& entry) { return wanted(entry->file); })};
}

Result<bool> AnyOverlap(const Files& some, const Files& others, Fields key) {
  if (others.empty()) return false;
  const std::vector<KeyedFile> keyed = LIMNO_TRY(WithKeys(some, key));
  return std::ranges::any_of(LIMNO_TRY(WithKeys(others, key)), [&](const KeyedFile& other) {
    return std::ranges::any_of(keyed, [&](const KeyedFile& file) { return file.Overlaps(other); });
  });
}

Files Flatten(const Overlap& runs) { return {std::from_range, runs | std::views::join}; }

int64_t TotalBytes(std::span<const File> files) {
  return std::transform_reduce(files.begin(), files.end(), int64_t{0}, std::plus{},
                               [](const File& entry) { return entry->file.bytes; });
}

}  // namespace limno::paimon

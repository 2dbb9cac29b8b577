#include <algorithm>
#include <cstring>
#include <vector>

#include <DataSketches/hll.hpp>
#include <DataSketches/theta_union.hpp>

#include "merge/functions/unions.h"

namespace limno {
namespace {

// The library reads whole words, in place.
std::vector<uint64_t> Aligned(std::string_view bytes) {
  std::vector<uint64_t> words((bytes.size() / 8) + 8);
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

// The library trusts these counts in a sketch's header.
bool HllCountsFit(std::span<const uint64_t> words, size_t size) {
  using namespace datasketches::hll_constants;
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  const auto int_at = [&](size_t position) { return static_cast<uint32_t>(words[position / 8] >> (position % 8 * 8)); };
  const int lg_slots = bytes[LG_K_BYTE];
  if (lg_slots < MIN_LOG_K || lg_slots > MAX_LOG_K || bytes[LG_ARR_BYTE] > lg_slots) return false;
  const uint32_t slots = uint32_t{1} << lg_slots;
  if (bytes[PREAMBLE_INTS_BYTE] == LIST_PREINTS) return bytes[LIST_COUNT_BYTE] < (1 << LG_INIT_LIST_SIZE);
  if (bytes[PREAMBLE_INTS_BYTE] == HASH_SET_PREINTS) return int_at(HASH_SET_COUNT_INT) <= slots / 8;
  const bool has_nibbles = (bytes[MODE_BYTE] >> 2) == datasketches::HLL_4;
  if (const uint32_t exceptions = int_at(AUX_COUNT_INT); exceptions > 0) return has_nibbles && exceptions <= slots;
  const auto has_exception = [](uint8_t pair) { return pair % 16 == AUX_TOKEN || pair / 16 == AUX_TOKEN; };
  return !has_nibbles || (size >= HLL_BYTE_ARR_START + (slots / 2) &&
                          std::ranges::none_of(std::span(bytes + HLL_BYTE_ARR_START, slots / 2), has_exception));
}

struct Hll {
  using Set = datasketches::hll_sketch;

  static Result<Set> Read(std::string_view bytes) {
    const std::vector<uint64_t> words = Aligned(bytes);
    if (!HllCountsFit(words, bytes.size())) return Invalid("a value is not an HLL sketch");
    const auto read = [&]() -> Result<Set> { return Set::deserialize(words.data(), bytes.size()); };
    return Naming("a value is not an HLL sketch", Catching(ErrorKind::kInvalid, read));
  }

  // As in Java, the newer sketch sets the greatest size.
  static void Unite(Set& set, Set& other) {
    datasketches::hll_union both(other.get_lg_config_k());
    both.update(other);
    both.update(set);
    set = both.get_result(datasketches::HLL_4);
  }

  static void Write(Set& set, std::string& bytes) { bytes.assign_range(set.serialize_compact()); }
};

struct Theta {
  using Set = datasketches::compact_theta_sketch;

  static Result<Set> Read(std::string_view bytes) {
    // The library's count of the bits in a packed sketch overflows unless its count of entries is short.
    const bool overlong = bytes.size() > 4 && bytes[1] == 4 && static_cast<uint8_t>(bytes[4]) > 3;
    if (overlong) return Invalid("a value is not a compact theta sketch");
    const auto read = [&]() -> Result<Set> { return Set::deserialize(Aligned(bytes).data(), bytes.size()); };
    return Naming("a value is not a compact theta sketch", Catching(ErrorKind::kInvalid, read));
  }

  static void Unite(Set& set, Set& other) {
    datasketches::theta_union both = datasketches::theta_union::builder().build();
    both.update(set);
    both.update(other);
    set = both.get_result();
  }

  static void Write(Set& set, std::string& bytes) { bytes.assign_range(set.serialize()); }
};

}  // namespace

Result<Column> UniteSketches(const AggregateInput& input) {
  return Catching(ErrorKind::kInvalid, [&] {
    return input.aggregate.function == Function::kHllSketch ? Uniter<Hll>::Run(input) : Uniter<Theta>::Run(input);
  });
}

}  // namespace limno

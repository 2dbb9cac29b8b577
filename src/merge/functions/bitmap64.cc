#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <span>
#include <vector>

#include "base/java_bytes.h"
#include "base/try.h"
#include "merge/functions/bitmaps.h"
#include "model/number_bytes.h"

// Numbers are little-endian, but for the keys in leaves.
namespace limno {
namespace {

using namespace roaring::api;

enum Node : uint8_t { kNode4, kNode16, kNode48, kNode256, kLeaf };
enum Container : uint8_t { kRuns, kBits, kArray };

constexpr int kKeyBytes = 6;
constexpr int64_t kMostArrayValues = 4096;
constexpr char kUntrimmed = -2;

template <typename T>
T Take(ByteReader& in) {
  return std::byteswap(in.Number<T>());
}

struct Leaf {
  uint64_t key;
  /// Of a list of containers, and within it.
  uint64_t position;
};

// Leaves hold their whole keys, so the rest of the tree can be passed over.
std::vector<Leaf> ReadLeaves(ByteReader& in) {
  constexpr auto kBranchBytes = std::to_array<int64_t>({4, 16, 256, 32});
  std::vector<Leaf> leaves;
  Take<int64_t>(in);
  for (int64_t pending = 1; pending > 0 && in.ok(); --pending) {
    const auto node = Take<uint8_t>(in);
    const auto children = Take<uint16_t>(in);
    in.Take(Take<uint8_t>(in));
    if (node < kLeaf) {
      in.Take(kBranchBytes[node]);
      pending += children;
      continue;
    }
    in.Expect(node == kLeaf, "a node");
    const uint64_t upper = in.Number<uint32_t>();
    const uint64_t key = (upper << 16) | in.Number<uint16_t>();
    leaves.push_back({key, Take<uint64_t>(in)});
  }
  return leaves;
}

Bitmap32::Set ReadContainer(ByteReader& in) {
  Bitmap32::Set set(roaring_bitmap_create());
  const auto container = Take<uint8_t>(in);
  const auto count = Take<uint32_t>(in);
  in.Expect(container <= kArray, "a container");
  if (container == kRuns) {
    for (int runs = Take<uint16_t>(in); runs > 0 && in.ok(); --runs) {
      const uint32_t first = Take<uint16_t>(in);
      const uint32_t last = first + Take<uint16_t>(in);
      in.Expect(last <= UINT16_MAX, "a run");
      roaring_bitmap_add_range_closed(set.get(), first, last);
    }
  } else if (container == kBits) {
    for (uint32_t first = 0; first <= UINT16_MAX; first += 64) {
      for (auto word = Take<uint64_t>(in); word != 0; word &= word - 1) {
        roaring_bitmap_add(set.get(), first + std::countr_zero(word));
      }
    }
  } else {
    for (uint32_t i = 0; i < count && in.ok(); ++i) roaring_bitmap_add(set.get(), Take<uint16_t>(in));
  }
  return set;
}

uint8_t ByteOf(const Leaf& leaf, int depth) { return leaf.key >> (8 * (kKeyBytes - 1 - depth)); }

void WriteBranchKeys(Node node, std::span<const std::span<const Leaf>> children, int depth, std::string& out) {
  std::array<uint8_t, 32> body{};
  for (size_t i = 0; i < children.size(); ++i) {
    const uint8_t byte = ByteOf(children[i][0], depth);
    if (node == kNode256) {
      body[byte / 8] |= 1 << (byte % 8);
    } else {
      // Each word has its first key in its highest byte.
      body[i ^ (node == kNode4 ? 3 : 7)] = byte;
    }
  }
  out += BytesIn(body).substr(0, node == kNode4 ? 4 : (node == kNode16 ? 16 : 32));
}

void WriteTree(std::span<const Leaf> leaves, int depth, std::string& out) {
  if (leaves.size() == 1) {
    out += BytesIn(uint32_t{kLeaf});
    for (int i = 0; i < kKeyBytes; ++i) out += static_cast<char>(ByteOf(leaves[0], i));
    out += BytesIn(leaves[0].position);
    return;
  }
  std::string prefix;
  for (; ByteOf(leaves.front(), depth) == ByteOf(leaves.back(), depth); ++depth) {
    prefix += static_cast<char>(ByteOf(leaves[0], depth));
  }
  const auto same_child = [depth](const Leaf& a, const Leaf& b) { return ByteOf(a, depth) == ByteOf(b, depth); };
  std::vector<std::span<const Leaf>> children;
  for (const auto child : std::views::chunk_by(leaves, same_child)) children.emplace_back(child);
  const Node node = children.size() <= 4 ? kNode4 : (children.size() <= 16 ? kNode16 : kNode256);
  out.append(BytesIn(node)).append(BytesIn(static_cast<uint16_t>(children.size())));
  out.append(1, static_cast<char>(prefix.size())).append(prefix);
  WriteBranchKeys(node, children, depth, out);
  for (const std::span<const Leaf> child : children) WriteTree(child, depth + 1, out);
}

// A container's body is the end of the portable form of a bitmap that has only it.
void WriteContainer(Bitmap32::Set& set, std::string& portable, std::string& out) {
  constexpr std::string_view kRunCookie = ";0";
  Bitmap32::Write(set, portable);
  const auto count = static_cast<uint32_t>(roaring_bitmap_get_cardinality(set.get()));
  const Container container = portable.starts_with(kRunCookie) ? kRuns : (count > kMostArrayValues ? kBits : kArray);
  PutFlag(out, true);
  out.append(BytesIn(container)).append(BytesIn(count)).append(portable, container == kRuns ? 9 : 16);
}

}  // namespace

Result<Bitmap64::Set> Bitmap64::Read(std::string_view bytes) {
  Status status;
  ByteReader in(bytes, status);
  Set set;
  if (in.Flag()) {
    const std::vector<Leaf> leaves = ReadLeaves(in);
    std::map<uint64_t, Bitmap32::Set> containers;
    for (uint64_t list = 0, lists = Take<uint32_t>(in); list < lists && in.ok(); ++list) {
      in.Take(1);
      for (uint64_t i = 0, size = Take<uint32_t>(in); i < size && in.ok(); ++i) {
        if (in.Flag()) containers[(list << 32) | i] = ReadContainer(in);
      }
    }
    for (const auto& [key, position] : leaves) {
      Bitmap32::Set container = std::move(containers[position]);
      in.Expect(container != nullptr, "a leaf");
      if (container && !roaring_bitmap_is_empty(container.get())) set[key] = std::move(container);
    }
  }
  if (!status.ok()) return Invalid("a value is not a 64-bit bitmap as Java's Roaring64Bitmap writes it");
  return set;
}

void Bitmap64::Unite(Set& set, Set& other) {
  set.merge(other);
  for (auto& [key, container] : other) Bitmap32::Unite(set[key], container);
}

void Bitmap64::Write(Set& set, std::string& bytes) {
  bytes.clear();
  PutFlag(bytes, !set.empty());
  if (set.empty()) return;
  std::vector<Leaf> leaves;
  leaves.reserve(set.size());
  for (const uint64_t key : set | std::views::keys) leaves.push_back({key, leaves.size()});
  const auto count = static_cast<uint32_t>(set.size());
  bytes += BytesIn(uint64_t{count});
  WriteTree(leaves, 0, bytes);

  bytes.append(BytesIn(uint32_t{1})).append(1, kUntrimmed).append(BytesIn(count));
  std::string portable;
  for (Bitmap32::Set& container : set | std::views::values) WriteContainer(container, portable, bytes);
  // Their number, and the position of the last one.
  bytes.append(BytesIn(uint64_t{count})).append(BytesIn(uint32_t{0})).append(BytesIn(count - 1));
}

}  // namespace limno

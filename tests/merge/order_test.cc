#include <algorithm>
#include <numeric>

#include <gtest/gtest.h>

#include "merge/newest.h"
#include "merge/sort.h"
#include "support/random_data.h"
#include "support/testing.h"

namespace limno {
namespace {

template <typename Key>
void ExpectStablySorted(const std::vector<Key>& keys) {
  std::vector<uint32_t> expected(keys.size());
  std::ranges::iota(expected, 0);
  std::ranges::stable_sort(expected, {}, [&](uint32_t i) { return keys[i]; });
  for (size_t i = keys.size(); i-- > 1;) expected[i] |= keys[expected[i]] == keys[expected[i - 1]] ? kRepeatedKey : 0;
  std::vector<uint32_t> order(keys.size());
  SortKeys(keys, order);
  ASSERT_EQ(order, expected);
}

TEST(SortKeys, SortsWordsOfEverySpread) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const int64_t low_spread = random.Pick<int64_t>({0, 3, 1000, 1 << 20, INT64_MAX});
    const int64_t high_spread = random.Pick({0, 0, 1, 255});
    const uint64_t base = random.Pick<uint64_t>({0, INT64_MAX - 500, UINT64_MAX - 1000});
    std::vector<uint64_t> keys(random.Pick({0, 1, 2, 13, 255, 256, 3000}));
    for (uint64_t& key : keys)
      key = base + random.Between(0, low_spread) + (random.Between(0, high_spread) * (1ULL << 56));
    if (random.OneIn(4)) std::ranges::sort(keys);
    ExpectStablySorted(keys);
  }
}

TEST(SortKeys, SortsStringsThatSharePrefixesOrDifferOnlyInTrailingZeros) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const std::string shared(random.Pick({0, 5, 40}), 'p');
    const std::string letters = random.Pick<std::string>({{"\0", 1}, {"\0\xff", 2}, "ab", "0123456789abcdef"});
    const int64_t longest = random.Pick({3, 12, 200});
    std::vector<std::string> keys(random.Pick({2, 13, 1000}), shared);
    for (std::string& key : keys) {
      key.append(random.Between(0, longest), letters[0]);
      for (int64_t i = random.Between(0, 4); i > 0; --i) key += letters[random.Between(0, std::ssize(letters) - 1)];
    }
    ExpectStablySorted(std::vector<std::string_view>(keys.begin(), keys.end()));
  }
}

TEST(NormalizeKeys, OrdersRowsAsTheirValuesDo) {
  const Context context;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    RandomData random(seed);
    const Schema fields = random.Columns(random.Between(1, 3), {.depth = 0});
    const Batch batch = random.Rows(fields, 30);
    const Direction direction = random.Pick({Direction::kAscending, Direction::kDescending});
    const Column keys = Must(NormalizeKeys(fields, batch.columns, direction, context));
    for (int64_t a = 0; a < batch.rows; ++a) {
      for (int64_t b = 0; b < batch.rows; ++b) {
        std::weak_ordering expected = std::weak_ordering::equivalent;
        for (size_t i = 0; i < fields.size() && expected == 0; ++i) {
          const Value x = ValueAt(*batch.columns[i], a);
          const Value y = ValueAt(*batch.columns[i], b);
          const bool reversed = direction == Direction::kDescending && !IsNull(x) && !IsNull(y);
          expected = reversed ? Compare(y, x) : Compare(x, y);
        }
        ASSERT_TRUE(CompareKeys(*keys, a, *keys, b) == expected) << "rows " << a << " and " << b;
      }
    }
  }
}

}  // namespace
}  // namespace limno

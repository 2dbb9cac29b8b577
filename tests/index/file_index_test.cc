#include "index/file_index.h"

#include <algorithm>
#include <cmath>

#include <arrow/array/data.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/domain.h"
#include "model/value_set.h"
#include "support/memory_file_system.h"
#include "support/random_data.h"
#include "support/testing.h"

namespace limno {
namespace {

using Op = Predicate::Op;
using Positions = std::vector<uint32_t>;

const Context& OneContext() {
  static const Context kContext(ContextOptions{.threads = 1});
  return kContext;
}

// An index of a random column, given to its writer in random pieces.
struct Indexed {
  Indexed(IndexKind kind, RandomData& random, int64_t rows) {
    IndexSpec spec{.kind = kind, .name = "c\xf0\x9f\x98\x80", .items = 2 * rows, .false_positives = 0.001};
    spec.version = random.Between(1, 2);
    spec.block_bytes = random.Pick<int64_t>({0, 40, 300, 16 << 10});
    do spec.type = random.Type({.depth = 0});
    while (!CheckIndex(spec).ok());
    fields = {{0, spec.name, spec.type}};
    values = random.Values(spec.type, rows);
    FileIndexWriter writer({&spec, 1}, OneContext());
    for (int64_t begin = 0, length = 0; begin < rows; begin += length) {
      length = random.Between(1, rows - begin);
      Must(writer.Add([&](size_t) { return values->Slice(begin, length); }));
    }
    container = *Must(writer.Finish());
  }

  Predicate Leaf(RandomData& random, Op op) const {
    const auto operand = [&] {
      while (true) {
        const Value value = WithoutNegativeZero(
            random.OneIn(3) ? random.Scalar(fields[0].type) : ValueAt(*values, random.Between(0, values->length - 1)));
        const auto* real = std::get_if<double>(&value);
        if (!IsNull(value) && (op == Op::kIn || real == nullptr || !std::isnan(*real))) return value;
      }
    };
    Predicate leaf{.op = op, .field_id = 0, .negated = random.OneIn(2)};
    if (op == Op::kLess || op == Op::kLessOrEqual) leaf.operand = operand();
    if (op != Op::kIn) return leaf;
    std::vector<Value> members(random.Pick({1, 1, 3, 20}));
    std::ranges::generate(members, operand);
    leaf.set = std::make_shared<ValueSet>(std::move(members));
    return leaf;
  }

  Predicate Filter(RandomData& random, int depth) const {
    if (depth == 0) return Leaf(random, random.Pick({Op::kIsNull, Op::kLess, Op::kLessOrEqual, Op::kIn}));
    return Combine(random.Pick({Op::kAnd, Op::kOr}), {Filter(random, depth - 1), Filter(random, depth - 1)});
  }

  Positions Kept(const Predicate& filter) const {
    return Must(Evaluate(filter, fields, {values->length, {values}}, OneContext()));
  }
  IndexQuery Query(const Predicate& filter) const { return {filter, fields, values->length}; }

  Schema fields;
  Column values;
  std::string container;
};

class FileIndexTest : public testing::TestWithParam<IndexKind> {};

TEST_P(FileIndexTest, KeepsEveryRowThatTheFilterKeeps) {
  int narrowed = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    RandomData random(seed);
    const Indexed index(GetParam(), random, seed % 25 == 0 ? 70'000 : random.Pick({1, 2, 30, 700}));
    SCOPED_TRACE(std::format("seed {}, {}", seed, ToString(index.fields[0].type)));
    MemoryFileSystem files;
    Must(files.Replace("/index", index.container));
    for (int round = 0; round < 12; ++round) {
      const Predicate filter = index.Filter(random, round % 3);
      const Candidates candidates = Must(FindCandidates(index.container, index.Query(filter)));
      ASSERT_EQ(Must(FindCandidates(*Must(files.Open("/index")), index.Query(filter))), candidates);
      if (!candidates) continue;
      ++narrowed;
      ASSERT_TRUE(std::ranges::includes(*candidates, index.Kept(filter)));
    }
  }
  EXPECT_GT(narrowed, 10);
}

TEST_P(FileIndexTest, RulesOutAllThatItCan) {
  const bool bloom = GetParam() == IndexKind::kBloomFilter;
  std::vector<Op> ops{Op::kIn};
  if (!bloom) ops.push_back(Op::kIsNull);
  if (!bloom && GetParam() != IndexKind::kBitmap) ops.insert(ops.end(), {Op::kLess, Op::kLessOrEqual});
  int checked = 0;
  int false_positives = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    RandomData random(seed);
    const Indexed index(GetParam(), random, random.Pick({1, 30, 700}));
    const DataType& type = index.fields[0].type;
    SCOPED_TRACE(std::format("seed {}, {}", seed, ToString(type)));
    // Indexes hold microseconds, and bit slices hold magnitudes of 63 bits.
    const bool wide = type.id == TypeId::kBigInt || type.precision > 18;
    if ((IsTimestamp(type) && type.precision > 6) || (GetParam() == IndexKind::kBitSlices && wide)) continue;
    for (int round = 0; round < 12; ++round) {
      const Predicate leaf = index.Leaf(random, random.Pick(ops));
      const Positions kept = index.Kept(leaf);
      if (bloom ? leaf.negated || !kept.empty() : std::ssize(kept) > index.values->length / 2) continue;
      ++checked;
      const Candidates candidates = Must(FindCandidates(index.container, index.Query(leaf)));
      if (bloom && !candidates) ++false_positives;
      ASSERT_EQ(bloom ? candidates.value_or(Positions()) : candidates, kept);
    }
  }
  EXPECT_GT(checked, 30);
  EXPECT_LE(false_positives, checked / 20);
}

TEST_P(FileIndexTest, DamageGivesAnErrorOrPositionsInTheFile) {
  int errors = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    RandomData random(seed);
    const Indexed index(GetParam(), random, 40);
    for (int round = 0; round < 100; ++round) {
      std::string damaged = index.container;
      const int64_t at = random.Between(0, std::ssize(damaged) - 1);
      damaged[at] = static_cast<char>(random.Pick<int64_t>({0, 0x7f, 0xff, random.Between(0, 255)}));
      if (random.OneIn(5)) damaged.resize(at);
      const Result<Candidates> found = FindCandidates(damaged, index.Query(index.Filter(random, 1)));
      errors += !found.ok();
      if (!found.ok()) {
        ASSERT_THAT(found.error().message, testing::HasSubstr("file index is damaged"));
      } else {
        ASSERT_THAT(found->value_or(Positions()), testing::Each(testing::Lt(40)));
      }
    }
  }
  EXPECT_GT(errors, 300);
}

INSTANTIATE_TEST_SUITE_P(Kinds, FileIndexTest,
                         testing::Values(IndexKind::kBloomFilter, IndexKind::kBitmap, IndexKind::kBitSlices,
                                         IndexKind::kRangeBitmap),
                         [](const auto& given) {
                           std::string name(kIndexNames[std::to_underlying(given.param)]);
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace limno

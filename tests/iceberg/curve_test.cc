#include "table/curve.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>

#include "model/value_set.h"
#include "support/random_data.h"
#include "support/testing.h"
#include "table/records.h"

namespace limno {
namespace {

using enum OptimizeOptions::Curve;

const Context kContext({.threads = 1});

// The rows in the curve's order.
std::vector<int64_t> Order(OptimizeOptions::Curve kind, Fields fields, const Batch& sample, const Batch& batch) {
  const Curve curve = Must(Curve::Fit(kind, fields, std::span(&sample, 1), kContext));
  const Column column = Must(curve.Positions(batch.columns, kContext));
  std::vector<int64_t> order(batch.rows);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {},
                           [positions = column->GetValues<int64_t>(1)](int64_t row) { return positions[row]; });
  return order;
}

// Each point of a grid, as its coordinates. The columns hold their cubes, as only ranks must count.
std::vector<std::vector<int64_t>> WalkGrid(OptimizeOptions::Curve kind, int axes, int bits) {
  const auto coordinate = [&](int64_t row, int axis) { return (row >> (axis * bits)) % (1 << bits); };
  Schema fields;
  Batch grid{int64_t{1} << (axes * bits)};
  for (int axis = 0; axis < axes; ++axis) {
    fields.push_back({axis, "c", {.id = TypeId::kBigInt}});
    std::vector<int64_t> values(grid.rows);
    for (int64_t row = 0; row < grid.rows; ++row) {
      const int64_t centered = coordinate(row, axis) - 2;
      values[row] = centered * centered * centered;
    }
    grid.columns.push_back(ToColumn(PointersTo(values), fields.back().type));
  }
  std::vector<std::vector<int64_t>> points;
  for (const int64_t row : Order(kind, fields, grid, grid)) {
    points.emplace_back();
    for (int axis = 0; axis < axes; ++axis) points.back().push_back(coordinate(row, axis));
  }
  return points;
}

TEST(Curves, HilbertStepsToANeighbour) {
  for (const auto& [axes, bits] : {std::pair(1, 6), {2, 5}, {3, 3}, {5, 2}, {8, 1}}) {
    const auto points = WalkGrid(kHilbert, axes, bits);
    for (size_t i = 1; i < points.size(); ++i) {
      int64_t distance = 0;
      for (int axis = 0; axis < axes; ++axis) distance += std::abs(points[i][axis] - points[i - 1][axis]);
      ASSERT_EQ(distance, 1) << axes << " axes, step " << i;
    }
  }
}

TEST(Curves, ZOrderInterleavesRanks) {
  std::string walk;
  for (const auto& point : WalkGrid(kZOrder, 2, 2)) walk += std::format("{}{} ", point[0], point[1]);
  EXPECT_EQ(walk, "00 01 10 11 02 03 12 13 20 21 30 31 22 23 32 33 ");
}

TEST(Curves, OfOneColumnSortItWhateverItsType) {
  RandomData random(1);
  for (int round = 0; round < 100; ++round) {
    const Schema fields = random.Columns(1, {.depth = 0});
    const Batch batch = random.Rows(fields, random.Between(0, 600));
    const auto value = [&](int64_t row) { return ValueAt(*batch.columns[0], row); };
    ASSERT_TRUE(std::ranges::is_sorted(Order(random.Pick({kZOrder, kHilbert}), fields, batch, batch), Precedes, value))
        << ToString(fields[0].type);
  }
}

TEST(Curves, NarrowTheBoundsOfEveryColumn) {
  constexpr int64_t kRows = 16'384;
  constexpr int64_t kFileRows = kRows / 64;
  RandomData random(2);
  const Schema fields = Must(ParseSchema("skewed DOUBLE, prefixed STRING"));
  std::array<std::vector<int64_t>, 2> ranks;
  std::vector<double> reals;
  std::vector<std::string> strings;
  for (int64_t row = 0; row < kRows; ++row) {
    for (auto& axis : ranks) axis.push_back(random.Between(0, 9999));
    reals.push_back(std::exp(static_cast<double>(ranks[0].back()) / 100));
    strings.push_back(std::format("a long shared prefix {:04}", ranks[1].back()));
  }
  const Batch batch{kRows,
                    {ToColumn(PointersTo(reals), fields[0].type), ToColumn(PointersTo(strings), fields[1].type)}};
  const Batch sample{2000, {batch.columns[0]->Slice(5, 2000), batch.columns[1]->Slice(5, 2000)}};
  for (const auto kind : {kZOrder, kHilbert}) {
    const std::vector<int64_t> order = Order(kind, fields, sample, batch);
    for (const auto& axis : ranks) {
      int64_t widths = 0;
      for (const auto file : order | std::views::chunk(kFileRows)) {
        const auto [min, max] = std::ranges::minmax(file, {}, [&](int64_t row) { return axis[row]; });
        widths += axis[max] - axis[min];
      }
      // A perfect grid of files gives 1,250, and no clustering 10,000.
      EXPECT_LT(widths / 64, kind == kHilbert ? 2200 : 3500);
    }
  }
}

TEST(Curves, TakeAnEmptySampleAndRefuseNestedColumns) {
  const Schema fields = Must(ParseSchema("s STRING"));
  const Curve curve = Must(Curve::Fit(kHilbert, fields, {}, kContext));
  const Column positions = Must(curve.Positions(RandomData(3).Rows(fields, 5).columns, kContext));
  EXPECT_EQ(positions->length, 5);
  EXPECT_EQ(positions->GetNullCount(), 0);
  EXPECT_EQ(ErrorText(Curve::Fit(kZOrder, Must(ParseSchema("a ARRAY<INT>")), {}, kContext)),
            "rows cannot be clustered by the nested column \"a\"");
  EXPECT_EQ(ErrorText(Curve::Fit(kZOrder, Schema(9), {}, kContext)), "rows can be clustered by 1 to 8 columns, not 9");
}

}  // namespace
}  // namespace limno

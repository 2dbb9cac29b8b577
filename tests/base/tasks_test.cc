#include "base/tasks.h"

#include <atomic>
#include <latch>
#include <set>
#include <thread>

#include <gmock/gmock.h>

#include "support/testing.h"

namespace limno {
namespace {

/// The parameter is the number of threads in the pool, beside the caller's.
class Tasks : public testing::TestWithParam<int> {
 protected:
  const Context context_{ContextOptions{.executor = NewThreadPool(GetParam())}};
};

INSTANTIATE_TEST_SUITE_P(Pools, Tasks, testing::Values(0, 1, 4));

TEST_P(Tasks, NestedLoopsVisitEachIndexOnce) {
  std::vector<int> visits(20 * 30);
  Must(ParallelFor(context_, 20, [&](size_t outer) {
    return ParallelFor(context_, 30, [&](size_t inner) {
      ++visits[outer * 30 + inner];
      return Status();
    });
  }));
  EXPECT_THAT(visits, testing::Each(1));
}

TEST_P(Tasks, ALoopUsesEveryThread) {
  std::latch all_running(context_.threads());
  std::vector<std::thread::id> threads(context_.threads());
  Must(ParallelFor(context_, threads.size(), [&](size_t index) {
    threads[index] = std::this_thread::get_id();
    all_running.arrive_and_wait();
    return Status();
  }));
  EXPECT_EQ(std::ssize(std::set(threads.begin(), threads.end())), GetParam() + 1);
}

TEST_P(Tasks, ALoopKeepsToItsWidth) {
  std::atomic<int> running = 0;
  const auto body = [&](size_t) {
    const bool crowded = ++running > 2;
    std::this_thread::yield();
    --running;
    return crowded ? Status(Invalid("too many at once")) : Status();
  };
  EXPECT_EQ(ErrorText(ParallelFor(context_, 200, body, 2)), "succeeded");
}

TEST_P(Tasks, AFailureEndsAnEndlessLoop) {
  const auto ended_by = [&](const std::function<Status()>& event) {
    return ErrorText(
        ParallelFor(context_, SIZE_MAX / 2, [&](size_t index) { return index == 5 ? event() : Status(); }));
  };
  EXPECT_EQ(ended_by([] { return Invalid("failed"); }), "failed");
  EXPECT_EQ(ended_by([]() -> Status { throw std::runtime_error("thrown"); }), "thrown");
  EXPECT_EQ(ended_by([&] {
              context_.Cancel();
              return Status();
            }),
            "cancelled");
}

int CountLeaves(const Context& context, int depth) {
  if (depth == 0) return 1;
  std::atomic<int> leaves = 0;
  TaskGroup group(context);
  for (int i = 0; i < 3; ++i) group.Spawn([&] { leaves += CountLeaves(context, depth - 1); });
  group.Wait();
  return leaves;
}

TEST_P(Tasks, GroupsNestDeeperThanThereAreThreads) { EXPECT_EQ(CountLeaves(context_, 7), 2187); }

TEST_P(Tasks, AGroupWaitsForTasksThatItsTasksSpawn) {
  std::atomic<int> ended = 0;
  {
    TaskGroup group(context_);
    for (int i = 0; i < 50; ++i) group.Spawn([&] { group.Spawn([&] { ++ended; }); });
    group.WaitUntil([&] { return ended >= 10; });
    EXPECT_GE(ended, 10);
  }
  EXPECT_EQ(ended, 50);
}

TEST(BusyExecutor, NeverBlocksACaller) {
  struct Stalled : Executor {
    int concurrency() const override { return 3; }
    void Submit(std::function<void()> task) override { queued.push_back(std::move(task)); }
    std::vector<std::function<void()>> queued;
  };
  const auto executor = std::make_shared<Stalled>();
  EXPECT_EQ(CountLeaves(Context({.executor = executor}), 4), 81);
  // A host may get to them after the context is gone.
  ASSERT_EQ(executor->queued.size(), 3);
  for (const auto& task : executor->queued) task();
}

}  // namespace
}  // namespace limno

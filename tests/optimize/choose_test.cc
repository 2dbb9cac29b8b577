#include "optimize/choose.h"

#include <gmock/gmock.h>

#include "optimize/task_text.h"
#include "support/testing.h"

namespace limno {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Survey SurveyOf(std::vector<FileFacts> files, int64_t key_delete_files = 0) {
  return {.snapshot_id = INT64_MAX - 1,
          .groups = {{"id", "day=1", std::move(files), key_delete_files, 50 * key_delete_files}},
          .policy = SizePolicy{128, 16, 96, 4, 0.1}};
}

TEST(ChooseTasks, LeavesLargeFilesAndAFewFragmentsAlone) {
  const Survey survey = SurveyOf({{"a", 115, 100}, {"b", 115, 100, 10}, {"c", 1, 1}, {"d", 1, 1}, {"e", 90, 100}});
  EXPECT_THAT(ChooseTasks(survey, {}), IsEmpty());
}

TEST(ChooseTasks, MergesFragmentsAndMarksTheLargeFilesUnderEqualityDeletes) {
  const Survey survey =
      SurveyOf({{"large", 120, 100, 0, false, true}, {"clean", 120, 100}, {"a", 1, 1}, {"b", 1, 1}}, 2);
  const RewriteTask task = ChooseTasks(survey, {}).at(0);
  EXPECT_EQ(task.kind, "minor");
  EXPECT_EQ(task.reason, "2 fragments and 2 equality delete files");
  EXPECT_THAT(task.rewritten, ElementsAre("a", "b"));
  EXPECT_THAT(task.marked, ElementsAre("large"));
}

TEST(ChooseTasks, RewritesAFileWithManyDeletedRows) {
  const RewriteTask task = ChooseTasks(SurveyOf({{"worn", 120, 100, 11}, {"sound", 120, 100, 10}}), {}).at(0);
  EXPECT_EQ(task.kind, "major");
  EXPECT_THAT(task.rewritten, ElementsAre("worn"));
}

TEST(ChooseTasks, AFullRunPassesOverWhatAFullRunLeft) {
  EXPECT_THAT(ChooseTasks(SurveyOf({{"a", 130, 100}, {"rest", 5, 4}}), {.full = true}), IsEmpty());
  EXPECT_THAT(ChooseTasks(SurveyOf({{"a", 130, 100, 1}, {"rest", 5, 4}}), {.full = true}).at(0).rewritten,
              ElementsAre("a", "rest"));
}

TEST(ScoreHealth, NamesWhatCostsPoints) {
  TableInfo sound;
  ScoreHealth(SurveyOf({{"a", 130, 100}, {"rest", 5, 4}}), sound);
  EXPECT_EQ(sound.health, 100);
  TableInfo ailing;
  ScoreHealth(SurveyOf({{"a", 130, 100, 0, false, true}}, 3), ailing);
  EXPECT_EQ(ailing.health, 60);
  EXPECT_THAT(ailing.health_reasons, ElementsAre("1 file under equality deletes (-40)"));
}

TEST(Tasks, SurviveBeingSent) {
  const OptimizeOptions options{.cluster_by = {"x", "y"}, .curve = OptimizeOptions::Curve::kHilbert};
  const RewriteTask task = Must(ParseTask(SerializeTask(ChooseTasks(SurveyOf({{"a \"b\"", 1, 7}}), options).at(0))));
  EXPECT_EQ(task.snapshot_id, INT64_MAX - 1);
  EXPECT_EQ(task.group, "id");
  EXPECT_EQ(task.rows, 7);
  EXPECT_THAT(task.rewritten, ElementsAre("a \"b\""));
  EXPECT_EQ(task.cluster_by, options.cluster_by);
  EXPECT_EQ(task.curve, options.curve);
  EXPECT_FALSE(ParseTask("{}").ok());
}

}  // namespace
}  // namespace limno

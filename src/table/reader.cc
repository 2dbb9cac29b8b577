#include "table/reader.h"

#include <utility>

#include "table/gathered_rows.h"
#include "table/read_jobs.h"

namespace limno {

std::unique_ptr<JobStream> Read(ReadPlan plan, const Context& context) {
  const int64_t memory = context.memory_limit() / plan.sharers;
  const JobStream::Options options{.ordered = plan.ordered, .bytes = memory / 2, .limit = plan.limit};
  std::vector<Section> sections = std::move(plan.sections);
  std::vector<BatchStream> streams = std::move(plan.streams);
  const int64_t batch_bytes = std::clamp<int64_t>(memory / 32 / context.threads(), 64 << 10, 8 << 20);
  const auto state = std::make_shared<const ReadState>(std::move(plan), context, options.bytes, batch_bytes);
  Jobs jobs;
  for (const Batch& batch : state->plan.batches) jobs.push_back(NewStreamJob(state, StreamOf(batch)));
  for (BatchStream& stream : streams) jobs.push_back(NewStreamJob(state, std::move(stream)));
  for (Section& section : sections) {
    const bool drops_rows = section.rule && section.rule->kind && state->plan.retractions != Retractions::kKeep;
    if (section.rule && (section.runs.size() > 1 || drops_rows)) {
      jobs.push_back(NewMergeJob(state, std::move(section)));
      continue;
    }
    for (SortedRun& run : section.runs) {
      for (Segment& segment : run) jobs.push_back(NewSegmentJob(state, std::move(segment)));
    }
  }
  return std::make_unique<JobStream>(std::move(jobs), options, context);
}

BatchStream ReadLazily(ReadPlan plan, const Context& context) {
  return [plan = std::move(plan), context, stream = std::shared_ptr<JobStream>()] mutable {
    if (!stream) stream = Read(std::move(plan), context);
    return stream->Next();
  };
}

BatchStream StreamOf(Batch batch) {
  return [rest = std::optional(std::move(batch))] mutable -> Result<std::optional<Batch>> {
    return std::exchange(rest, std::nullopt);
  };
}

Status ReadInto(ReadPlan plan, const std::function<Status(const RowSource&)>& sink, const Context& context) {
  constexpr int64_t kEnoughRows = 16 << 10;
  constexpr int64_t kEnoughBytes = 1 << 20;
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), context);
  std::vector<Batch> held;
  int64_t rows = 0;
  int64_t bytes = 0;
  for (bool more = true; more;) {
    std::optional<Batch> batch = LIMNO_TRY(stream->Next());
    more = batch.has_value();
    if (more) {
      rows += batch->rows;
      bytes += BytesOf(*batch);
      held.push_back(*std::move(batch));
    }
    if (held.empty() || (more && rows < kEnoughRows && bytes < kEnoughBytes)) continue;
    LIMNO_TRY(held.size() == 1 ? sink(BatchSource(held[0])) : sink(GatheredRows(held, AllRows(held), context)));
    held.clear();
    rows = bytes = 0;
  }
  return {};
}

}  // namespace limno

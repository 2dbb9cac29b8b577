#include "table/spill.h"

#include "base/text.h"
#include "io/local_file_system.h"
#include "table/reader.h"

namespace limno {

SpillFile::SpillFile(const Context& context)
    : path_(std::format("{}/limno-spill-{}", context.temp_directory(), NewUuid())) {}

SpillFile::~SpillFile() { std::ignore = ScratchFileSystem().Remove(path_); }

Result<Segment> Spill(Fields fields, const std::function<Status(const RowSink&)>& produce, const Context& context) {
  const auto file = std::make_shared<const SpillFile>(context);
  Segment segment{
      .path = file->path(), .stored = std::make_shared<const Schema>(fields.begin(), fields.end()), .spill = file};
  const FileOptions options{.codec = "lz4", .block_bytes = std::min<int64_t>(context.memory_limit() / 32, 32 << 20)};
  std::unique_ptr<OutputFile> output = LIMNO_TRY(Naming("cannot spill", ScratchFileSystem().Create(segment.path)));
  const auto writer = LIMNO_TRY(NewFileWriter(segment.format, std::move(output), fields, options, context));
  LIMNO_TRY(produce([&](const RowSource& rows) {
    segment.rows += rows.rows();
    return writer->Write(rows, {0, rows.rows()});
  }));
  segment.bytes = LIMNO_TRY(writer->Finish()).bytes;
  return segment;
}

Result<Segment> SpillMerged(ReadPlan plan, const Context& context) {
  plan.ordered = true;
  if (plan.retractions == Retractions::kApply) plan.retractions = Retractions::kKeep;
  const Schema fields = plan.fields;
  return Spill(fields, [&](const RowSink& sink) { return ReadInto(std::move(plan), sink, context); }, context);
}

}  // namespace limno

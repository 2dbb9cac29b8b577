#include "table/spill.h"

#include "base/text.h"
#include "io/local_file_system.h"
#include "table/reader.h"

namespace limno {

SpillFile::SpillFile(const Context& context)
    : path_(std::format("{}/limno-spill-{}", context.temp_directory(), NewUuid())) {}

SpillFile::~SpillFile() { std::ignore = ScratchFileSystem().Remove(path_); }

Result<std::unique_ptr<SpillWriter>> SpillWriter::Open(Fields fields, int64_t block_bytes, const Context& context) {
  auto spill = std::make_unique<SpillWriter>();
  Segment& segment = spill->segment_;
  segment.spill = std::make_shared<const SpillFile>(context);
  segment.path = segment.spill->path();
  segment.stored = std::make_shared<const Schema>(fields.begin(), fields.end());
  std::unique_ptr<OutputFile> output = LIMNO_TRY(Naming("cannot spill", ScratchFileSystem().Create(segment.path)));
  const FileOptions options{.codec = "lz4", .block_bytes = block_bytes};
  spill->writer_ = LIMNO_TRY(NewFileWriter(segment.format, std::move(output), fields, options, context));
  return spill;
}

Status SpillWriter::Write(const RowSource& rows) {
  segment_.rows += rows.rows();
  return writer_->Write(rows, {0, rows.rows()});
}

Status SpillWriter::Finish() {
  segment_.bytes = LIMNO_TRY(std::exchange(writer_, nullptr)->Finish()).bytes;
  return {};
}

Result<Segment> Spill(Fields fields, const std::function<Status(const RowSink&)>& produce, const Context& context) {
  const auto writer =
      LIMNO_TRY(SpillWriter::Open(fields, std::min<int64_t>(context.memory_limit() / 32, 32 << 20), context));
  LIMNO_TRY(produce([&](const RowSource& rows) { return writer->Write(rows); }));
  LIMNO_TRY(writer->Finish());
  return writer->segment();
}

Result<Segment> SpillMerged(ReadPlan plan, const Context& context) {
  plan.ordered = true;
  if (plan.retractions == Retractions::kApply) plan.retractions = Retractions::kKeep;
  const Schema fields = plan.fields;
  return Spill(fields, [&](const RowSink& sink) { return ReadInto(std::move(plan), sink, context); }, context);
}

}  // namespace limno

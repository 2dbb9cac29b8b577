#pragma once

#include <functional>
#include <string>

#include "table/read_plan.h"
#include "table/row_output.h"

namespace limno {

/// A file in the context's temporary directory, which is removed with this object.
class SpillFile {
 public:
  explicit SpillFile(const Context& context);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Writes rows to a spill file.
class SpillWriter final : public RowOutput {
 public:
  /// It holds back up to `block_bytes` of rows.
  static Result<std::unique_ptr<SpillWriter>> Open(Fields fields, int64_t block_bytes, const Context& context);

  Status Write(const RowSource& rows) override;
  Status Finish() override;
  /// Once it is finished.
  const Segment& segment() const { return segment_; }

 private:
  Segment segment_;
  std::unique_ptr<FileWriter> writer_;
};

/// Stores the rows of `fields` that `produce` passes to its sink.
Result<Segment> Spill(Fields fields, const std::function<Status(const RowSink&)>& produce, const Context& context);

/// Reads a plan of one section in order, keeping its retractions, into one spill file.
Result<Segment> SpillMerged(ReadPlan plan, const Context& context);

}  // namespace limno

#pragma once

#include <functional>
#include <string>

#include "table/read_plan.h"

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

using RowSink = std::function<Status(const RowSource&)>;

/// Stores the rows of `fields` that `produce` passes to its sink.
Result<Segment> Spill(Fields fields, const std::function<Status(const RowSink&)>& produce, const Context& context);

/// Reads a plan of one section in order, keeping its retractions, into one spill file.
Result<Segment> SpillMerged(ReadPlan plan, const Context& context);

}  // namespace limno

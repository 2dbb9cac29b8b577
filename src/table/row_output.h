#pragma once

#include <functional>

#include "file/file_format.h"

namespace limno {

/// Where rows go. For one thread at a time.
class RowOutput {
 public:
  virtual ~RowOutput() = default;
  virtual Status Write(const RowSource& rows) = 0;
  virtual Status Finish() = 0;
};

using RowSink = std::function<Status(const RowSource&)>;

}  // namespace limno

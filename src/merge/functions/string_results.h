#pragma once

#include <string_view>
#include <vector>

#include <arrow/buffer_builder.h>

#include "merge/functions/functions.h"

namespace limno {

/// Collects the results of a function of strings or binaries.
class StringResults {
 public:
  explicit StringResults(const AggregateInput& input)
      : input_(input), offsets_(ArrowPool(input.context)), bytes_(ArrowPool(input.context)) {
    outcome_ = offsets_.Append(0);
  }

  void Add(bool present, std::string_view bytes) {
    present_.push_back(present);
    if (present && !bytes.empty() && bytes_.length() <= INT32_MAX) outcome_ &= bytes_.Append(bytes);
    outcome_ &= offsets_.Append(static_cast<int32_t>(bytes_.length()));
  }

  Result<Column> Finish() {
    LIMNO_TRY(outcome_);
    if (bytes_.length() > INT32_MAX) return BatchTooLarge();
    return ColumnOf(input_, present_, {LIMNO_TRY(offsets_.Finish()), LIMNO_TRY(bytes_.Finish())});
  }

 private:
  const AggregateInput& input_;
  std::vector<uint8_t> present_;
  arrow::TypedBufferBuilder<int32_t> offsets_;
  arrow::BufferBuilder bytes_;
  arrow::Status outcome_;
};

}  // namespace limno

#pragma once

#include <atomic>

#include "iceberg/metadata/manifest.h"
#include "table/file_message.h"

namespace limno::iceberg {

/// What one writer made.
struct Message final : FileMessage {
  std::string table_uuid;
  std::string branch;
  int32_t schema_id = 0;
  int32_t spec_id = 0;
  int64_t started_millis = 0;
  std::optional<Expression> overwrite_where;
  /// A count above 1 means that all of its keys are those that the router gives this writer.
  int32_t writer_number = 0;
  int32_t writer_count = 1;
  Entries data;
  Entries deletes;
  /// It was serialized or parsed, so another process may have committed its files.
  mutable std::atomic<bool> copied = false;
};

/// See `Table`.
Result<std::string> SerializeMessages(const Store& store, const CommitMessages& messages);
Result<CommitMessages> ParseMessages(const Store& store, std::string_view bytes);

}  // namespace limno::iceberg

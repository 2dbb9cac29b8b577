#pragma once

#include <map>
#include <memory>
#include <vector>

#include "file/avro/codec.h"
#include "file/avro/stored_schema.h"
#include "limno/file_system.h"
#include "model/row_selection.h"

namespace limno::avro {

struct StoredBlock {
  RowRange rows;
  int64_t offset = 0;
  int64_t bytes = 0;
};

/// The header of an Avro file and the places of its blocks. Thread-safe. Throws.
class Container {
 public:
  explicit Container(std::shared_ptr<InputFile> file);

  const StoredType& record() const { return schema_->root(); }
  CodecKind codec() const { return codec_; }
  const std::map<std::string, std::string>& metadata() const { return metadata_; }
  int64_t size() const { return file_->size(); }
  /// In order, and none without rows.
  const std::vector<StoredBlock>& blocks() const { return blocks_; }

  /// Some of the file's bytes, which may lie in `scratch`.
  Padded View(int64_t offset, int64_t length, Scratch& scratch) const;

 private:
  class Scanner;

  std::shared_ptr<InputFile> file_;
  Scratch head_memory_;
  /// The file's first bytes. For most manifests that is all of them.
  Padded head_;
  std::shared_ptr<const StoredSchema> schema_;
  CodecKind codec_ = CodecKind::kNull;
  std::map<std::string, std::string> metadata_;
  std::vector<StoredBlock> blocks_;
};

}  // namespace limno::avro

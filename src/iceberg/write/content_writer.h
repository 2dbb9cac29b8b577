#pragma once

#include "iceberg/metadata/manifest.h"
#include "table/rolling_writer.h"

namespace limno::iceberg {

/// A spec and a tuple.
struct Place {
  int32_t spec_id = 0;
  std::vector<Value> partition;
};

/// Writes the data files or the delete files of one place.
class ContentWriter final : public RowOutput {
 public:
  struct Options {
    Place place;
    Content content = Content::kData;
    Schema fields;
    /// The first columns of the rows, if they have more than `fields`, at any depth.
    Schema given;
    int64_t target_bytes = INT64_MAX;
    int64_t block_bytes = INT64_MAX;
  };

  /// `new_files` outlives it.
  static Result<std::unique_ptr<ContentWriter>> Open(const Store& store, Options options, NewFiles& new_files);

  ContentWriter(Options options, Context context) : options_(std::move(options)), context_(std::move(context)) {}

  Status Write(const RowSource& rows) override;
  Status Finish() override { return writer_->Finish(); }
  /// Once it is finished: new entries for its files.
  std::vector<ManifestEntry> Describe(const std::map<int32_t, MetricsMode>& modes) const;

 private:
  Options options_;
  Context context_;
  FileFormat format_ = FileFormat::kParquet;
  /// The recorded path of each file.
  std::vector<std::string> paths_;
  std::optional<RollingWriter> writer_;
};

}  // namespace limno::iceberg

#include "iceberg/write/content_writer.h"

#include <ranges>

#include "base/try.h"
#include "file/shapes.h"
#include "iceberg/metadata/metrics.h"
#include "iceberg/metadata/partition.h"
#include "model/evolve.h"

namespace limno::iceberg {
namespace {

// The parts of another source that are stored.
class StoredRows final : public RowSource {
 public:
  StoredRows(const RowSource& source, const ContentWriter::Options& options, const Context& context)
      : source_(source), options_(options), context_(context) {}

  int64_t rows() const override { return source_.rows(); }
  int64_t row_bytes() const override { return source_.row_bytes(); }
  Result<Column> Fetch(size_t column, RowRange range) const override {
    const Field& field = options_.fields[column];
    const size_t position = PositionOf(options_.given, field.id);
    return Evolve(LIMNO_TRY(source_.Fetch(position, range)), options_.given[position].type, field.type, context_);
  }

 private:
  const RowSource& source_;
  const ContentWriter::Options& options_;
  const Context& context_;
};

}  // namespace

Result<std::unique_ptr<ContentWriter>> ContentWriter::Open(const Store& store, Options options, NewFiles& new_files) {
  const Settings& settings = store.settings();
  const bool is_data = options.content == Content::kData;
  FileLayout layout{.fields = options.fields,
                    .format = is_data ? settings.data_format : settings.delete_format,
                    .options = is_data ? settings.data_options : settings.delete_options,
                    .target_bytes = options.target_bytes};
  layout.options.block_bytes = std::min(layout.options.block_bytes, options.block_bytes);
  for (size_t i = 0; i < options.fields.size(); ++i) layout.sources.emplace_back(i);
  for (const auto& [id, type] : store.metadata().schema().foreign_types) {
    if (is_data && Lower(type).starts_with("geo")) layout.options.metadata[ShapeKey(id)] = type;
  }

  const PartitionSpec& spec = *store.metadata().FindSpec(options.place.spec_id);
  const std::string directory =
      PartitionPath(spec, LIMNO_TRY(PartitionFields(store.metadata(), spec)), options.place.partition);
  const std::string suffix = std::format("{}.{}", is_data ? "" : "-deletes", FileExtension(layout.format));
  auto writer = std::make_unique<ContentWriter>(std::move(options), store.context());
  layout.next_path = [store, directory, suffix, paths = &writer->paths_] {
    return store.Resolve(paths->emplace_back(store.NewDataPath(directory, suffix)));
  };
  writer->format_ = layout.format;
  writer->writer_.emplace(std::move(layout), new_files, store.context());
  return writer;
}

Status ContentWriter::Write(const RowSource& rows) {
  return options_.given.empty() ? writer_->Write(rows) : writer_->Write(StoredRows(rows, options_, context_));
}

std::vector<ManifestEntry> ContentWriter::Describe(const std::map<int32_t, MetricsMode>& modes) const {
  std::string format(FileExtension(format_));
  for (char& letter : format) letter = static_cast<char>(letter - 'a' + 'A');
  std::vector<ManifestEntry> entries;
  for (const auto& [file, path] : std::views::zip(writer_->files(), paths_)) {
    entries.push_back({.file = {.content = options_.content,
                                .path = path,
                                .format = format,
                                .spec_id = options_.place.spec_id,
                                .partition = options_.place.partition,
                                .rows = file.rows,
                                .bytes = file.written.bytes,
                                .metrics = MetricsOf(file.written, file.rows, options_.fields, modes),
                                .split_offsets = file.written.block_offsets}});
  }
  return entries;
}

}  // namespace limno::iceberg

#include "iceberg/write/writer.h"

#include <algorithm>

#include "iceberg/write/data_writer.h"
#include "iceberg/write/message.h"
#include "iceberg/write/router.h"
#include "iceberg/write/snapshot_builder.h"

namespace limno::iceberg {
namespace {

// Equality deletes reach only their own partition, so a key must always fall in the same one.
Status CheckUpserts(const TableMetadata& metadata) {
  const TableSchema& schema = metadata.schema();
  if (metadata.format_version < 2) return Unsupported("upserts need Iceberg format version 2; set format-version=2");
  for (const PartitionField& field : metadata.spec().fields) {
    if (field.transform.kind == Transform::Kind::kVoid || std::ranges::contains(schema.identifier_ids, field.source_id))
      continue;
    return Unsupported(
        "Limno cannot do cross-partition upserts: the primary key lacks the source of the partition field \"{}\"",
        field.name);
  }
  return {};
}

Result<Predicate> BindPartitionFilter(const TableMetadata& metadata, const Expression& where) {
  const Schema& fields = metadata.schema().fields;
  Predicate filter = LIMNO_TRY(Bind(where, fields));
  for (const int32_t id : TestedFields(filter)) {
    const auto comes_from_it = [&](const PartitionField& field) {
      return field.source_id == id && field.transform.kind != Transform::Kind::kVoid;
    };
    if (std::ranges::any_of(metadata.spec().fields, comes_from_it)) continue;
    return Invalid("an overwrite's filter tests only partition columns, which \"{}\" is not",
                   FindField(fields, id)->name);
  }
  return filter;
}

class Writer final : public RowWriter {
 public:
  explicit Writer(Store store)
      : store_(std::move(store)),
        keyed_(!store_.metadata().schema().identifier_ids.empty()),
        new_files_(store_.context()) {}

  Status Start(const WriteOptions& options) {
    const TableMetadata& metadata = store_.metadata();
    LIMNO_TRY(store_.CheckWritable());
    if (options.writer_number < 0 || options.writer_number >= options.writer_count) {
      return Invalid("there is no writer {} among {}", options.writer_number, options.writer_count);
    }
    if (options.overwrite_where) {
      if (!options.overwrite) return Invalid("a filter for overwriting was given, but the write is no overwrite");
      replaced_ = LIMNO_TRY(BindPartitionFilter(metadata, *options.overwrite_where));
    }
    if (keyed_) upserts_ = CheckUpserts(metadata);
    // An overwrite may have no rows.
    if (!options.overwrite) LIMNO_TRY(upserts_);
    message_->root = store_.address().path;
    message_->overwrite = options.overwrite;
    message_->table_uuid = metadata.uuid;
    message_->branch = options.branch.empty() ? store_.branch() : options.branch;
    message_->schema_id = metadata.schema_id;
    message_->spec_id = metadata.spec_id;
    message_->started_millis = store_.context().clock().NowMillis();
    message_->overwrite_where = options.overwrite_where;
    message_->writer_number = options.writer_number;
    message_->writer_count = options.writer_count;
    LIMNO_TRY(CheckBranch(store_, message_->branch));
    rows_ = LIMNO_TRY(DataWriter::Open(
        store_, {.fields = schema(), .upserts = keyed_, .target_bytes = store_.settings().target_file_bytes},
        new_files_));
    return {};
  }

  const Schema& schema() const override { return store_.metadata().schema().fields; }

  Status Write(Batch rows, Column kinds) override {
    const int64_t first_row = std::exchange(rows_seen_, rows_seen_ + rows.rows);
    LIMNO_TRY(upserts_);
    LIMNO_TRY(CheckReplaced(rows, first_row));
    if (keyed_) {
      LIMNO_TRY(NoteStrayKeys(rows));
      rows.columns.push_back(
          kinds ? kinds : LIMNO_TRY(Repeat(int64_t{0}, {.id = TypeId::kTinyInt}, rows.rows, store_.context())));
    } else if (kinds) {
      const std::span values(kinds->GetValues<int8_t>(1), rows.rows);
      if (const auto found = std::ranges::find_if(values, IsRetraction); found != values.end()) {
        return Invalid("row {} is a delete or an update, but the table has no primary key",
                       first_row + (found - values.begin()) + 1);
      }
    }
    return rows_->Write(std::move(rows));
  }

  Result<CommitMessages> Finish() override {
    for (const DataWriter::Written& written : LIMNO_TRY(rows_->Finish())) {
      message_->data.append_range(written.data);
      message_->deletes.append_range(written.deletes);
    }
    LIMNO_TRY(store_.context().CheckCancelled());
    message_->paths = new_files_.Keep();
    return CommitMessages{message_};
  }

 private:
  Status CheckReplaced(const Batch& rows, int64_t first_row) const {
    if (replaced_.KeepsAll()) return {};
    const std::vector<uint32_t> inside = LIMNO_TRY(Evaluate(replaced_, schema(), rows, store_.context()));
    uint32_t row = 0;
    while (row < inside.size() && inside[row] == row) ++row;
    if (row == rows.rows) return {};
    return Invalid("row {} is outside the partitions that are overwritten", first_row + row + 1);
  }

  // A key that the router gives to another writer may be in that one's message too.
  Status NoteStrayKeys(const Batch& rows) {
    if (message_->writer_count == 1) return {};
    const std::vector<int32_t> writers =
        LIMNO_TRY(WritersByKey(store_.metadata().schema(), schema(), rows, message_->writer_count, store_.context()));
    if (std::ranges::count(writers, message_->writer_number) == rows.rows) return {};
    message_->writer_number = 0;
    message_->writer_count = 1;
    return {};
  }

  Store store_;
  std::shared_ptr<Message> message_ = std::make_shared<Message>();
  bool keyed_;
  Status upserts_;
  Predicate replaced_;
  int64_t rows_seen_ = 0;
  NewFiles new_files_;
  std::unique_ptr<DataWriter> rows_;
};

}  // namespace

Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options) {
  auto writer = std::make_unique<Writer>(store);
  LIMNO_TRY(writer->Start(options));
  return writer;
}

}  // namespace limno::iceberg

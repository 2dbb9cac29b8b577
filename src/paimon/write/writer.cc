#include "paimon/write/writer.h"

#include "model/gather.h"
#include "paimon/features.h"
#include "paimon/write/compaction.h"
#include "paimon/write/increment_writer.h"
#include "table/row_kinds.h"

namespace limno::paimon {
namespace {

class Writer final : public RowWriter {
 public:
  Writer(SnapshotFiles base, bool overwrite)
      : base_(std::move(base)),
        schema_(base_.store().schema()),
        context_(base_.store().context()),
        overwrite_(overwrite),
        new_files_(context_) {}

  Status Start(const WriteOptions& options) {
    increments_ = LIMNO_TRY(IncrementWriter::New(base_, new_files_, options));
    return {};
  }

  const Schema& schema() const override { return schema_.fields; }

  Status Write(Batch rows, Column kinds) override {
    const int64_t first_row = std::exchange(rows_seen_, rows_seen_ + rows.rows);
    const RowNamer name_row = [first_row](int64_t row) { return std::format("row {}", first_row + row + 1); };
    if (const std::string& name = schema_.options.rowkind_field; !name.empty()) {
      const Field* field = FindField(schema_.fields, name);
      if (field == nullptr || !IsText(field->type)) return Invalid("rowkind.field \"{}\" is not a string column", name);
      if (kinds) return Invalid("this table takes its row kinds from its column \"{}\" (rowkind.field)", name);
      kinds = LIMNO_TRY(ParseRowKinds(*rows.columns[field - schema_.fields.data()], name, name_row, context_));
    }
    if (!kinds) return increments_->Write(std::move(rows), nullptr);

    std::vector<uint32_t> kept;
    const auto* values = kinds->GetValues<int8_t>(1);
    for (uint32_t row = 0; row < rows.rows; ++row) {
      if (IsIgnored(values[row])) continue;
      if (IsRetraction(values[row]) && !schema_.keyed()) {
        return Invalid("{} is a delete or an update, but the table has no primary key", name_row(row));
      }
      kept.push_back(row);
    }
    if (kept.empty()) return {};
    if (std::ssize(kept) == rows.rows) return increments_->Write(std::move(rows), std::move(kinds));
    return increments_->Write(LIMNO_TRY(Take(rows, kept, context_)), LIMNO_TRY(Take(kinds, kept, context_)));
  }

  Result<CommitMessages> Finish() override {
    const auto message = std::make_shared<Message>();
    message->root = base_.store().root();
    message->schema_id = schema_.id;
    message->schema_fingerprint = schema_.fingerprint;
    message->overwrite = overwrite_;
    message->increments = LIMNO_TRY(increments_->Finish());
    if (schema_.keyed() && !schema_.options.write_only) message->rewrites = LIMNO_TRY(Compact(message->increments));
    LIMNO_TRY(context_.CheckCancelled());
    message->paths = new_files_.Keep();
    return CommitMessages{message};
  }

 private:
  bool IsIgnored(int8_t kind) const {
    return (schema_.options.ignore_delete && IsRetraction(kind)) ||
           (schema_.options.ignore_update_before && kind == std::to_underlying(RowKind::kUpdateBefore));
  }

  Result<std::vector<Rewrite>> CompactTouched(const std::vector<Increment>& increments, NewFiles& new_files) {
    std::vector<Compaction> compactions;
    for (const Increment& increment : increments) {
      const Partition* partition = LIMNO_TRY(base_.Find(increment.partition));
      std::set<int32_t> buckets;
      for (const File& file : increment.files) {
        base_.Add(file);
        buckets.insert(file->bucket);
      }
      for (const int32_t bucket : buckets) {
        auto compaction = LIMNO_TRY(PlanCompaction(schema_, *partition, bucket, false));
        if (compaction) compactions.push_back(*std::move(compaction));
      }
    }
    return RunCompactions(base_.store(), compactions, {}, new_files);
  }

  // The rows do not depend on it. If its inputs were compacted and expired meanwhile, it is left out.
  Result<std::vector<Rewrite>> Compact(const std::vector<Increment>& increments) {
    NewFiles outputs(context_);
    Result<std::vector<Rewrite>> rewrites = CompactTouched(increments, outputs);
    if (IsNotFound(rewrites)) return std::vector<Rewrite>{};
    new_files_.Adopt(outputs.Keep());
    return rewrites;
  }

  SnapshotFiles base_;
  const TableSchema& schema_;
  const Context& context_;
  bool overwrite_;
  int64_t rows_seen_ = 0;
  NewFiles new_files_;
  std::unique_ptr<IncrementWriter> increments_;
};

}  // namespace

Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options) {
  LIMNO_TRY(CheckWritable(store.schema()));
  const bool needs_files = store.schema().bucketed() && !options.overwrite;
  auto writer = std::make_unique<Writer>(needs_files ? LIMNO_TRY(SnapshotFiles::Load(store)) : SnapshotFiles(store),
                                         options.overwrite);
  LIMNO_TRY(writer->Start(options));
  return writer;
}

}  // namespace limno::paimon

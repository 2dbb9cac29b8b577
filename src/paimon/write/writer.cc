#include "paimon/write/writer.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "model/buffers.h"
#include "model/gather.h"
#include "model/value_text.h"
#include "paimon/features.h"
#include "paimon/write/compaction.h"
#include "paimon/write/increment_writer.h"
#include "table/row_kinds.h"

namespace limno::paimon {
namespace {

// As in Java, a default stands in for every null.
Result<Column> WithDefault(const Column& column, const Field& field, const Context& context) {
  if (!field.write_default || column->GetNullCount() == 0) return column;
  const std::array sources{column, LIMNO_TRY(RepeatText(field.write_default, field.type, 1, context))};
  const Validity valid(*column);
  std::vector<RowRef> rows(column->length);
  for (uint32_t row = 0; row < rows.size(); ++row) rows[row] = valid[row] ? RowRef{0, row} : RowRef{1, 0};
  return Gather(sources, rows, context);
}

class Writer final : public RowWriter {
 public:
  Writer(SnapshotFiles base, WriteOptions options)
      : base_(std::move(base)),
        schema_(base_.store().schema()),
        context_(base_.store().context()),
        options_(std::move(options)),
        new_files_(context_) {}

  Status Start() {
    if (options_.overwrite_where && !options_.overwrite) return Invalid("overwrite_where needs overwrite");
    if (options_.overwrite_where) replaced_ = LIMNO_TRY(BindToPartitions(*options_.overwrite_where, schema_));
    increments_ = LIMNO_TRY(IncrementWriter::New(base_, new_files_, options_));
    return {};
  }

  const Schema& schema() const override { return schema_.fields; }

  Status Write(Batch rows, Column kinds) override {
    const int64_t first_row = std::exchange(rows_seen_, rows_seen_ + rows.rows);
    const RowNamer name_row = [first_row](int64_t row) { return std::format("row {}", first_row + row + 1); };
    for (size_t i = 0; i < schema_.fields.size(); ++i)
      rows.columns[i] = LIMNO_TRY(WithDefault(rows.columns[i], schema_.fields[i], context_));
    LIMNO_TRY(CheckReplaced(rows, name_row));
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
    const std::shared_ptr<Message> message = NewMessage(base_.store());
    message->overwrite = options_.overwrite;
    message->overwrite_where = options_.overwrite_where;
    message->increments = LIMNO_TRY(increments_->Finish());
    if (schema_.keyed() && !schema_.options.write_only && !options_.overwrite)
      message->rewrites = LIMNO_TRY(Compact(message->increments));
    LIMNO_TRY(context_.CheckCancelled());
    message->paths = new_files_.Keep();
    return CommitMessages{message};
  }

 private:
  bool IsIgnored(int8_t kind) const {
    return (schema_.options.ignore_delete && IsRetraction(kind)) ||
           (schema_.options.ignore_update_before && kind == std::to_underlying(RowKind::kUpdateBefore));
  }

  Status CheckReplaced(const Batch& rows, const RowNamer& name_row) const {
    if (replaced_.KeepsAll()) return {};
    const std::vector<uint32_t> inside = LIMNO_TRY(Evaluate(replaced_, schema_.fields, rows, context_));
    if (std::ssize(inside) == rows.rows) return {};
    const auto outside = std::ranges::mismatch(inside, std::views::iota(uint32_t{0})).in2;
    return Invalid("{} is in a partition that the overwrite does not replace", name_row(*outside));
  }

  // The rows do not depend on it. If its inputs were compacted and expired meanwhile, it is left out.
  Result<std::vector<Rewrite>> Compact(const std::vector<Increment>& increments) {
    for (const Increment& increment : increments) {
      LIMNO_TRY(base_.Find(increment.partition));
      for (const File& file : increment.files) base_.Add(file);
    }
    NewFiles outputs(context_);
    Result<std::vector<Rewrite>> rewrites = CompactWritten(base_, BucketsOf(increments), false, outputs);
    if (IsNotFound(rewrites)) return std::vector<Rewrite>{};
    new_files_.Adopt(outputs.Keep());
    return rewrites;
  }

  SnapshotFiles base_;
  const TableSchema& schema_;
  const Context& context_;
  WriteOptions options_;
  Predicate replaced_;
  int64_t rows_seen_ = 0;
  NewFiles new_files_;
  std::unique_ptr<IncrementWriter> increments_;
};

}  // namespace

Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options) {
  LIMNO_TRY(CheckWritable(store.schema()));
  const bool needs_files = store.schema().bucketed() && !options.overwrite;
  auto writer =
      std::make_unique<Writer>(needs_files ? LIMNO_TRY(SnapshotFiles::Load(store)) : SnapshotFiles(store), options);
  LIMNO_TRY(writer->Start());
  return writer;
}

std::shared_ptr<Message> NewMessage(const Store& store) {
  auto message = std::make_shared<Message>();
  message->root = store.root();
  message->branch = store.address().branch;
  message->base_snapshot = store.snapshot() == nullptr ? 0 : store.snapshot()->id;
  message->schema_id = store.schema().id;
  message->schema_fingerprint = store.schema().fingerprint;
  return message;
}

Result<Predicate> BindToPartitions(const Expression& filter, const TableSchema& schema) {
  Predicate bound = LIMNO_TRY(Bind(filter, schema.fields));
  for (const int32_t id : TestedFields(bound)) {
    if (FindField(schema.partition, id) == nullptr)
      return Invalid("an overwrite replaces whole partitions, but \"{}\" is not a partition column",
                     FindField(schema.fields, id)->name);
  }
  return bound;
}

}  // namespace limno::paimon

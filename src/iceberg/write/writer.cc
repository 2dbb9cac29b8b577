#include "iceberg/write/writer.h"

#include <ranges>

#include "iceberg/metadata/partition.h"
#include "iceberg/write/data_writer.h"
#include "iceberg/write/snapshot_builder.h"
#include "model/field_path.h"
#include "table/file_message.h"

namespace limno::iceberg {
namespace {

// After this long, a cleaner may have taken a file for an orphan.
constexpr int64_t kTrustedMillis = int64_t{24} * 60 * 60 * 1000;

struct Message final : FileMessage {
  explicit Message(Store written_in) : store(std::move(written_in)) {}

  Store store;
  std::string branch;
  int64_t started_millis = 0;
  Entries data;
  Entries deletes;
};

// Equality deletes reach only their own partition, so a key must always fall in the same one.
Status CheckUpserts(const TableMetadata& metadata) {
  const TableSchema& schema = metadata.schema();
  if (metadata.format_version < 2) return Unsupported("upserts need Iceberg format version 2; set format-version=2");
  for (const int32_t id : schema.identifier_ids) {
    if (FindField(schema.fields, id) == nullptr) return Unsupported("Limno cannot upsert by a field inside a row");
  }
  for (const PartitionField& field : metadata.spec().fields) {
    if (field.transform.kind == Transform::Kind::kVoid || std::ranges::contains(schema.identifier_ids, field.source_id))
      continue;
    return Unsupported(
        "Limno cannot do cross-partition upserts: the primary key lacks the source of the partition field \"{}\"",
        field.name);
  }
  return {};
}

class Writer final : public RowWriter {
 public:
  Writer(const Store& store, const WriteOptions& options)
      : message_(std::make_shared<Message>(store)),
        keyed_(!store.metadata().schema().identifier_ids.empty()),
        new_files_(store.context()) {
    message_->root = store.address().path;
    message_->overwrite = options.overwrite;
    message_->branch = options.branch.empty() ? kMainBranch : options.branch;
    message_->started_millis = store.context().clock().NowMillis();
  }

  Status Start() {
    const Store& store = message_->store;
    LIMNO_TRY(store.CheckWritable());
    if (keyed_) LIMNO_TRY(CheckUpserts(store.metadata()));
    LIMNO_TRY(CheckBranch(store, message_->branch));
    rows_ = LIMNO_TRY(DataWriter::Open(
        store, {.fields = schema(), .upserts = keyed_, .target_bytes = store.settings().target_file_bytes},
        new_files_));
    return {};
  }

  const Schema& schema() const override { return message_->store.metadata().schema().fields; }

  Status Write(Batch rows, Column kinds) override {
    const int64_t first_row = std::exchange(rows_seen_, rows_seen_ + rows.rows);
    if (keyed_) {
      rows.columns.push_back(
          kinds ? kinds
                : LIMNO_TRY(Repeat(int64_t{0}, {.id = TypeId::kTinyInt}, rows.rows, message_->store.context())));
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
    LIMNO_TRY(message_->store.context().CheckCancelled());
    message_->paths = new_files_.Keep();
    return CommitMessages{message_};
  }

 private:
  std::shared_ptr<Message> message_;
  bool keyed_;
  int64_t rows_seen_ = 0;
  NewFiles new_files_;
  std::unique_ptr<DataWriter> rows_;
};

// The live files that the messages' rows replace.
Result<Entries> Overwritten(SnapshotBuilder& builder, std::span<const Message* const> messages) {
  const PartitionSpec& spec = messages[0]->store.metadata().spec();
  const LiveFiles& live = *LIMNO_TRY(builder.Live());
  if (spec.unpartitioned()) return live.data;
  std::set<std::string> partitions;
  for (const Message* message : messages) {
    for (const Entries* entries : {&message->data, &message->deletes}) {
      for (const Entry& entry : *entries) partitions.insert(PartitionKey(entry->file.spec_id, entry->file.partition));
    }
  }
  Entries replaced;
  for (const Entry& entry : partitions.empty() ? Entries{} : live.data) {
    if (entry->file.spec_id != spec.id) {
      return Unsupported(
          "partitions cannot be overwritten while {} is in another partitioning; delete the rows by a filter instead",
          entry->file.path);
    }
    if (partitions.contains(PartitionKey(spec.id, entry->file.partition))) replaced.push_back(entry);
  }
  return replaced;
}

// Those of the message's equality deletes that can meet a row, in a scope where they do.
Result<Entries> ReachingDeletes(SnapshotBuilder& builder, const Message& message) {
  if (message.deletes.empty()) return Entries{};
  std::vector<ManifestFile> manifests = LIMNO_TRY(builder.Manifests());
  std::erase_if(manifests, std::mem_fn(&ManifestFile::holds_deletes));
  if (manifests.empty()) return Entries{};
  const int32_t spec_id = message.deletes[0]->file.spec_id;
  const auto is_ours = [&](const ManifestFile& manifest) { return manifest.spec_id == spec_id; };
  if (std::ranges::all_of(manifests, is_ours) || message.store.metadata().spec().unpartitioned())
    return message.deletes;
  // Rows of another partitioning are reached only by global deletes. Ours have the whole key, so they can be those.
  Entries global;
  for (const Entry& entry : message.deletes) {
    const auto copy = std::make_shared<ManifestEntry>(*entry);
    copy->file.spec_id = LIMNO_TRY(builder.UnpartitionedSpec());
    copy->file.partition.clear();
    global.push_back(copy);
  }
  return global;
}

Status AddMessages(SnapshotBuilder& builder, std::span<const Message* const> messages) {
  Edit edit;
  if (messages[0]->overwrite) edit = {.operation = "overwrite", .removed = LIMNO_TRY(Overwritten(builder, messages))};
  for (const Message* message : messages) {
    const bool first = message == messages[0];
    // An equality delete spares the rows of its own snapshot, so each message of upserts needs one.
    if (!first && !message->deletes.empty()) LIMNO_TRY(builder.Add(std::exchange(edit, {})));
    if (!first || !message->overwrite) edit.added.append_range(LIMNO_TRY(ReachingDeletes(builder, *message)));
    edit.added.append_range(message->data);
  }
  return builder.Add(std::move(edit));
}

Status CheckStillThere(const Message& message, const Context& context) {
  if (context.clock().NowMillis() - message.started_millis < kTrustedMillis) return {};
  for (const std::string& path : message.paths) {
    if (!LIMNO_TRY(context.file_system().Exists(path)))
      return Fail(ErrorKind::kConflict, "{} was removed before its commit", path);
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<RowWriter>> NewWriter(const Store& store, const WriteOptions& options) {
  auto writer = std::make_unique<Writer>(store, options);
  LIMNO_TRY(writer->Start());
  return writer;
}

Result<CommitResult> Commit(const TableAddress& address, const CommitMessages& messages) {
  NewFiles new_files(address.context);
  const std::vector<const Message*> ours = LIMNO_TRY(ClaimMessages<Message>(address.path, messages, new_files));
  if (ours.empty()) return CommitResult{};
  const Store store = LIMNO_TRY(Store::Open(address));
  for (const Message* message : ours) {
    if (message->branch != ours[0]->branch) return Invalid("one commit cannot go to two branches");
    if (message->store.metadata().uuid != store.metadata().uuid) {
      return Fail(ErrorKind::kConflict, "the table at {} was replaced while rows were written", address.path);
    }
    LIMNO_TRY(CheckStillThere(*message, address.context));
  }
  const auto build = [&](SnapshotBuilder& builder) { return AddMessages(builder, ours); };
  return CommitResult{LIMNO_TRY(CommitSnapshots(store, ours[0]->branch, build, new_files))};
}

}  // namespace limno::iceberg

#include "paimon/write/commit.h"

#include "base/try.h"
#include "paimon/write/apply_rewrite.h"
#include "paimon/write/rebase.h"
#include "paimon/write/snapshot_writer.h"
#include "paimon/write/streaming_writers.h"

namespace limno::paimon {
namespace {

Status CheckSameTable(const Message& message, const Store& store) {
  const auto schema = store.SchemaAt(message.schema_id);
  if (!IsNotFound(schema) && LIMNO_TRY(schema)->fingerprint == message.schema_fingerprint) return {};
  return Fail(ErrorKind::kConflict, "the table at {} was replaced while rows were written; nothing was committed",
              store.root());
}

Status ClearOverwritten(SnapshotFiles& files, const std::vector<Increment>& increments) {
  const TableSchema& schema = files.store().schema();
  if (schema.partition.empty() || !schema.options.dynamic_overwrite) {
    for (const Partition* partition : LIMNO_TRY(files.Select({}))) files.Clear(partition->row);
  }
  for (const Increment& increment : increments) files.Clear(LIMNO_TRY(files.Find(increment.partition))->row);
  return {};
}

Result<std::optional<int64_t>> CommitRows(const Address& address, std::span<const Message* const> messages,
                                          const CommitOptions& options, NewFiles& new_files) {
  const bool overwrite = !messages.empty() && messages[0]->overwrite;
  std::vector<Increment> increments;
  for (const Message* message : messages) increments.append_range(message->increments);
  // Writing files again takes time, in which others commit more. Each attempt leaves them more room.
  int64_t sequence_gap = 0;
  const auto change = [&](SnapshotFiles& files) -> Status {
    for (const Message* message : messages) LIMNO_TRY(CheckSameTable(*message, files.store()));
    LIMNO_TRY(CheckNoStreamingWriter(files.store(), increments));
    if (overwrite) LIMNO_TRY(ClearOverwritten(files, increments));
    for (Increment& increment : std::exchange(increments, {})) {
      increments.append_range(LIMNO_TRY(Apply(std::move(increment), files, sequence_gap, new_files)));
    }
    sequence_gap = std::min((sequence_gap * 16) + 16, int64_t{1} << 32);
    return {};
  };
  return CommitSnapshot(address, {overwrite ? "OVERWRITE" : "APPEND", options}, change, new_files);
}

}  // namespace

Result<CommitResult> Commit(const Address& address, const CommitMessages& messages, const CommitOptions& options) {
  NewFiles new_files(address.context);
  const std::vector<const Message*> ours = LIMNO_TRY(ClaimMessages<Message>(address.root, messages, new_files));
  std::vector<Rewrite> rewrites;
  for (const Message* message : ours) rewrites.append_range(message->rewrites);
  CommitResult result{LIMNO_TRY(CommitRows(address, ours, options, new_files))};
  if (rewrites.empty()) return result;
  // The rows are in. Whatever becomes of the compactions, the caller must not send them again.
  const Result<LandedRewrites> compacted =
      Catching(ErrorKind::kIo, [&] { return CommitRewrites(address, rewrites, options, new_files); });
  if (compacted.ok() && compacted->snapshot_id) result.snapshot_id = compacted->snapshot_id;
  return result;
}

Result<LandedRewrites> CommitRewrites(const Address& address, std::span<const Rewrite> rewrites,
                                      const CommitOptions& options, NewFiles& new_files) {
  LandedRewrites committed;
  const auto change = [&](SnapshotFiles& files) -> Status {
    committed.landed.clear();
    for (const Rewrite& rewrite : rewrites) committed.landed.push_back(LIMNO_TRY(Apply(rewrite, files)));
    return {};
  };
  committed.snapshot_id = LIMNO_TRY(CommitSnapshot(address, {"COMPACT", options}, change, new_files));
  return committed;
}

}  // namespace limno::paimon

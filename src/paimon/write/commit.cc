#include "paimon/write/commit.h"

#include "base/try.h"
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

Result<std::optional<int64_t>> CommitRows(const std::string& root, std::span<const Message* const> messages,
                                          NewFiles& new_files, const Context& context) {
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
  return CommitSnapshot(root, overwrite ? "OVERWRITE" : "APPEND", change, new_files, context);
}

}  // namespace

Result<CommitResult> Commit(const std::string& root, const CommitMessages& messages, const Context& context) {
  NewFiles new_files(context);
  const std::vector<const Message*> ours = LIMNO_TRY(ClaimMessages<Message>(root, messages, new_files));
  std::vector<Rewrite> rewrites;
  for (const Message* message : ours) rewrites.append_range(message->rewrites);
  CommitResult result{LIMNO_TRY(CommitRows(root, ours, new_files, context))};
  if (rewrites.empty()) return result;
  // The rows are in. Whatever becomes of the compactions, the caller must not send them again.
  const Result<LandedRewrites> compacted =
      Catching(ErrorKind::kIo, [&] { return CommitRewrites(root, rewrites, new_files, context); });
  if (compacted.ok() && compacted->snapshot_id) result.snapshot_id = compacted->snapshot_id;
  return result;
}

Result<LandedRewrites> CommitRewrites(const std::string& root, std::span<const Rewrite> rewrites, NewFiles& new_files,
                                      const Context& context) {
  LandedRewrites committed;
  const auto change = [&](SnapshotFiles& files) -> Status {
    committed.landed.clear();
    for (const Rewrite& rewrite : rewrites) committed.landed.push_back(LIMNO_TRY(Apply(rewrite, files)));
    return {};
  };
  committed.snapshot_id = LIMNO_TRY(CommitSnapshot(root, "COMPACT", change, new_files, context));
  return committed;
}

}  // namespace limno::paimon

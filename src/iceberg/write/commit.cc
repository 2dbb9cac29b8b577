#include "iceberg/write/commit.h"

#include <algorithm>
#include <ranges>

#include "iceberg/metadata/partition.h"
#include "iceberg/metadata/stream_progress.h"
#include "iceberg/write/message.h"
#include "iceberg/write/snapshot_builder.h"
#include "model/characters.h"

namespace limno::iceberg {
namespace {

using Messages = std::span<const Message* const>;
using Paths = std::set<std::string>;

// In the summary of a commit of serialized messages: the name of one of their files.
constexpr const char* kWitnessKey = "limno.message-file";

// The table may have been altered, or made anew, since the rows were written.
Status CheckFits(const Store& store, const Message& message) {
  const TableMetadata& table = store.metadata();
  const auto conflict = [&](std::string_view what) {
    return Fail(ErrorKind::kConflict, "the table at {} {} while rows were written", store.root(), what);
  };
  // A table of version 1 gets its UUID with Limno's first commit.
  if (!message.table_uuid.empty() && message.table_uuid != table.uuid) return conflict("was replaced");
  const PartitionSpec* spec = table.FindSpec(message.spec_id);
  if (spec == nullptr || table.FindSchema(message.schema_id) == nullptr) return conflict("lost a schema or a spec");
  for (const PartitionField& field : spec->fields) {
    if (field.transform.kind != Transform::Kind::kVoid && FindNested(table.schema().fields, field.source_id) == nullptr)
      return conflict(std::format("lost the column of the partition field \"{}\"", field.name));
  }
  if (!message.copied && !MayHaveBeenCleaned(message.started_millis, store.context())) return {};
  LIMNO_TRY(CheckStillThere(store, message.data));
  return CheckStillThere(store, message.deletes);
}

Status AddMatching(SnapshotBuilder& builder, const Message& message, const Expression& where, Paths& replaced) {
  const Schema& fields = builder.store().metadata().FindSchema(message.schema_id)->fields;
  FileFilter filter(builder.store(), LIMNO_TRY(Bind(where, fields)), fields);
  for (const Entry& entry : LIMNO_TRY(LiveFiles::Load(builder.store(), builder.head(), filter)).data) {
    if (LIMNO_TRY(filter.MatchFile(entry->file)) != Match::kAll) {
      return Invalid("an overwrite replaces whole files, but its filter may match only some rows of {}",
                     entry->file.path);
    }
    replaced.insert(entry->file.path);
  }
  return {};
}

// The live files that the messages' rows replace.
Result<Entries> Overwritten(SnapshotBuilder& builder, Messages messages) {
  const LiveFiles& live = *LIMNO_TRY(builder.Live());
  Paths matching;
  std::set<int32_t> specs;
  std::set<std::string> partitions;
  for (const Message* message : messages) {
    if (message->overwrite_where) {
      LIMNO_TRY(AddMatching(builder, *message, *message->overwrite_where, matching));
      continue;
    }
    if (builder.store().metadata().FindSpec(message->spec_id)->unpartitioned()) return live.data;
    for (const Entries* entries : {&message->data, &message->deletes}) {
      for (const Entry& entry : *entries) {
        specs.insert(entry->file.spec_id);
        partitions.insert(PartitionKey(entry->file.spec_id, entry->file.partition));
      }
    }
  }
  Entries replaced;
  for (const Entry& entry : live.data) {
    const ContentFile& file = entry->file;
    if (specs.size() > specs.count(file.spec_id)) {
      return Unsupported(
          "partitions cannot be overwritten while {} is in another partitioning; delete the rows by a filter instead",
          file.path);
    }
    if (matching.contains(file.path) || partitions.contains(PartitionKey(file.spec_id, file.partition)))
      replaced.push_back(entry);
  }
  return replaced;
}

// Those of the messages' equality deletes that can meet a row, in a scope where they do.
Result<Entries> ReachingDeletes(SnapshotBuilder& builder, Messages messages) {
  Entries deletes;
  for (const Message* message : messages) deletes.append_range(message->deletes);
  if (deletes.empty()) return deletes;
  std::set<int32_t> specs;
  for (const ManifestFile& manifest : LIMNO_TRY(builder.Manifests())) {
    if (!manifest.holds_deletes) specs.insert(manifest.spec_id);
  }
  if (specs.empty()) return Entries{};
  // Another engine may be moving rows to the present partitioning, under their old sequence numbers.
  specs.insert(builder.store().metadata().spec_id);
  for (Entry& entry : deletes) {
    const int32_t spec_id = entry->file.spec_id;
    if (specs.size() == specs.count(spec_id) || builder.store().metadata().FindSpec(spec_id)->unpartitioned()) continue;
    // Rows of another partitioning are reached only by global deletes. Ours have the whole key, so they can be those.
    const auto global = std::make_shared<ManifestEntry>(*entry);
    global->file.spec_id = LIMNO_TRY(builder.UnpartitionedSpec());
    global->file.partition.clear();
    entry = global;
  }
  return deletes;
}

// How many of the first messages can share a snapshot. An equality delete spares the rows of its own snapshot, so
// upserts do only if a router has kept their keys apart.
size_t SharingCount(Messages messages) {
  std::set<int32_t> numbers;
  const Message* earlier = nullptr;
  bool apart = true;
  for (size_t i = 0; i < messages.size(); ++i) {
    const Message& message = *messages[i];
    if (message.data.empty() && message.deletes.empty()) continue;
    apart = apart && numbers.insert(message.writer_number).second &&
            (earlier == nullptr ||
             (earlier->writer_count == message.writer_count && earlier->schema_id == message.schema_id));
    if (!apart && !message.deletes.empty()) return i;
    earlier = &message;
  }
  return messages.size();
}

// `edit` has the summary of all of the snapshots.
Status AddMessages(SnapshotBuilder& builder, Messages messages, Edit edit) {
  const Properties summary = edit.summary;
  bool overwrites = !messages.empty() && messages[0]->overwrite;
  if (overwrites) {
    edit.operation = "overwrite";
    edit.removed = LIMNO_TRY(Overwritten(builder, messages));
  }
  do {
    const Messages sharing = messages.first(SharingCount(messages));
    if (!std::exchange(overwrites, false)) edit.added = LIMNO_TRY(ReachingDeletes(builder, sharing));
    for (const Message* message : sharing) edit.added.append_range(message->data);
    LIMNO_TRY(builder.Add(std::exchange(edit, {.summary = summary})));
    messages = messages.subspan(sharing.size());
  } while (!messages.empty());
  return {};
}

// Fails if copies of the messages were committed, as far as the kept snapshots show. Otherwise notes that they are.
Status Witness(const SnapshotBuilder& builder, Messages messages, Properties& summary) {
  std::set<std::string> names;
  for (const Message* message : messages) {
    if (message->paths.empty() || !message->copied) continue;
    const std::string& path = (message->data.empty() ? message->deletes : message->data).at(0)->file.path;
    if (!names.insert(path.substr(path.rfind('/') + 1)).second) return Invalid("a commit message is given twice");
  }
  if (names.empty()) return {};
  for (const Snapshot* snapshot : builder.store().metadata().Ancestry(builder.head())) {
    const auto witness = snapshot->summary.find(kWitnessKey);
    if (witness != snapshot->summary.end() && names.contains(witness->second))
      return Invalid("a commit message was committed before, in snapshot {}", snapshot->id);
  }
  summary[kWitnessKey] = *names.begin();
  return {};
}

// Returns false if the commit is a repeated one.
Result<bool> Build(SnapshotBuilder& builder, std::string_view branch, Messages messages, const CommitOptions& options) {
  if (LIMNO_TRY(IsRepeated(builder.store().metadata(), branch, options))) return false;
  // An overwrite that finds nothing now might find rows if it came again.
  const bool overwrites = !messages.empty() && messages[0]->overwrite;
  Edit edit{.always = options.watermark_millis || (overwrites && !options.user.empty()), .summary = SummaryOf(options)};
  LIMNO_TRY(Witness(builder, messages, edit.summary));
  for (const Message* message : messages) LIMNO_TRY(CheckFits(builder.store(), *message));
  LIMNO_TRY(AddMessages(builder, messages, std::move(edit)));
  if (!options.user.empty())
    LIMNO_TRY(builder.Apply({LIMNO_TRY(RecordProgress(builder.store().metadata(), branch, options))}));
  return true;
}

}  // namespace

Result<CommitResult> Commit(const TableAddress& address, const CommitMessages& messages, const CommitOptions& options) {
  NewFiles new_files(address.context);
  const auto claimed = ClaimMessages<Message>(address.path, messages, new_files);
  const bool copied = std::ranges::any_of(messages, [](const auto& any) {
    const auto* message = dynamic_cast<const Message*>(any.get());
    return message != nullptr && message->copied;
  });
  if (copied) new_files.Keep();
  const std::vector<const Message*> ours = LIMNO_TRY(claimed);
  if (!IsUtf8(options.user)) return Invalid("a commit's user must be UTF-8");
  if (ours.empty() && options.user.empty() && !options.watermark_millis) return CommitResult{};

  const Store store = LIMNO_TRY(Store::Open(address));
  const std::string_view branch = ours.empty() ? store.branch() : ours[0]->branch;
  for (const Message* message : ours) {
    if (message->branch != branch) return Invalid("one commit cannot go to two branches");
  }
  CommitResult result;
  std::vector<std::string> added;
  const auto build = [&](SnapshotBuilder& builder) -> Status {
    result.repeated = !LIMNO_TRY(Build(builder, branch, ours, options));
    added = builder.added_paths();
    return {};
  };
  result.snapshot_id = LIMNO_TRY(CommitSnapshots(store, branch, build, new_files));
  if (copied && result.snapshot_id) {
    // Equality deletes that could meet no row were left out.
    const std::set<std::string_view> committed(std::from_range, added);
    for (const Message* message : ours) {
      for (const Entry& entry : message->deletes) {
        if (committed.contains(entry->file.path)) continue;
        if (const Result<std::string> path = store.Resolve(entry->file.path); path.ok()) new_files.Adopt({*path});
      }
    }
  }
  return result;
}

}  // namespace limno::iceberg

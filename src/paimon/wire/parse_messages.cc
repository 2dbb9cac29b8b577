#include <algorithm>
#include <map>
#include <ranges>

#include "paimon/metadata/paths.h"
#include "paimon/wire/framing.h"
#include "paimon/wire/intake.h"
#include "paimon/wire/java_formats.h"
#include "paimon/wire/message_note.h"
#include "paimon/wire/wire.h"

namespace limno::paimon {
namespace {

IndexEntry Placed(IndexEntry index, const std::string& partition, int32_t bucket) {
  index.partition = partition;
  index.bucket = bucket;
  return index;
}

// Makes one `Message` of Java's.
class Gatherer {
 public:
  explicit Gatherer(const Store& store) : intake_(store) {
    message_->root = store.root();
    message_->branch = store.address().branch;
    message_->copied = true;
  }

  // As Limno's own message was before it was spread over the first of `messages`, which are taken off.
  Status Restore(const MessageNote& note, std::span<JavaMessage>& messages) {
    const auto schema = intake_.store().SchemaAt(note.schema_id);
    if (IsNotFound(schema) ||
        (note.schema_fingerprint != 0 && LIMNO_TRY(schema)->fingerprint != note.schema_fingerprint)) {
      return Invalid("a commit message is not for the table at {}", message_->root);
    }
    message_->base_snapshot = note.base_snapshot;
    message_->schema_id = note.schema_id;
    message_->schema_fingerprint = note.schema_fingerprint;
    message_->overwrite = note.overwrite;
    if (note.overwrite_where) message_->overwrite_where = LIMNO_TRY(FromNodes(*note.overwrite_where));
    for (const PartNote& part : note.increments) LIMNO_TRY(RestoreIncrement(part, messages));
    for (const PartNote& part : note.edits) {
      message_->edits.push_back(LIMNO_TRY(RestoreRewrite(part, &JavaMessage::data, messages)));
    }
    for (const PartNote& part : note.rewrites) {
      message_->rewrites.push_back(LIMNO_TRY(RestoreRewrite(part, &JavaMessage::compaction, messages)));
    }
    return {};
  }

  Status AddForeign(JavaMessage& java) {
    if (java.check_from_snapshot) return Unsupported("Limno cannot commit a message that asks for a check of row ids");
    Increment increment{java.partition};
    Rewrite edit{.partition = java.partition, .foreign = true};
    Rewrite compaction = edit;
    LIMNO_TRY(Add(java, java.data, edit, increment));
    LIMNO_TRY(Add(java, java.compaction, compaction, increment));
    if (edit.before.empty() && edit.vectors_before.empty() && edit.vectors_after.empty()) {
      increment.files = std::move(edit.after);
      increment.changelog = std::move(edit.changelog);
    } else {
      message_->edits.push_back(std::move(edit));
    }
    if (!java.compaction.empty()) message_->rewrites.push_back(std::move(compaction));
    if (increment.files.empty() && increment.changelog.empty() && increment.indexes.empty()) return {};
    const auto [position, is_new] = increment_of_.try_emplace(java.partition, message_->increments.size());
    Increment& joined =
        is_new ? message_->increments.emplace_back(java.partition) : message_->increments[position->second];
    joined.files.append_range(increment.files);
    joined.changelog.append_range(increment.changelog);
    joined.indexes.append_range(increment.indexes);
    return {};
  }

  std::shared_ptr<const Message> message() const { return message_; }

 private:
  static Result<std::span<JavaMessage>> Take(const PartNote& part, std::span<JavaMessage>& messages) {
    if (static_cast<size_t>(part.messages) > messages.size()) return Invalid("some commit messages are missing");
    return std::exchange(messages, messages.subspan(part.messages)).first(part.messages);
  }

  Status RestoreIncrement(const PartNote& part, std::span<JavaMessage>& messages) {
    Increment& increment = message_->increments.emplace_back(part.partition);
    Rewrite changes;
    for (JavaMessage& java : LIMNO_TRY(Take(part, messages))) LIMNO_TRY(Add(java, java.data, changes, increment));
    increment.files = std::move(changes.after);
    increment.changelog = std::move(changes.changelog);
    for (const auto& [bucket, index] : part.indexes_seen) {
      LIMNO_TRY(intake_.Check(increment.indexes_seen.emplace_back(Placed(index, part.partition, bucket))));
    }
    if (part.keys_seen && !keys_seen_) keys_seen_ = std::make_shared<const std::string>(*part.keys_seen);
    if (part.keys_seen) increment.keys_seen = keys_seen_;
    return {};
  }

  Result<Rewrite> RestoreRewrite(const PartNote& part, FileChanges JavaMessage::* side,
                                 std::span<JavaMessage>& messages) {
    Rewrite rewrite{.partition = part.partition, .foreign = part.foreign};
    if (part.files_seen) rewrite.files_seen.emplace(std::from_range, *part.files_seen);
    Increment unused;
    for (JavaMessage& java : LIMNO_TRY(Take(part, messages))) LIMNO_TRY(Add(java, java.*side, rewrite, unused));
    return rewrite;
  }

  // Hash indexes go to the increment, and all else to the rewrite.
  Status Add(const JavaMessage& java, const FileChanges& changes, Rewrite& rewrite, Increment& increment) {
    const Partition partition = LIMNO_TRY(intake_.PartitionOf(java.partition));
    const auto entries = [&](const std::vector<DataFile>& files) {
      return intake_.EntriesOf(java.partition, java.bucket, java.total_buckets, files);
    };
    std::set<std::string> old;
    for (const File& entry : LIMNO_TRY(entries(changes.removed)))
      old.insert(rewrite.before.emplace_back(entry)->file.name);
    for (const File& entry : LIMNO_TRY(entries(changes.added))) {
      if (!old.contains(rewrite.after.emplace_back(entry)->file.name)) LIMNO_TRY(Own(partition, *entry));
    }
    for (const File& entry : LIMNO_TRY(entries(changes.changelog)))
      LIMNO_TRY(Own(partition, *rewrite.changelog.emplace_back(entry)));
    for (const IndexFile& index : changes.removed_indexes) {
      LIMNO_TRY(intake_.Check(index));
      old.insert(index.name);
      if (index.type == kVectorIndex) rewrite.vectors_before.push_back(Placed(index, java.partition, java.bucket));
    }
    for (const IndexFile& index : changes.added_indexes) {
      LIMNO_TRY(intake_.Check(index));
      auto& list = index.type == kVectorIndex ? rewrite.vectors_after : increment.indexes;
      const IndexEntry& placed = list.emplace_back(Placed(index, java.partition, java.bucket));
      if (!old.contains(index.name))
        message_->paths.push_back(LIMNO_TRY(PathOf(intake_.store(), partition.directory, placed)));
    }
    return {};
  }

  Status Own(const Partition& partition, const ManifestEntry& entry) {
    const std::string path = LIMNO_TRY(PathOf(partition.directory, entry));
    message_->paths.push_back(path);
    for (const std::string& name : entry.file.extra_files) message_->paths.push_back(PathBeside(path, name));
    return {};
  }

  Intake intake_;
  std::shared_ptr<Message> message_ = std::make_shared<Message>();
  std::map<std::string, size_t> increment_of_;
  std::shared_ptr<const std::string> keys_seen_;
};

}  // namespace

Result<CommitMessages> ParseMessages(const Address& address, std::string_view bytes) {
  Committable committable = LIMNO_TRY(DecodeCommittable(bytes));
  Store store = LIMNO_TRY(Store::Open(address));
  if (!committable.note) {
    Gatherer gatherer(store);
    for (JavaMessage& java : committable.messages) LIMNO_TRY(gatherer.AddForeign(java));
    return CommitMessages{gatherer.message()};
  }
  CommitMessages messages;
  std::span<JavaMessage> rest = committable.messages;
  const auto read_notes = [](ByteReader& in) { return ReadRecords<MessageNote>(in); };
  for (const MessageNote& note : LIMNO_TRY(ParseBytes(*committable.note, "commit messages", read_notes))) {
    if (note.branch != store.address().branch) store = LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(note.branch))));
    Gatherer gatherer(store);
    LIMNO_TRY(gatherer.Restore(note, rest));
    messages.push_back(gatherer.message());
  }
  return messages;
}

Status CheckCopies(std::span<const Message* const> messages, SnapshotFiles& files) {
  if (std::ranges::none_of(messages, &Message::copied)) return {};
  std::map<std::string, std::set<std::string>> added;
  for (const Message* message : messages) {
    for (const std::string& path : message->paths) {
      if (LIMNO_TRY(files.store().context().file_system().Exists(path))) continue;
      return Invalid("{}, which a commit message names, does not exist; nothing was committed", path);
    }
    for (const Increment& increment : message->increments) {
      for (const File& entry : increment.files) {
        if (added[increment.partition].insert(entry->file.name).second) continue;
        return Invalid("two commit messages add {}; nothing was committed", entry->file.name);
      }
    }
  }
  for (const auto& [partition, names] : added) {
    for (const File& live : LIMNO_TRY(files.Find(partition))->buckets | std::views::values | std::views::join) {
      if (names.contains(live->file.name))
        return Invalid("the message that adds {} was committed before", live->file.name);
    }
  }
  return {};
}

}  // namespace limno::paimon

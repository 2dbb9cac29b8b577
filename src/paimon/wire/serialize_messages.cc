#include <map>
#include <ranges>

#include "paimon/wire/java_formats.h"
#include "paimon/wire/message_note.h"
#include "paimon/wire/wire.h"

namespace limno::paimon {
namespace {

// Spreads the files of an increment or a rewrite over Java's messages, each of which has one bucket and bucket count.
class Spreader {
 public:
  Spreader(std::string partition, FileChanges JavaMessage::* side) : partition_(std::move(partition)), side_(side) {}

  void Add(const Files& files, std::vector<DataFile> FileChanges::* list) {
    for (const File& entry : files)
      (messages_[{entry->bucket, entry->total_buckets}].*side_.*list).push_back(entry->file);
  }

  // After the files, whose messages they join.
  void Add(std::span<const IndexEntry> indexes, std::vector<IndexFile> FileChanges::* list) {
    for (const IndexEntry& index : indexes) {
      auto found = messages_.lower_bound({index.bucket, std::nullopt});
      if (found == messages_.end() || found->first.first != index.bucket) {
        found = messages_.try_emplace({index.bucket, std::nullopt}).first;
      }
      (found->second.*side_.*list).push_back({index});
    }
  }

  PartNote MoveTo(std::vector<JavaMessage>& all) {
    for (auto& [place, message] : messages_) {
      message.partition = partition_;
      std::tie(message.bucket, message.total_buckets) = place;
      all.push_back(std::move(message));
    }
    return {partition_, static_cast<int32_t>(messages_.size())};
  }

 private:
  std::string partition_;
  FileChanges JavaMessage::* side_;
  std::map<std::pair<int32_t, std::optional<int32_t>>, JavaMessage> messages_;
};

PartNote Spread(const Increment& increment, std::vector<JavaMessage>& all) {
  Spreader spreader(increment.partition, &JavaMessage::data);
  spreader.Add(increment.files, &FileChanges::added);
  spreader.Add(increment.changelog, &FileChanges::changelog);
  spreader.Add(increment.indexes, &FileChanges::added_indexes);
  PartNote note = spreader.MoveTo(all);
  for (const IndexEntry& index : increment.indexes_seen) note.indexes_seen.emplace_back(index.bucket, IndexFile{index});
  if (increment.keys_seen) note.keys_seen = *increment.keys_seen;
  return note;
}

PartNote Spread(const Rewrite& rewrite, FileChanges JavaMessage::* side, std::vector<JavaMessage>& all) {
  Spreader spreader(rewrite.partition, side);
  spreader.Add(rewrite.before, &FileChanges::removed);
  spreader.Add(rewrite.after, &FileChanges::added);
  spreader.Add(rewrite.changelog, &FileChanges::changelog);
  spreader.Add(rewrite.vectors_before, &FileChanges::removed_indexes);
  spreader.Add(rewrite.vectors_after, &FileChanges::added_indexes);
  PartNote note = spreader.MoveTo(all);
  if (rewrite.files_seen) note.files_seen.emplace(std::from_range, *rewrite.files_seen);
  note.foreign = rewrite.foreign;
  return note;
}

MessageNote Spread(const Message& message, std::vector<JavaMessage>& all) {
  MessageNote note{message.branch, message.base_snapshot, message.schema_id, message.schema_fingerprint,
                   message.overwrite};
  if (message.overwrite_where) note.overwrite_where = ToNodes(*message.overwrite_where);
  for (const Increment& increment : message.increments) note.increments.push_back(Spread(increment, all));
  for (const Rewrite& edit : message.edits) note.edits.push_back(Spread(edit, &JavaMessage::data, all));
  for (const Rewrite& rewrite : message.rewrites)
    note.rewrites.push_back(Spread(rewrite, &JavaMessage::compaction, all));
  return note;
}

}  // namespace

Result<std::string> SerializeMessages(const Address& address, const CommitMessages& messages) {
  Committable committable;
  std::vector<MessageNote> notes;
  for (const std::shared_ptr<const CommitMessage>& any : messages) {
    const auto* message = dynamic_cast<const Message*>(any.get());
    if (message == nullptr || message->root != address.root) {
      return Invalid("a commit message is not for the table at {}", address.root);
    }
    if (message->settled) return Invalid("a commit message was committed or aborted before");
    notes.push_back(Spread(*message, committable.messages));
  }
  PutRecords(committable.note.emplace(), notes);
  return EncodeCommittable(committable);
}

}  // namespace limno::paimon

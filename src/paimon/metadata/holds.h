#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paimon/metadata/store.h"

// What holds on to a table's history beside its snapshots: tags, branches, consumers and long-lived changelogs.
// Listings are sorted by name, and pass over what is removed while they are read.
namespace limno::paimon {

struct Tag {
  std::string name;
  Snapshot snapshot;
  /// What its maker's wall clock showed, as milliseconds since 1970. Only a tag with a time to live has it.
  std::optional<int64_t> created_wall_millis;
  std::optional<int64_t> retained_millis;
};

struct Consumer {
  std::string id;
  int64_t next_snapshot = 0;
};

/// What follows `<kind>-` in the names in the branch's directory `kind`.
Result<std::vector<std::string>> ListNamed(const Address& address, std::string_view kind);
/// The branch's file `<kind>/<kind>-<name>`.
std::string NamedPath(const Address& address, std::string_view kind, std::string_view name);
std::string NumberedPath(const Address& address, std::string_view kind, int64_t number);

Result<Tag> ReadTag(const Address& address, const std::string& name);
Result<std::vector<Tag>> ListTags(const Address& address);
/// The same snapshot or tag file as a tag that lives for `retained_millis`, or without them as a plain snapshot.
Result<std::string> WithTagTimes(std::string_view json, int64_t created_wall_millis,
                                 std::optional<int64_t> retained_millis);

/// All but the main one. A directory without a schema is an unfinished branch, which is not among them.
Result<std::vector<std::string>> ListBranches(const Address& address);

/// Empty if there is none of this id.
Result<std::optional<Consumer>> ReadConsumer(const Address& address, const std::string& id);
Result<std::vector<Consumer>> ListConsumers(const Address& address);

/// Snapshots that have expired, but whose changes can still be read: the changelog list or, in a table without a
/// changelog producer, the files that the delta list appends. Rising.
Result<std::vector<int64_t>> ChangelogIds(const Store& store);
Result<Snapshot> ChangelogAt(const Store& store, int64_t id);

}  // namespace limno::paimon

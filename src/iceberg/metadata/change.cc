#include "iceberg/metadata/change.h"

#include <algorithm>
#include <unordered_set>

namespace limno::iceberg {
namespace {

class Checker {
 public:
  explicit Checker(const TableMetadata& table) : table_(table) {}

  Status operator()(const AssertCreate& /*unused*/) const { return Expect(table_.schemas.empty(), "existence"); }
  Status operator()(const AssertUuid& wanted) const { return Expect(Lower(wanted.uuid) == Lower(table_.uuid), "UUID"); }
  Status operator()(const AssertSchemaId& wanted) const { return Expect(wanted.id == table_.schema_id, "schema"); }
  Status operator()(const AssertSpecId& wanted) const { return Expect(wanted.id == table_.spec_id, "partitioning"); }

  Status operator()(const AssertSortOrderId& wanted) const {
    return Expect(wanted.id == table_.sort_order_id, "sort order");
  }

  Status operator()(const AssertLastColumnId& wanted) const {
    return Expect(wanted.id == table_.last_column_id, "last column id");
  }

  Status operator()(const AssertLastPartitionId& wanted) const {
    return Expect(wanted.id == table_.last_partition_id, "last partition field id");
  }

  Status operator()(const AssertRef& wanted) const {
    const auto ref = table_.refs.find(wanted.name);
    return Expect(ref == table_.refs.end() ? !wanted.snapshot_id : wanted.snapshot_id == ref->second.snapshot_id,
                  std::format("branch or tag \"{}\"", wanted.name));
  }

 private:
  static Status Expect(bool holds, std::string_view what) {
    if (holds) return {};
    return Fail(ErrorKind::kConflict, "the table's {} has changed; nothing was committed", what);
  }

  const TableMetadata& table_;
};

bool Same(const PartitionSpec& a, const PartitionSpec& b) { return a.fields == b.fields; }
bool Same(const SortOrder& a, const SortOrder& b) { return a.fields == b.fields; }

bool Same(const TableSchema& a, TableSchema b) {
  b.id = a.id;
  return ToJson(a) == ToJson(b);
}

// Returns the id of an equal item, or else adds this one with the next free id.
template <typename T>
int32_t Intern(std::vector<T>& items, T item, int32_t least_id) {
  item.id = least_id;
  for (const T& other : items) {
    if (Same(other, item)) return other.id;
    item.id = std::max(item.id, other.id + 1);
  }
  return items.emplace_back(std::move(item)).id;
}

template <typename T>
Status Choose(const std::vector<T>& items, int32_t id, std::optional<int32_t> last_added, std::string_view what,
              int32_t& present) {
  if (id == kLastAdded && !last_added) return Invalid("no {} was added", what);
  present = id == kLastAdded ? *last_added : id;
  if (!std::ranges::contains(items, present, &T::id)) return Invalid("there is no {} {}", what, present);
  return {};
}

template <typename T>
Status RemoveUnused(std::vector<T>& items, std::span<const int32_t> ids, int32_t present, std::string_view what) {
  if (std::ranges::contains(ids, present)) return Invalid("the present {} cannot be removed", what);
  std::erase_if(items, [&](const T& item) { return std::ranges::contains(ids, item.id); });
  return {};
}

class Updater {
 public:
  explicit Updater(TableMetadata& table) : table_(table) {}

  Status operator()(const AddSnapshot& update) {
    const Snapshot& snapshot = update.snapshot;
    if (table_.FindSnapshot(snapshot.id) != nullptr) return Invalid("there is a snapshot {} already", snapshot.id);
    if (table_.format_version >= 2 && snapshot.parent_id && snapshot.sequence <= table_.last_sequence) {
      return Fail(ErrorKind::kConflict, "the sequence number {} has been used", snapshot.sequence);
    }
    if (table_.format_version >= 3) {
      if (!snapshot.first_row_id || !snapshot.added_rows) return Invalid("snapshot {} has no row ids", snapshot.id);
      if (*snapshot.first_row_id < table_.next_row_id) {
        return Fail(ErrorKind::kConflict, "the row id {} has been used", *snapshot.first_row_id);
      }
      table_.next_row_id = *snapshot.first_row_id + *snapshot.added_rows;
    }
    table_.last_sequence = std::max(table_.last_sequence, snapshot.sequence);
    table_.snapshots.push_back(snapshot);
    return {};
  }

  Status operator()(const RemoveSnapshots& update) {
    const std::unordered_set<int64_t> ids(update.ids.begin(), update.ids.end());
    const auto is_of_removed = [&](const auto& item) { return ids.contains(item.snapshot_id); };
    std::erase_if(table_.snapshots, [&](const Snapshot& snapshot) { return ids.contains(snapshot.id); });
    std::erase_if(table_.refs, [&](const auto& named) { return is_of_removed(named.second); });
    std::erase_if(table_.statistics, is_of_removed);
    std::erase_if(table_.partition_statistics, is_of_removed);
    // With a gap in the log, a time in the gap would find the snapshot before it.
    auto& log = table_.snapshot_log;
    log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), is_of_removed).base());
    return {};
  }

  Status operator()(const SetRef& update) {
    if (table_.FindSnapshot(update.ref.snapshot_id) == nullptr) {
      return Fail(ErrorKind::kNotFound, "there is no snapshot {}", update.ref.snapshot_id);
    }
    if (update.name == kMainBranch && !update.ref.is_branch) return Invalid("\"main\" cannot be a tag");
    table_.refs[update.name] = update.ref;
    return {};
  }

  Status operator()(const RemoveRef& update) {
    table_.refs.erase(update.name);
    return {};
  }

  Status operator()(const AddSchema& update) {
    const auto paths = PathsOf(update.schema.fields);
    if (!paths.empty()) table_.last_column_id = std::max(table_.last_column_id, paths.rbegin()->first);
    added_schema_ = Intern(table_.schemas, update.schema, 0);
    return {};
  }

  Status operator()(const AddSpec& update) {
    const PartitionSpec& spec = update.spec;
    for (int32_t position_id = 1000; const PartitionField& field : spec.fields) {
      if (table_.format_version == 1 && field.id != position_id++) {
        return Invalid("in format version 1, partition field ids count up from 1000");
      }
      table_.last_partition_id = std::max(table_.last_partition_id, field.id);
    }
    const PartitionSpec* holder = table_.FindSpec(spec.id);
    if (holder != nullptr && !Same(*holder, spec)) {
      return Fail(ErrorKind::kConflict, "another partition spec has the id {}", spec.id);
    }
    if (spec.id >= 0 && holder == nullptr) table_.specs.push_back(spec);
    added_spec_ = spec.id >= 0 ? spec.id : Intern(table_.specs, spec, 0);
    return {};
  }

  Status operator()(const AddSortOrder& update) {
    // The id 0 means unsorted.
    const bool sorts = !update.order.fields.empty();
    if (!sorts && table_.FindSortOrder(0) == nullptr) table_.sort_orders.emplace_back();
    added_order_ = sorts ? Intern(table_.sort_orders, update.order, 1) : 0;
    return {};
  }

  Status operator()(const SetCurrentSchema& update) {
    return Choose(table_.schemas, update.id, added_schema_, "schema", table_.schema_id);
  }

  Status operator()(const SetDefaultSpec& update) {
    return Choose(table_.specs, update.id, added_spec_, "partition spec", table_.spec_id);
  }

  Status operator()(const SetDefaultSortOrder& update) {
    return Choose(table_.sort_orders, update.id, added_order_, "sort order", table_.sort_order_id);
  }

  Status operator()(const RemoveSchemas& update) {
    return RemoveUnused(table_.schemas, update.ids, table_.schema_id, "schema");
  }

  Status operator()(const RemoveSpecs& update) {
    return RemoveUnused(table_.specs, update.ids, table_.spec_id, "partition spec");
  }

  Status operator()(const AssignUuid& update) {
    if (!table_.uuid.empty() && table_.uuid != update.uuid) return Invalid("a table's UUID cannot change");
    table_.uuid = update.uuid;
    return {};
  }

  Status operator()(const UpgradeFormatVersion& update) {
    if (update.version < 1 || update.version > kNewestFormatVersion) {
      return Unsupported("Iceberg format version {} is not supported", update.version);
    }
    if (!table_.schemas.empty() && update.version < table_.format_version) {
      return Invalid("format-version cannot be lowered from {} to {}", table_.format_version, update.version);
    }
    table_.format_version = update.version;
    return {};
  }

  Status operator()(const SetLocation& update) {
    table_.location = update.location.substr(0, update.location.find_last_not_of('/') + 1);
    return {};
  }

  Status operator()(const SetProperties& update) {
    for (const auto& [key, value] : update.properties) table_.properties[key] = value;
    return {};
  }

  Status operator()(const RemoveProperties& update) {
    for (const std::string& key : update.keys) table_.properties.erase(key);
    return {};
  }

  Status operator()(const SetStatistics& update) {
    LIMNO_TRY((*this)(RemoveStatistics{update.file.snapshot_id, update.of_partitions}));
    (update.of_partitions ? table_.partition_statistics : table_.statistics).push_back(update.file);
    return {};
  }

  Status operator()(const RemoveStatistics& update) {
    std::erase_if(update.of_partitions ? table_.partition_statistics : table_.statistics,
                  [&](const StatisticsFile& file) { return file.snapshot_id == update.snapshot_id; });
    return {};
  }

 private:
  TableMetadata& table_;
  std::optional<int32_t> added_schema_;
  std::optional<int32_t> added_spec_;
  std::optional<int32_t> added_order_;
};

}  // namespace

Result<TableMetadata> ApplyChange(TableMetadata base, const Change& change, int64_t now_millis) {
  for (const Requirement& requirement : change.requirements) LIMNO_TRY(std::visit(Checker(base), requirement));
  const Snapshot* head = base.Head();
  const std::optional<int64_t> old_head = head != nullptr ? std::optional(head->id) : std::nullopt;
  // Java refuses logs that run backwards, as they would after a writer whose clock is ahead.
  const int64_t logged_millis = base.snapshot_log.empty() ? 0 : base.snapshot_log.back().time_millis;
  base.updated_millis = std::max({now_millis, base.updated_millis, logged_millis});

  Updater updater(base);
  for (const Update& update : change.updates) {
    LIMNO_TRY(Catching(ErrorKind::kInvalid, [&] { return std::visit(updater, update); }));
  }
  if (base.FindSchema(base.schema_id) == nullptr || base.FindSpec(base.spec_id) == nullptr ||
      base.FindSortOrder(base.sort_order_id) == nullptr) {
    return Invalid("a table needs a schema, a partition spec and a sort order");
  }

  if (head = base.Head(); head != nullptr && head->id != old_head) {
    const bool is_new = std::ranges::any_of(change.updates, [&](const Update& update) {
      return std::holds_alternative<AddSnapshot>(update) && std::get<AddSnapshot>(update).snapshot.id == head->id;
    });
    base.snapshot_log.push_back({is_new ? std::max(head->time_millis, logged_millis) : base.updated_millis, head->id});
    base.updated_millis = std::max(base.updated_millis, base.snapshot_log.back().time_millis);
  }
  return base;
}

}  // namespace limno::iceberg

#include "paimon/life/alter.h"

#include <algorithm>
#include <variant>

#include "base/try.h"
#include "io/files.h"
#include "model/domain.h"
#include "paimon/create.h"
#include "paimon/life/option_changes.h"
#include "paimon/life/options.h"
#include "paimon/metadata/holds.h"
#include "paimon/metadata/paths.h"
#include "paimon/write/option_switch.h"
#include "table/column_edits.h"
#include "table/commit_loop.h"
#include "table/definition.h"

namespace limno::paimon {
namespace {

using enum TypeId;

bool WidensNumber(const DataType& from, const DataType& to) {
  if (to.id == kDouble) return true;
  if (to.id == kFloat) return from.id == kTinyInt || from.id == kSmallInt;
  if (IsReal(from) || (from.id == kDecimal && to.id != kDecimal)) return false;
  if (from.id == kDecimal) return to.scale >= from.scale && to.precision - to.scale >= from.precision - from.scale;
  return Domain(from).max <= Domain(to).max / PowerOfTen(to.scale);
}

// For types that are not nested. Java also narrows, which silently changes stored values.
bool Widens(const DataType& from, const DataType& to, bool may_cast) {
  if (from.id == to.id && from.precision == to.precision && from.scale == to.scale) return true;
  if (IsNumber(from) && IsNumber(to)) return WidensNumber(from, to);
  if (IsVariableWidth(from)) return to.id == (IsText(from) ? kVarChar : kVarBinary) && to.precision >= from.precision;
  if (from.id == to.id) return to.precision >= from.precision;
  return may_cast && ((from.id == kDate && to.id == kTimestamp) || (IsText(to) && to.precision == kUnlimitedLength));
}

int32_t HighestId(Fields fields, int32_t highest) {
  for (const Field& field : fields) highest = HighestId(field.type.children, std::max(highest, field.id));
  return highest;
}

/// A table's definition while changes are made to it.
class Draft {
 public:
  Draft(const TableSchema& base, LifeOptions options) : base_(base), life_(std::move(options)) {}

  Status Apply(const TableChange& change) {
    return std::visit([&](const auto& alternative) { return Make(alternative); }, change);
  }

  Result<TableSchema> Finish(bool has_rows) {
    TableSchema next = LIMNO_TRY(ResolveSchema(base_.id + 1, definition_));
    next.comment = base_.comment;
    next.highest_field_id = highest_id_;
    LIMNO_TRY(CheckOptionChanges(renamed_, next, has_rows));
    LIMNO_TRY(CheckSchema(next, &base_));
    return next;
  }

 private:
  bool IsPartition(const ColumnPlace& place) const {
    return place.path.size() == 1 && FindField(base_.partition, place.field.id) != nullptr;
  }

  bool IsKey(const ColumnPlace& place) const {
    return place.path.size() == 1 && std::ranges::contains(definition_.primary_key, place.field.name);
  }

  Status Make(const AddColumn& change) {
    Schema& siblings = *LIMNO_TRY(FindRow(fields_, change.parent));
    Field field = change.field;
    LIMNO_TRY(CheckFields({&field, 1}));
    if (FindField(siblings, field.name) != nullptr) return Invalid("there are two columns named \"{}\"", field.name);
    if (!field.type.nullable) {
      return Invalid("column \"{}\" cannot be added as NOT NULL, as the older rows have no value", field.name);
    }
    if (!change.parent.empty() && field.write_default) {
      return Unsupported("field \"{}\": in Paimon, only a column of the table itself has a default", field.name);
    }
    LIMNO_TRY(AdoptField(field, highest_id_));
    const auto comes_after = [&](const Field& other) {
      return life_.adds_before_partition && FindField(base_.partition, other.id) != nullptr;
    };
    siblings.insert(std::ranges::find_if(siblings, comes_after), std::move(field));
    return {};
  }

  Status Make(const DropColumn& change) {
    const ColumnPlace place = LIMNO_TRY(FindColumnInRow(fields_, change.column, "dropped"));
    const auto refuse = [&](std::string_view why) {
      return Invalid("column \"{}\" cannot be dropped: {}", change.column, why);
    };
    if (place.siblings.size() == 1) return refuse("it is the only one");
    if (IsKey(place)) return refuse("it is in the primary key");
    if (IsPartition(place)) return refuse("the table is partitioned by it");
    LIMNO_TRY(FollowColumn(definition_.options, place, std::nullopt));
    place.siblings.erase(place.position());
    return {};
  }

  Status Make(const RenameColumn& change) {
    LIMNO_TRY(CheckFields(Schema{{.name = change.name, .type = {.id = kInt}}}));
    const ColumnPlace place = LIMNO_TRY(FindColumnInRow(fields_, change.column, "renamed"));
    if (place.field.name == change.name) return {};
    if (IsPartition(place)) return Invalid("column \"{}\" cannot be renamed: directories have its name", change.column);
    if (FindField(place.siblings, change.name) != nullptr) {
      return Invalid("there are two columns named \"{}\"", change.name);
    }
    LIMNO_TRY(FollowColumn(definition_.options, place, change.name));
    LIMNO_TRY(FollowColumn(renamed_.raw_options, place, change.name));
    if (IsKey(place)) std::ranges::replace(definition_.primary_key, place.field.name, change.name);
    place.field.name = change.name;
    return {};
  }

  Status Make(const RetypeColumn& change) {
    const ColumnPlace place = LIMNO_TRY(FindColumn(fields_, change.column));
    LIMNO_TRY(CheckFields(Schema{{.name = change.column, .type = change.type}}));
    DataType& type = place.field.type;
    const DataType old = type;
    const bool is_top = place.path.size() == 1;
    const bool may_cast = !life_.forbids_casts && !(is_top && OrdersVersions(definition_.options, place.field.name));
    LIMNO_TRY(Naming(std::format("column \"{}\"", change.column), Retype(type, change.type, may_cast)));
    if (ToString(type) == ToString(old)) return {};
    if (IsKey(place)) return Invalid("column \"{}\" is in the primary key, so its type cannot change", change.column);
    const bool hashed = is_top && base_.options.bucket > 0 && FindField(base_.bucket_key, place.field.id) != nullptr;
    if ((IsPartition(place) || hashed) && (type.id != old.id || type.precision != old.precision)) {
      return Invalid("column \"{}\" decides where rows are stored, so its type cannot change", change.column);
    }
    return {};
  }

  // Nested fields keep their ids.
  Status Retype(DataType& type, const DataType& wanted, bool may_cast) const {
    if (type.nullable && !wanted.nullable && life_.forbids_not_null) {
      return Invalid("it cannot become NOT NULL, as it may hold nulls");
    }
    const bool same_names = std::ranges::equal(type.children, wanted.children, {}, &Field::name, &Field::name);
    const bool has_keys = type.id == kMap || type.id == kMultiset;
    const bool fits =
        IsNested(type) || IsNested(wanted) ? type.id == wanted.id && same_names : Widens(type, wanted, may_cast);
    if (!fits || (has_keys && ToString(type.children[0].type) != ToString(wanted.children[0].type))) {
      return Invalid("{} cannot become {}; only a type that holds all of its values can", ToString(type),
                     ToString(wanted));
    }
    for (size_t i = 0; i < type.children.size(); ++i) {
      LIMNO_TRY(Retype(type.children[i].type, wanted.children[i].type, may_cast));
    }
    type = {wanted.id, wanted.nullable, wanted.precision, wanted.scale, std::move(type.children)};
    return {};
  }

  Status Make(const MoveColumn& change) { return ApplyMove(fields_, change); }

  Status Make(const SetPartitioning& change) const {
    if (change.partition_by == definition_.partition_by) return {};
    return Unsupported("the partitioning of a Paimon table cannot change");
  }

  static Status Make(const SetSortOrder& change) {
    return change.sort_by.empty() ? Status{}
                                  : Unsupported("a Paimon table has no sort order; its primary key orders it");
  }

  Status Make(const SetOption& change) {
    RawOptions& options = definition_.options;
    if (change.value) {
      LIMNO_TRY(CheckOptionKey(change.key, *change.value));
      options[change.key] = *change.value;
    } else if (options.erase(change.key) == 0) {
      std::vector<std::string> keys;
      for (const auto& [key, value] : options) keys.push_back(key);
      return CheckOption(change.key, "", keys);
    }
    return {};
  }

  const TableSchema& base_;
  LifeOptions life_;
  /// The base, but for the new names in its options.
  TableSchema renamed_ = base_;
  TableDefinition definition_ = base_.definition();
  Schema& fields_ = definition_.schema;
  int32_t highest_id_ = HighestId(base_.fields, base_.highest_field_id);
};

Status CheckFallback(const Store& store, const TableSchema& next) {
  const std::string& branch = next.options.fallback_branch;
  if (branch.empty() || branch == store.schema().options.fallback_branch) return {};
  LIMNO_TRY(Naming("option scan.fallback-branch", Store::Open(LIMNO_TRY(store.address().OnBranch(branch)))));
  return {};
}

Result<Attempt> TryAlter(const Store& store, std::span<const TableChange> changes) {
  const TableSchema& base = store.schema();
  // Options that cannot be parsed may be what is being mended.
  const Result<LifeOptions> life = LifeOptionsOf(base);
  Draft draft(base, life.ok() ? *life : LIMNO_TRY(LifeOptionsOf({})));
  for (const TableChange& change : changes) LIMNO_TRY(draft.Apply(change));
  TableSchema next = LIMNO_TRY(draft.Finish(store.snapshot() != nullptr));
  LIMNO_TRY(CheckFallback(store, next));
  LIMNO_TRY(CheckFilesKeepMeaning(store, next));

  FileSystem& file_system = store.context().file_system();
  const std::string base_path = NumberedPath(store.address(), "schema", base.id);
  const std::string previous = LIMNO_TRY(ReadFile(file_system, base_path));
  TableSchema unchanged = base;
  unchanged.id = next.id;
  if (ToSchemaFile(unchanged, 0, previous) == ToSchemaFile(next, 0, previous)) return Attempt::kCommitted;
  const std::string name = std::format("schema-{}", next.id);
  return Publish(
      {store.branch_root() + "/schema", name, ToSchemaFile(next, store.context().clock().NowMillis(), previous),
       RivalOf(name), [&] { return file_system.Exists(base_path); }},
      store.context());
}

}  // namespace

Status Alter(const Address& address, std::span<const TableChange> changes) {
  const Options options = LIMNO_TRY(Store::Open(address)).schema().options;
  return RetryRaces(
      {options.commit_retries, options.min_retry_millis, options.max_retry_millis},
      [&]() -> Result<Attempt> { return TryAlter(LIMNO_TRY(Store::Open(address)), changes); }, address.context);
}

}  // namespace limno::paimon

#include "iceberg/alter.h"

#include <algorithm>
#include <set>

#include "iceberg/columns.h"
#include "iceberg/layout_text.h"
#include "iceberg/maintain/reach.h"
#include "iceberg/metadata/change.h"
#include "model/value_text.h"
#include "table/column_edits.h"
#include "table/definition.h"

namespace limno::iceberg {
namespace {

using enum TypeId;

bool SameShape(const DataType& a, const DataType& b) {
  return a.id == b.id && a.precision == b.precision && a.scale == b.scale &&
         std::ranges::equal(a.children, b.children, [](const Field& x, const Field& y) {
           return x.name == y.name && x.type.nullable == y.type.nullable && SameShape(x.type, y.type);
         });
}

bool Promotes(const DataType& from, const DataType& to, int format_version) {
  if (from.id == kDecimal) return to.id == kDecimal && to.scale == from.scale && to.precision > from.precision;
  return (from.id == kInt && to.id == kBigInt) || (from.id == kFloat && to.id == kDouble) ||
         (from.id == kDate && to.id == kTimestamp && format_version >= 3);
}

bool IsOrHas(const Field& field, int32_t id) { return FindNested({&field, 1}, id) != nullptr; }

bool UsesColumn(const auto& spec_or_order, const Field& column) {
  return std::ranges::any_of(spec_or_order.fields, [&](const auto& field) { return IsOrHas(column, field.source_id); });
}

// A name stays with the field that had it first, since that is what it means in the files that have it.
void ExtendMapping(std::vector<MappedField>& mapping, Fields fields) {
  for (const Field& field : fields) {
    if (field.id < 0) continue;
    const auto has_name = [&](const MappedField& other) { return std::ranges::contains(other.names, field.name); };
    const bool is_taken = std::ranges::any_of(mapping, has_name);
    auto mapped = std::ranges::find(mapping, field.id, &MappedField::id);
    if (mapped == mapping.end() && is_taken) continue;
    if (mapped == mapping.end()) mapped = mapping.insert(mapped, {.id = field.id});
    if (!is_taken) mapped->names.push_back(field.name);
    ExtendMapping(mapped->children, field.type.children);
  }
}

/// A table's definition while changes are made to it.
class Draft {
 public:
  explicit Draft(const Store& store) : store_(store) {}

  Status Apply(const TableChange& change) {
    const auto old_paths = PathsOf(schema_.fields);
    LIMNO_TRY(std::visit([&](const auto& alternative) { return Make(alternative); }, change));
    MoveColumnOptions(old_paths);
    return {};
  }

  Result<Change> Finish() {
    Change change;
    std::vector<Update>& updates = change.updates;
    if (version_ != base_.format_version) updates.emplace_back(UpgradeFormatVersion{version_});
    if (ToJson(schema_) != ToJson(base_.schema())) {
      LIMNO_TRY(CheckNames(schema_.fields, base_.specs));
      LIMNO_TRY(CheckNames(schema_.fields, {&spec_, 1}));
      updates.insert(updates.end(), {AddSchema{schema_}, SetCurrentSchema{}});
      if (properties_.contains(kNameMappingKey)) {
        std::vector<MappedField> mapping = LIMNO_TRY(NameMappingOf({.properties = properties_}));
        ExtendMapping(mapping, schema_.fields);
        properties_[kNameMappingKey] = ToJson(mapping);
      }
    }
    if (spec_.fields != base_.spec().fields) updates.insert(updates.end(), {AddSpec{spec_}, SetDefaultSpec{}});
    if (order_.fields != base_.sort_order().fields) {
      updates.insert(updates.end(), {AddSortOrder{order_}, SetDefaultSortOrder{}});
    }
    if (properties_ != base_.properties) {
      RemoveProperties removal;
      for (const auto& [key, value] : base_.properties) {
        if (!properties_.contains(key)) removal.keys.push_back(key);
      }
      updates.insert(updates.end(), {removal, SetProperties{properties_}});
    }
    return change;
  }

 private:
  bool HoldsKey(const Field& field) const {
    return std::ranges::any_of(schema_.identifier_ids, [&](int32_t id) { return IsOrHas(field, id); });
  }

  Status Make(const AddColumn& change) {
    Schema* siblings = LIMNO_TRY(FindRow(schema_.fields, change.parent));
    Field field = change.field;
    LIMNO_TRY(CheckFields({&field, 1}));
    if (!field.type.nullable) {
      if (!field.initial_default) field.initial_default = field.write_default;
      if (!field.write_default) field.write_default = field.initial_default;
      if (!field.initial_default) return Invalid("column \"{}\" needs a default to be added as NOT NULL", field.name);
    }
    LIMNO_TRY(AdoptField(field, version_));
    NumberFields({&field, 1}, last_column_id_);
    siblings->push_back(std::move(field));
    return CheckNames(schema_.fields, {});
  }

  Status Make(const DropColumn& change) {
    const ColumnPlace place = LIMNO_TRY(FindColumnInRow(schema_.fields, change.column, "dropped"));
    const auto refuse = [&](std::string_view why) {
      return Invalid("column \"{}\" cannot be dropped: {}", change.column, why);
    };
    if (place.siblings.size() == 1) return refuse("it is the only one");
    if (HoldsKey(place.field)) return refuse("it is in the primary key");
    if (UsesColumn(spec_, place.field)) return refuse("the table's partition spec has it");
    if (UsesColumn(order_, place.field)) return refuse("the table is sorted by it");
    if (LIMNO_TRY(PartitionsFilesBy(place.field))) {
      return refuse("older files are partitioned by it; rewrite them and expire their snapshots first");
    }
    std::erase_if(schema_.foreign_types, [&](const auto& foreign) { return IsOrHas(place.field, foreign.first); });
    place.siblings.erase(place.position());
    return {};
  }

  // Other engines cannot read a manifest whose spec has lost a column.
  Result<bool> PartitionsFilesBy(const Field& column) const {
    std::set<int32_t> spec_ids;
    for (const PartitionSpec& spec : base_.specs) {
      if (UsesColumn(spec, column)) spec_ids.insert(spec.id);
    }
    if (spec_ids.empty()) return false;
    return std::ranges::any_of(LIMNO_TRY(Reach().Extend(store_, base_.snapshots)).manifests,
                               [&](const ManifestFile& manifest) { return spec_ids.contains(manifest.spec_id); });
  }

  Status Make(const RenameColumn& change) {
    LIMNO_TRY(CheckFields(Schema{{.name = change.name, .type = {.id = kInt}}}));
    const ColumnPlace place = LIMNO_TRY(FindColumnInRow(schema_.fields, change.column, "renamed"));
    place.field.name = change.name;
    return CheckNames(schema_.fields, {});
  }

  Status Make(const RetypeColumn& change) {
    Field& field = LIMNO_TRY(FindColumn(schema_.fields, change.column)).field;
    Field wanted{.name = change.column, .type = change.type};
    LIMNO_TRY(CheckFields({&wanted, 1}));
    LIMNO_TRY(AdoptField(wanted, version_));
    if (field.type.nullable && !wanted.type.nullable) {
      return Invalid("column \"{}\" cannot become NOT NULL, as it may hold nulls", change.column);
    }
    const bool retypes = schema_.foreign_types.contains(field.id) || !SameShape(field.type, wanted.type);
    if (retypes) LIMNO_TRY(Naming(std::format("column \"{}\"", change.column), Promote(field, wanted.type)));
    if (!HoldsKey(field)) field.type.nullable = wanted.type.nullable;
    if (retypes || field.type.nullable == wanted.type.nullable) return {};
    return Invalid("column \"{}\" is in the primary key, so it stays NOT NULL", change.column);
  }

  Status Promote(Field& field, DataType type) {
    type.nullable = field.type.nullable;
    if (const auto foreign = schema_.foreign_types.find(field.id); foreign != schema_.foreign_types.end()) {
      if (!schema_.IsUnknown(field.id)) return Invalid("the type {} cannot change", foreign->second);
      schema_.foreign_types.erase(foreign);
      if (type.id != kVariant) NumberFields(type.children, last_column_id_);
    } else if (!Promotes(field.type, type, version_)) {
      return Invalid(
          "{} cannot become {}; Iceberg widens only INT to BIGINT, FLOAT to DOUBLE, a DECIMAL's precision and, from "
          "format-version 3, DATE to TIMESTAMP",
          limno::ToString(field.type), limno::ToString(type));
    }
    const auto changes_values = [&](const PartitionSpec& spec) {
      return field.type.id == kDate && std::ranges::any_of(spec.fields, [&](const PartitionField& partition) {
               const Transform::Kind kind = partition.transform.kind;
               return partition.source_id == field.id &&
                      (kind < Transform::Kind::kYear || kind > Transform::Kind::kVoid);
             });
    };
    if (changes_values(spec_) || std::ranges::any_of(base_.specs, changes_values)) {
      return Invalid("as a TIMESTAMP it would have other partition values");
    }
    for (std::optional<std::string>* text : {&field.initial_default, &field.write_default}) {
      // A float's shortest text is not that of the same number as a double.
      if (*text) *text = FormatValue(LIMNO_TRY(ParseValue(**text, field.type.id == kFloat ? field.type : type)), type);
    }
    field.type = std::move(type);
    return {};
  }

  Status Make(const MoveColumn& change) { return ApplyMove(schema_.fields, change); }

  Status Make(const SetPartitioning& change) {
    spec_ = LIMNO_TRY(ParsePartitioning(change.partition_by, schema_, base_, version_));
    return {};
  }

  Status Make(const SetSortOrder& change) {
    order_ = LIMNO_TRY(ParseSorting(change.sort_by, schema_));
    return {};
  }

  Status Make(const SetOption& change) {
    if (change.key == "format-version") {
      if (!change.value) return Invalid("the option format-version cannot be removed");
      const int version = LIMNO_TRY(ParseFormatVersion(*change.value));
      if (version < version_) return Invalid("format-version cannot be lowered from {} to {}", version_, version);
      version_ = version;
    } else if (change.value) {
      LIMNO_TRY(CheckProperty(change.key, *change.value, schema_.fields));
      properties_[change.key] = *change.value;
    } else if (properties_.erase(change.key) == 0) {
      std::vector<std::string> keys;
      for (const auto& [key, value] : properties_) keys.push_back(key);
      return CheckOption(change.key, "", keys);
    }
    return {};
  }

  void MoveColumnOptions(const std::map<int32_t, std::string>& old_paths) {
    const auto paths = PathsOf(schema_.fields);
    std::map<std::string_view, std::string_view> moves;
    for (const auto& [id, old_path] : old_paths) {
      const auto path = paths.find(id);
      if (path == paths.end()) moves[old_path] = {};
      if (path != paths.end() && path->second != old_path) moves[old_path] = path->second;
    }
    Properties moved;
    std::erase_if(properties_, [&](const auto& property) {
      const auto& [key, value] = property;
      const auto move = moves.find(ColumnOfProperty(key));
      if (move == moves.end()) return false;
      if (!move->second.empty()) moved[key.substr(0, key.size() - move->first.size()).append(move->second)] = value;
      return true;
    });
    for (const auto& [key, value] : moved) properties_[key] = value;
  }

  const Store& store_;
  const TableMetadata& base_ = store_.metadata();
  int version_ = base_.format_version;
  TableSchema schema_ = base_.schema();
  int32_t last_column_id_ = base_.last_column_id;
  PartitionSpec spec_ = base_.spec();
  SortOrder order_ = base_.sort_order();
  Properties properties_ = base_.properties;
};

}  // namespace

Status Alter(const Store& store, std::span<const TableChange> changes) {
  LIMNO_TRY(CommitChange(store, [&](const Store& newest, NewFiles& /*unused*/) -> Result<Change> {
    Draft draft(newest);
    for (const TableChange& change : changes) LIMNO_TRY(draft.Apply(change));
    Change change = LIMNO_TRY(draft.Finish());
    // A table that Limno cannot write may still be altered, perhaps so that it can.
    const TableMetadata altered = LIMNO_TRY(ApplyChange(newest.metadata(), change, 0));
    for (const auto check : {CheckDefinition, CheckUpkeep}) {
      if (check(newest.metadata()).ok()) LIMNO_TRY(check(altered));
    }
    return change;
  }));
  return {};
}

}  // namespace limno::iceberg

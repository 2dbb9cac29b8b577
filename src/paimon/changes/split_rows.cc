#include "paimon/changes/split_rows.h"

#include <algorithm>
#include <map>
#include <utility>

#include "model/gather.h"
#include "table/diff.h"
#include "table/reader.h"
#include "table/row_kinds.h"

namespace limno::paimon {
namespace {

BatchStream Mapped(BatchStream stream, std::function<Result<Batch>(Batch)> change) {
  return [stream = std::move(stream), change = std::move(change)] -> Result<std::optional<Batch>> {
    std::optional<Batch> batch = LIMNO_TRY(stream());
    if (!batch) return std::nullopt;
    return LIMNO_TRY(change(*std::move(batch)));
  };
}

Files FilesOf(const DataSplit& split) {
  Files files;
  for (const Overlap& group : split.groups) files.append_range(Flatten(group));
  return files;
}

class SplitReader {
 public:
  SplitReader(const DataSplit& split, const Predicate& filter, const ReadPlan& outer)
      : split_(split), store_(split.place->store), schema_(store_.schema()) {
    base_.filter = OnColumns(filter, schema_);
    base_.filter_fields = schema_.fields;
    base_.ordered = outer.ordered;
    base_.sharers = outer.sharers * store_.context().threads();
    const std::vector<int32_t> tested = TestedFields(outer.filter);
    for (const Field& field : UnionOf(schema_.fields, {&SequenceField(), 1})) {
      if (FindField(outer.fields, field.id) != nullptr || std::ranges::contains(tested, field.id)) {
        base_.fields.push_back(field);
      }
    }
  }

  Result<SplitRows> Read() {
    std::vector<BatchStream> streams;
    if (!split_.before) {
      streams = {LIMNO_TRY(schema_.keyed() ? WithStoredKinds() : Unshared(split_, nullptr, RowKind::kInsert))};
    } else if (!schema_.keyed()) {
      streams = {LIMNO_TRY(Unshared(*split_.before, &split_, RowKind::kDelete)),
                 LIMNO_TRY(Unshared(split_, split_.before.get(), RowKind::kInsert))};
    } else if (split_.streaming) {
      streams = {AllOfKind(LIMNO_TRY(Merged(*split_.before, base_)), RowKind::kDelete),
                 AllOfKind(LIMNO_TRY(Merged(split_, base_)), RowKind::kInsert)};
    } else {
      streams = {LIMNO_TRY(Difference())};
    }
    return SplitRows{UnionOf(base_.fields, {&KindField(), 1}), std::move(streams)};
  }

 private:
  Result<BatchStream> Merged(const DataSplit& side, ReadPlan plan) const {
    const Place& place = *side.place;
    SectionBuilder builder(store_, plan);
    for (const Overlap& group : side.groups) LIMNO_TRY(builder.Add(place.partition, group, place.deleted));
    return ReadLazily(std::move(plan), store_.context());
  }

  Result<BatchStream> WithStoredKinds() const {
    ReadPlan plan = base_;
    plan.fields.push_back(KindField());
    plan.retractions = Retractions::kKeep;
    if (!split_.streaming) return Merged(split_, std::move(plan));
    SectionBuilder builder(store_, plan);
    for (const File& entry : FilesOf(split_)) {
      plan.Add(LIMNO_TRY(builder.SegmentOf(split_.place->partition, *entry, split_.place->deleted)));
    }
    return ReadLazily(std::move(plan), store_.context());
  }

  // The rows of an append table's files that the other side lacks or has deleted.
  Result<BatchStream> Unshared(const DataSplit& side, const DataSplit* other, RowKind kind) const {
    std::map<std::string, File> others;
    for (const File& entry : other == nullptr ? Files{} : FilesOf(*other)) others[entry->file.name] = entry;
    ReadPlan plan = base_;
    SectionBuilder builder(store_, plan);
    for (const File& entry : FilesOf(side)) {
      Segment segment = LIMNO_TRY(builder.SegmentOf(side.place->partition, *entry, side.place->deleted));
      if (others.contains(entry->file.name)) {
        segment.picks = LIMNO_TRY(builder.SegmentOf(side.place->partition, *entry, other->place->deleted)).deletes;
        if (segment.picks.empty()) continue;
      }
      plan.Add(std::move(segment));
    }
    return AllOfKind(ReadLazily(std::move(plan), store_.context()), kind);
  }

  Result<BatchStream> Difference() {
    base_.fields = UnionOf(schema_.fields, base_.fields);
    base_.filter = OnKeys(base_.filter, schema_);
    base_.ordered = true;
    base_.sharers *= 2;
    BatchStream before = LIMNO_TRY(Merged(*split_.before, base_));
    BatchStream after = LIMNO_TRY(Merged(split_, base_));
    return Diff(std::move(before), std::move(after), {base_.fields, schema_.key, schema_.fields}, store_.context());
  }

  BatchStream AllOfKind(BatchStream stream, RowKind kind) const {
    return Mapped(std::move(stream), [kind, context = store_.context()](Batch batch) -> Result<Batch> {
      batch.columns.push_back(
          LIMNO_TRY(Repeat(int64_t{std::to_underlying(kind)}, KindField().type, batch.rows, context)));
      return batch;
    });
  }

  const DataSplit& split_;
  const Store& store_;
  const TableSchema& schema_;
  ReadPlan base_;
};

Result<Batch> WithoutRetractions(Batch batch, const Context& context) {
  const std::span kinds(batch.columns.back()->GetValues<int8_t>(1), batch.rows);
  if (std::ranges::none_of(kinds, IsRetraction)) return batch;
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < kinds.size(); ++row) {
    if (!IsRetraction(kinds[row])) kept.push_back(row);
  }
  return Take(batch, kept, context);
}

}  // namespace

Result<SplitRows> ReadSplitRows(const DataSplit& split, const Predicate& filter, const ReadPlan& plan) {
  return SplitReader(split, filter, plan).Read();
}

void AddSplitRows(SplitRows rows, const Store& store, ReadPlan& plan) {
  const int64_t commit = store.snapshot() == nullptr ? 0 : store.snapshot()->id;
  const auto present = [read = std::move(rows.fields), wanted = plan.filter_fields, commit,
                        context = store.context()](Batch batch) -> Result<Batch> {
    if (FindField(wanted, RowKindField().id) == nullptr) batch = LIMNO_TRY(WithoutRetractions(batch, context));
    Batch presented{batch.rows};
    for (const Field& field : wanted) {
      Column& column = presented.columns.emplace_back();
      if (field.id == RowKindField().id) column = LIMNO_TRY(RowKindNames(*batch.columns.back(), context));
      if (field.id == CommitField().id) column = LIMNO_TRY(Repeat(commit, field.type, batch.rows, context));
      if (FindField(read, field.id) != nullptr) column = batch.columns[PositionOf(read, field.id)];
    }
    return presented;
  };
  for (BatchStream& stream : rows.streams) plan.streams.push_back(Mapped(std::move(stream), present));
}

Predicate OnColumns(const Predicate& filter, const TableSchema& schema) {
  return Restrict(filter, [&](int32_t id) { return FindField(schema.fields, id) != nullptr; });
}

Predicate OnKeys(const Predicate& filter, const TableSchema& schema) {
  if (!schema.keyed()) return OnColumns(filter, schema);
  return Restrict(filter, [&](int32_t id) {
    return FindField(schema.key, id) != nullptr || FindField(schema.partition, id) != nullptr;
  });
}

}  // namespace limno::paimon

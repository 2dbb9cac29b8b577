#include "paimon/read/file_indexes.h"

#include <algorithm>

#include "index/file_index.h"
#include "paimon/metadata/paths.h"
#include "paimon/metadata/stats.h"
#include "table/deletes.h"

namespace limno::paimon {
namespace {

Result<IndexQuery> QueryOf(const Store& store, const Predicate& filter, const DataFile& file) {
  const std::shared_ptr<const TableSchema> written = LIMNO_TRY(store.SchemaAt(file.schema_id));
  IndexQuery query{.rows = file.rows};
  for (const int32_t id : TestedFields(filter)) {
    const Field* stored = FindField(written->fields, id);
    const Field* wanted = FindField(store.schema().fields, id);
    if (stored == nullptr || wanted == nullptr || !SameOrder(stored->type, wanted->type)) continue;
    // Such instants are read as other than they were indexed, if the two time zones differ.
    const bool shifted = stored->type.id == TypeId::kTimestampTz && file.name.ends_with(".orc") &&
                         store.schema().options.orc_legacy_instants;
    if (!shifted) query.fields.push_back(*stored);
  }
  query.filter = Restrict(filter, [&](int32_t id) { return FindField(query.fields, id) != nullptr; });
  return query;
}

class IndexedRows final : public Deletes {
 public:
  IndexedRows(IndexQuery query, std::optional<std::string> embedded, std::string path)
      : query_(std::move(query)), embedded_(std::move(embedded)), path_(std::move(path)) {}

  Status AddTo(DeletionVector& positions, const std::shared_ptr<const OpenSegment>& /*file*/,
               const Context& context) const override {
    const Candidates candidates = LIMNO_TRY(Naming(path_, Find(context)));
    DeletionVector picked;
    if (candidates) picked.Add(std::vector<int64_t>(candidates->begin(), candidates->end()));
    if (!candidates) picked.Invert(query_.rows);
    positions.Add(picked);
    return {};
  }

 private:
  Result<Candidates> Find(const Context& context) const {
    if (embedded_) return FindCandidates(*embedded_, query_);
    return FindCandidates(*LIMNO_TRY(context.file_system().Open(path_)), query_);
  }

  IndexQuery query_;
  std::optional<std::string> embedded_;
  /// The data file's, if the indexes are embedded.
  std::string path_;
};

}  // namespace

Result<bool> RuledOutByIndex(const Store& store, const Predicate& filter, const DataFile& file) {
  if (!file.embedded_index || filter.KeepsAll()) return false;
  const IndexQuery query = LIMNO_TRY(QueryOf(store, filter, file));
  const Candidates candidates = LIMNO_TRY(Naming(file.name, FindCandidates(*file.embedded_index, query)));
  return candidates && candidates->empty();
}

Status PickByIndex(const Store& store, const Predicate& filter, const DataFile& file, Segment& segment) {
  const auto beside = std::ranges::find_if(file.extra_files, [](auto& name) { return name.ends_with(kIndexSuffix); });
  if (segment.passes_filter || (!file.embedded_index && beside == file.extra_files.end())) return {};
  IndexQuery query = LIMNO_TRY(QueryOf(store, filter, file));
  if (query.filter.KeepsAll()) return {};
  std::string path = file.embedded_index ? segment.path : PathBeside(segment.path, *beside);
  segment.picks.push_back(std::make_shared<IndexedRows>(std::move(query), file.embedded_index, std::move(path)));
  return {};
}

}  // namespace limno::paimon

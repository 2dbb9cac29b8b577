#include "iceberg/maintain/rewrite.h"

#include "base/tasks.h"
#include "iceberg/maintain/survey.h"
#include "table/digest.h"
#include "table/reader.h"

namespace limno::iceberg {
namespace {

constexpr int64_t kSampleRows = 64 << 10;

const Field& OriginField() {
  static const Field kField{INT32_MAX - 900, "_origin", {.id = TypeId::kBigInt, .nullable = false}};
  return kField;
}

// Fits a curve to evenly spaced rows of the plan's files.
Status FitCurve(const RewriteTask& task, const ReadPlan& whole, DataWriter::Options& options, const Context& context) {
  ReadPlan plan{.file_options = whole.file_options, .sharers = whole.sharers};
  for (const std::string& name : task.cluster_by) {
    const Field& field = options.fields[LIMNO_TRY(ResolveColumn(options.fields, name))];
    if (IsNested(field.type)) return Invalid("rows cannot be clustered by the nested column \"{}\"", field.name);
    if (FindField(plan.fields, field.id) != nullptr) return Invalid("column \"{}\" is named twice", field.name);
    plan.fields.push_back(field);
    options.curve_ids.push_back(field.id);
  }
  if (plan.fields.size() > 8) return Invalid("rows can be clustered by at most 8 columns");
  for (const Section& section : whole.sections) {
    Segment segment = section.runs[0][0];
    segment.deletes.clear();
    plan.Add(std::move(segment));
  }
  const Schema fields = plan.fields;
  const int64_t stride = (task.rows / kSampleRows) | 1;
  std::vector<Batch> sample;
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), context);
  while (const std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    std::vector<uint32_t> rows;
    for (int64_t row = 0; row < batch->rows; row += stride) rows.push_back(row);
    sample.push_back(LIMNO_TRY(Take(*batch, rows, context)));
  }
  options.curve = LIMNO_TRY(Curve::Fit(task.curve, fields, sample, context));
  return {};
}

Status VerifyOutputs(const Store& store, const Rewritten& result, Schema fields, const Digest& digest, int sharers) {
  SegmentMaker maker = LIMNO_TRY(SegmentMaker::For(store, sharers));
  ReadPlan plan{.fields = std::move(fields), .file_options = maker.file_options(), .sharers = sharers};
  for (const DataWriter::Written& written : result.outputs) {
    for (const Entry& entry : written.data) plan.Add(LIMNO_TRY(maker.Make(*entry)));
  }
  return Verify(std::move(plan), digest, store.context());
}

Status WriteAgain(const Store& store, const RewriteTask& task, ReadPlan plan, const RewriteSettings& settings,
                  Rewritten& result, NewFiles& new_files) {
  const TableMetadata& metadata = store.metadata();
  DataWriter::Options options{.fields = metadata.schema().fields,
                              .traced = metadata.format_version > 1,
                              .from_table = true,
                              .target_bytes = store.settings().optimize_target_bytes,
                              .sharers = settings.sharers};
  if (!task.cluster_by.empty()) LIMNO_TRY(FitCurve(task, plan, options, store.context()));
  if (metadata.format_version >= 3) options.fields.append_range(LineageFields());
  const ContentFile& first = result.inputs[0].data->file;
  if (!result.moved) options.place = {first.spec_id, first.partition};
  plan.fields = options.fields;
  if (options.traced) plan.fields.push_back(OriginField());

  const auto writer = LIMNO_TRY(DataWriter::Open(store, options, new_files));
  Digest digest;
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), store.context());
  while (std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    settings.count_rows(batch->rows);
    if (settings.verify) LIMNO_TRY(digest.Add(BatchSource(*batch), options.fields.size()));
    LIMNO_TRY(writer->Write(*std::move(batch)));
  }
  result.outputs = LIMNO_TRY(writer->Finish());
  return settings.verify ? VerifyOutputs(store, result, options.fields, digest, settings.sharers) : Status{};
}

}  // namespace

Result<std::unique_ptr<Rewritten>> RunTask(const Store& store, const Snapshot& snapshot, const LiveFiles& live,
                                           const std::unordered_map<std::string_view, Entry>& by_path,
                                           const RewriteTask& task, const RewriteSettings& settings,
                                           NewFiles& new_files) {
  const auto find = [&](const std::string& path) -> Result<Entry> {
    const auto found = by_path.find(path);
    if (found != by_path.end() && GroupIdOf(found->second->file) == task.group) return found->second;
    return Invalid("a task names {}, which its partition lacks", path);
  };
  auto result = std::make_unique<Rewritten>();
  result->full = task.kind == "full";
  std::optional maker = LIMNO_TRY(SegmentMaker::For(store, settings.sharers));
  ReadPlan plan{.file_options = maker->file_options(), .ordered = true, .sharers = settings.sharers};
  for (const std::string& path : task.rewritten) {
    const Entry data = LIMNO_TRY(find(path));
    const FileDeletes deletes = live.index.For(*data);
    Segment segment = LIMNO_TRY(maker->Make(*data, deletes));
    segment.counters[OriginField().id] = {std::ssize(result->inputs) << kOriginPositionBits, 1};
    plan.Add(std::move(segment));
    result->inputs.push_back({data, IdentityOf(deletes.positions)});
  }
  std::vector<Segment> marked;
  for (const std::string& path : task.marked) {
    const Entry data = LIMNO_TRY(find(path));
    marked.push_back(LIMNO_TRY(maker->Make(*data, {.keys = live.index.For(*data).keys})));
    result->marks.push_back({data, nullptr, snapshot.sequence});
  }
  maker.reset();  // So that a table of keys is freed with the last segment that needs it.
  LIMNO_TRY(ParallelFor(store.context(), marked.size(), [&](size_t i) -> Status {
    result->marks[i].positions =
        std::make_shared<const DeletionVector>(LIMNO_TRY(DeletedRows(marked[i], plan.file_options, store.context())));
    settings.count_rows(marked[i].rows);
    return {};
  }));
  marked.clear();
  for (const Marks& mark : result->marks) {
    ++result->files;
    result->bytes += mark.data->file.bytes;
  }
  if (result->inputs.empty()) return result;

  result->moved =
      result->full && result->inputs[0].data->file.spec_id != store.metadata().spec_id && MayRepartition(store, live);
  LIMNO_TRY(WriteAgain(store, task, std::move(plan), settings, *result, new_files));
  for (DataWriter::Written& written : result->outputs) {
    for (Entry& entry : written.data) {
      const auto copy = std::make_shared<ManifestEntry>(*entry);
      copy->sequence = snapshot.sequence;
      entry = copy;
      ++result->files;
      result->bytes += entry->file.bytes;
    }
  }
  return result;
}

}  // namespace limno::iceberg

#include "table/clustering.h"

#include "base/try.h"
#include "table/reader.h"
#include "table/write_buffer.h"

namespace limno {

Result<Schema> ClusterFields(std::span<const std::string> columns, Fields fields) {
  Schema chosen;
  for (const std::string& name : columns) {
    const Field& field = fields[LIMNO_TRY(ResolveColumn(fields, name))];
    if (IsNested(field.type)) return Invalid("rows cannot be clustered by the nested column \"{}\"", field.name);
    if (FindField(chosen, field.id) != nullptr) return Invalid("column \"{}\" is named twice", field.name);
    chosen.push_back(field);
  }
  if (chosen.size() > 8) return Invalid("rows can be clustered by at most 8 columns");
  return chosen;
}

Result<Curve> FitCurve(OptimizeOptions::Curve kind, Fields fields, const ReadPlan& whole, const Context& context) {
  constexpr int64_t kSampleRows = 64 << 10;
  ReadPlan plan{.fields = {fields.begin(), fields.end()}, .file_options = whole.file_options, .sharers = whole.sharers};
  int64_t total = 0;
  for (const Section& section : whole.sections) {
    Segment segment = section.runs[0][0];
    segment.deletes.clear();
    total += segment.rows;
    plan.Add(std::move(segment));
  }
  const int64_t stride = (total / kSampleRows) | 1;
  std::vector<Batch> sample;
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), context);
  while (const std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    std::vector<uint32_t> rows;
    for (int64_t row = 0; row < batch->rows; row += stride) rows.push_back(row);
    sample.push_back(LIMNO_TRY(Take(*batch, rows, context)));
  }
  return Curve::Fit(kind, fields, sample, context);
}

Status WriteClustered(ReadPlan plan, const Clustering& clustering, const RowSink& see, RowOutput& output,
                      const Context& context) {
  const Schema by = LIMNO_TRY(ClusterFields(clustering.columns, plan.fields));
  plan.sharers *= 2;
  WriteBuffer::Options options{.fields = plan.fields,
                               .rule = MergeRule{.key = by, .distinct = false},
                               .open = [&output](uint32_t, int64_t) -> Result<RowOutput*> { return &output; },
                               .sharers = plan.sharers};
  std::optional<Curve> curve;
  if (clustering.curve) {
    curve = LIMNO_TRY(FitCurve(*clustering.curve, by, plan, context));
    options.fields.push_back({INT32_MAX - 901, "_curve", {.id = TypeId::kBigInt, .nullable = false}});
    options.rule->key = {options.fields.back()};
  }
  const Schema fields = plan.fields;
  WriteBuffer buffer(std::move(options), context);
  const std::unique_ptr<JobStream> stream = Read(std::move(plan), context);
  while (std::optional<Batch> batch = LIMNO_TRY(stream->Next())) {
    LIMNO_TRY(see(BatchSource(*batch)));
    std::vector<Column> columns;
    for (const Field& field : by) columns.push_back(batch->columns[PositionOf(fields, field.id)]);
    if (curve) batch->columns.push_back(LIMNO_TRY(curve->Positions(columns, context)));
    LIMNO_TRY(buffer.Add(*batch, std::array{uint32_t{0}}));
  }
  return buffer.Finish();
}

}  // namespace limno

#include "iceberg/write/marker.h"

#include <ranges>

#include <nlohmann/json.hpp>

#include "base/tasks.h"
#include "iceberg/write/content_writer.h"

namespace limno::iceberg {
namespace {

constexpr std::string_view kPuffinMagic = "PFA1";

struct List {
  const ContentFile* data;
  DeletionVector positions;
  ManifestEntry entry;
};

Status WritePositionFile(const Store& store, List& list, NewFiles& new_files) {
  const ContentFile& data = *list.data;
  const Schema& fields = PositionDeleteFields();
  const auto writer = LIMNO_TRY(
      ContentWriter::Open(store, {{data.spec_id, data.partition}, Content::kPositionDeletes, fields}, new_files));
  // Ranges in which about a batch of rows is deleted.
  const int64_t step = kBatchRows * std::clamp<int64_t>(data.rows / list.positions.size() / 2, 1, 8);
  for (int64_t begin = 0; begin < data.rows; begin += step) {
    std::vector<int64_t> positions = list.positions.Within({begin, begin + step});
    const int64_t rows = std::ssize(positions);
    const Column numbers =
        arrow::ArrayData::Make(arrow::int64(), rows, {nullptr, arrow::Buffer::FromVector(std::move(positions))}, 0);
    LIMNO_TRY(writer->Write(
        BatchSource({rows, {LIMNO_TRY(Repeat(data.path, fields[0].type, rows, store.context())), numbers}})));
  }
  LIMNO_TRY(writer->Finish());
  const MetricsMode whole{.length = SIZE_MAX};
  list.entry = writer->Describe({{kDeletedPathId, whole}, {kDeletedPositionId, whole}}).at(0);
  return {};
}

Status WritePuffinFile(const Store& store, std::span<List> lists, NewFiles& new_files) {
  const std::string path = store.NewDataPath("", "-deletes.puffin");
  const auto file = LIMNO_TRY(new_files.Create(LIMNO_TRY(store.Resolve(path))));
  std::string pending(kPuffinMagic);
  int64_t size = std::ssize(pending);
  nlohmann::json blobs = nlohmann::json::array();
  for (List& list : lists) {
    const std::string blob = list.positions.Encode();
    list.entry.file = {.content = Content::kPositionDeletes,
                       .path = path,
                       .format = "PUFFIN",
                       .spec_id = list.data->spec_id,
                       .partition = list.data->partition,
                       .rows = list.positions.size(),
                       .content_offset = size,
                       .content_bytes = std::ssize(blob)};
    blobs.push_back(
        {{"type", "deletion-vector-v1"},
         {"fields", {kPositionId}},
         {"snapshot-id", -1},
         {"sequence-number", -1},
         {"offset", size},
         {"length", blob.size()},
         {"properties",
          {{"referenced-data-file", list.data->path}, {"cardinality", std::to_string(list.entry.file.rows)}}}});
    size += std::ssize(blob);
    if (pending.append(blob).size() > (1 << 20)) LIMNO_TRY(file->Write(std::exchange(pending, {})));
  }
  const std::string json = nlohmann::json{{"blobs", blobs}, {"properties", {{"created-by", "Limno"}}}}.dump();
  const auto length = static_cast<uint32_t>(json.size());
  const std::string footer = std::string(kPuffinMagic)
                                 .append(json)
                                 .append(reinterpret_cast<const char*>(&length), 4)
                                 .append(4, '\0')
                                 .append(kPuffinMagic);
  for (List& list : lists) list.entry.file.bytes = size + std::ssize(footer);
  LIMNO_TRY(file->Write(pending + footer));
  return file->Close();
}

}  // namespace

Result<DeletionVector> ReadPositions(SegmentMaker& maker, const ManifestEntry& data, const Entries& deletes,
                                     const Context& context) {
  const Segment segment = LIMNO_TRY(maker.Make(data, {deletes}));
  // Deletes by position go by the file's name alone, so it stays closed.
  const auto unopened = std::make_shared<const OpenSegment>(segment);
  DeletionVector positions;
  for (const auto& listed : segment.deletes) LIMNO_TRY(listed->AddTo(positions, unopened, context));
  return positions;
}

Status Marker::Mark(SnapshotBuilder& builder, std::span<const Marks> marks, Edit& edit) {
  if (marks.empty()) return {};
  const Store& store = builder.store();
  const int version = store.metadata().format_version;
  const LiveFiles& live = *LIMNO_TRY(builder.Live());
  SegmentMaker maker = LIMNO_TRY(SegmentMaker::For(store));
  std::vector<List> lists;
  for (const Marks& mark : marks) {
    const Entries current = live.index.For(*mark.data).positions;
    Made fresh{version, IdentityOf(current), mark.positions};
    Made& made = made_[mark.data->file.path];
    if (made.format_version == version && made.based_on == fresh.based_on && made.positions == mark.positions) continue;
    List list{&mark.data->file, LIMNO_TRY(ReadPositions(maker, *mark.data, current, store.context()))};
    const int64_t before = list.positions.size();
    list.positions.Add(*mark.positions);
    if (!list.positions.Within({list.data->rows, INT64_MAX}).empty()) {
      return Corrupt("a delete names a row past the end of {}", list.data->path);
    }
    fresh.keeps = current.size() == 1 && OnlyTarget(current[0]->file) && list.positions.size() == before;
    made = std::move(fresh);
    if (!made.keeps && list.positions.size() > 0) lists.push_back(std::move(list));
  }
  const auto write = [&](size_t i) { return WritePositionFile(store, lists[i], new_files_); };
  if (!lists.empty())
    LIMNO_TRY(version >= 3 ? WritePuffinFile(store, lists, new_files_)
                           : ParallelFor(store.context(), lists.size(), write));
  for (List& list : lists) {
    list.entry.file.referenced_data_file = list.data->path;
    made_[list.data->path].entry = std::make_shared<const ManifestEntry>(std::move(list.entry));
  }
  for (const Marks& mark : marks) {
    const Made& made = made_[mark.data->file.path];
    if (made.entry) edit.added.push_back(made.entry);
    edit.covered[mark.data->file.path] = {mark.keys_up_to,
                                          made.keeps ? live.index.For(*mark.data).positions[0] : nullptr};
  }
  return {};
}

}  // namespace limno::iceberg

#include <algorithm>

#include "base/text.h"
#include "paimon/features.h"
#include "paimon/metadata/paths.h"
#include "paimon/read/split.h"
#include "paimon/wire/framing.h"
#include "paimon/wire/intake.h"
#include "paimon/wire/java_formats.h"
#include "paimon/wire/wire.h"

namespace limno::paimon {
namespace {

// The branch and the id of the schema that the split was planned with.
using SplitNote = std::tuple<std::string, int64_t>;

// Another process has another working directory.
Result<std::string> Absolute(const Store& store, const std::string& path) {
  if (!path.starts_with(store.root() + "/")) return path;
  return LIMNO_TRY(store.context().file_system().RealPath(store.root())) + path.substr(store.root().size());
}

Result<SplitFiles> FilesOf(const DataSplit& split, JavaSplit& whole) {
  const Place& place = *split.place;
  SplitFiles files;
  std::vector<std::optional<VectorLocation>> vectors;
  for (const Overlap& group : split.groups) {
    for (const File& entry : Flatten(group)) {
      whole.bucket = entry->bucket;
      whole.total_buckets = entry->total_buckets;
      files.files.push_back(entry->file);
      std::optional<VectorLocation>& vector = vectors.emplace_back();
      if (const auto found = place.deleted.find(entry->file.name); found != place.deleted.end()) vector = found->second;
      if (vector) vector->path = LIMNO_TRY(Absolute(place.store, vector->path));
    }
  }
  if (!place.deleted.empty()) files.vectors = std::move(vectors);
  return files;
}

bool NeedsNoMerge(const DataSplit& split) {
  const TableSchema& schema = split.place->store.schema();
  const auto stands_alone = [&](const Overlap& group) {
    return std::ranges::all_of(Flatten(group), [&](const File& entry) {
      return !entry->file.may_retract() && (group.size() == 1 || (schema.hides_level_0() && entry->file.level > 0));
    });
  };
  return !schema.keyed() || split.streaming || std::ranges::all_of(split.groups, stands_alone);
}

Result<Store> StoreOf(const Address& address, const JavaSplit& split) {
  Store store;
  if (split.note) {
    const auto [branch, schema_id] =
        LIMNO_TRY(ParseBytes(*split.note, "a split", [](ByteReader& in) { return ReadRecord<SplitNote>(in); }));
    store = LIMNO_TRY(LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(branch)))).WithSchema(schema_id));
  } else {
    store = LIMNO_TRY(Store::Open(address));
    const std::string branch(Trim(store.schema().options.fallback_branch));
    if (split.fallback == true && branch.empty())
      return Invalid("{} has no scan.fallback-branch, but a split is from one", address.root);
    if (split.fallback == true) store = LIMNO_TRY(Store::Open(LIMNO_TRY(address.OnBranch(branch))));
  }
  LIMNO_TRY(CheckReadable(store.schema()));
  // A read needs only the id, and the snapshot may live on only in a tag.
  return store.At({.id = split.snapshot});
}

// The planner may know the table's directory by another path.
Result<std::string> VectorPath(const std::string& given, const JavaSplit& split, const Partition& partition,
                               Intake& intake) {
  const std::string name = given.substr(given.rfind('/') + 1);
  LIMNO_TRY(Intake::CheckName(name));
  if (const std::optional<std::string> external = LIMNO_TRY(intake.External(given))) return *external;
  if (given.ends_with("/index/" + name)) return intake.store().root() + "/index/" + name;
  std::string beside_data = BucketDirectory(partition.directory, split.bucket) + "/" + name;
  if (given.ends_with(beside_data.substr(intake.store().root().size()))) return beside_data;
  return Invalid("the deletion vectors in {} are not those of the table at {}", given, intake.store().root());
}

Result<std::shared_ptr<DataSplit>> SplitOf(const JavaSplit& whole, SplitFiles side, Intake& intake) {
  Place place{intake.store(), LIMNO_TRY(intake.PartitionOf(whole.partition)), {}, whole.fallback == true};
  for (size_t i = 0; side.vectors && i < side.files.size(); ++i) {
    std::optional<VectorLocation>& vector = (*side.vectors)[i];
    if (!vector) continue;
    if (vector->cardinality.value_or(0) < 0 || vector->cardinality > side.files[i].rows) {
      return Invalid("a split deletes more rows than one of its files has");
    }
    vector->path = LIMNO_TRY(VectorPath(vector->path, whole, place.partition, intake));
    place.deleted[side.files[i].name] = *std::move(vector);
  }
  // A bucket that an overwrite empties may lie beyond the new count.
  const std::optional<int32_t> total = whole.bucket < whole.total_buckets ? whole.total_buckets : -1;
  Files files = LIMNO_TRY(intake.EntriesOf(whole.partition, whole.bucket, total, std::move(side.files)));
  auto split = std::make_shared<DataSplit>(std::make_shared<const Place>(std::move(place)));
  split->streaming = whole.streaming;
  if (whole.streaming && !whole.before) {
    for (File& file : files) split->groups.push_back({{std::move(file)}});
    return split;
  }
  if (whole.bucket == kPostponedBucket) return Unsupported("a split of postponed rows can only be read as a stream");
  split->groups = LIMNO_TRY(GroupFiles(intake.store().schema(), std::move(files)));
  return split;
}

}  // namespace

Result<std::string> SerializeSplit(const Split& any) {
  const auto* split = dynamic_cast<const DataSplit*>(&any);
  if (split == nullptr) return Unsupported("only splits of a Paimon table's data files can be serialized");
  const Place& place = *split->place;
  JavaSplit java{.snapshot = place.store.snapshot() == nullptr ? 0 : place.store.snapshot()->id,
                 .partition = place.partition.row,
                 .streaming = split->streaming,
                 .raw_convertible = NeedsNoMerge(*split),
                 .fallback = place.fallback};
  if (split->before) java.before = LIMNO_TRY(FilesOf(*split->before, java));
  java.data = LIMNO_TRY(FilesOf(*split, java));
  java.bucket_path = LIMNO_TRY(Absolute(place.store, BucketDirectory(place.partition.directory, java.bucket)));
  PutRecord(java.note.emplace(), SplitNote(place.store.address().branch, place.store.schema().id));
  return EncodeSplit(java);
}

Result<std::shared_ptr<const Split>> ParseSplit(const Address& address, std::string_view bytes) {
  const JavaSplit java = LIMNO_TRY(DecodeSplit(bytes));
  Intake intake(LIMNO_TRY(StoreOf(address, java)));
  std::shared_ptr<DataSplit> split = LIMNO_TRY(SplitOf(java, java.data, intake));
  if (java.before) split->before = LIMNO_TRY(SplitOf(java, *java.before, intake));
  return split;
}

}  // namespace limno::paimon

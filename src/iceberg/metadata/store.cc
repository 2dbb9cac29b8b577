#include "iceberg/metadata/store.h"

#include <algorithm>
#include <filesystem>

#include "iceberg/metadata/version_files.h"
#include "io/files.h"
#include "model/field_path.h"

namespace limno::iceberg {
namespace {

using Path = std::filesystem::path;

/// Where a version was found.
struct Source {
  TableAddress address;
  std::string root;
  std::string file;
  int64_t version = -1;
  std::shared_ptr<const std::string> contents;
  /// Whether the directory's numbered files are all there is to the table's pointer.
  bool is_own_pointer = false;
  bool is_away = false;
};

std::optional<VersionName> NameOf(const std::string& path) { return ParseVersionName(Path(path).filename().string()); }

// Of each way of naming, the files with the highest number. A hint that names a catalog's file is taken at its word.
// One that has a number may lag, so the listing outranks it.
Result<std::vector<VersionName>> NewestOf(std::vector<VersionName> versions, const TableAddress& address) {
  int64_t highest_own = -1;
  int64_t highest_other = -1;
  for (const VersionName& name : versions) (name.is_own_pointer ? highest_own : highest_other) = name.number;
  if (highest_own < 0) {
    const auto hint =
        ReadFile(address.context.file_system(), std::format("{}/metadata/{}", address.path, kVersionHint));
    if (!hint.ok() && !IsNotFound(hint)) return hint.error();
    for (const VersionName& name : versions) {
      if (hint.ok() && (Trim(*hint) == name.stem || Trim(*hint) == name.file)) return std::vector{name};
    }
  }
  std::erase_if(versions, [&](const VersionName& name) {
    return name.number != (name.is_own_pointer ? highest_own : highest_other) || (name.number < 0 && highest_own >= 0);
  });
  return versions;
}

// The files that may be the newest version.
Result<std::vector<Source>> FindSources(const TableAddress& address) {
  if (const std::optional<VersionName> name = NameOf(address.path)) {
    const Path folder = Path(address.path).parent_path();
    const std::string root = folder.filename() == "metadata" && folder.has_parent_path()
                                 ? folder.parent_path().string()
                                 : LIMNO_TRY(address.context.file_system().RealPath((folder / "..").string()));
    return std::vector<Source>{{address, root, address.path, name->number}};
  }
  std::vector<VersionName> versions = LIMNO_TRY(ListVersions(address.path, address.context));
  if (versions.empty()) return Fail(ErrorKind::kNotFound, "there is no Iceberg table at {}", address.path);
  const bool is_own_pointer = std::ranges::all_of(versions, &VersionName::is_own_pointer);
  std::vector<Source> sources;
  for (const VersionName& name : LIMNO_TRY(NewestOf(std::move(versions), address))) {
    sources.push_back(
        {address, address.path, address.path + "/metadata/" + name.file, name.number, {}, is_own_pointer});
  }
  return sources;
}

Result<bool> SamePlace(std::string_view recorded, const std::string& path, FileSystem& file_system) {
  const Result<std::string> resolved = ResolveLocation(recorded);
  if (!resolved.ok() || *resolved == path) return resolved.ok();
  // A place that we may not even look at is not the one that we have just read from.
  const Result<std::string> real = file_system.RealPath(*resolved);
  return real.ok() && *real == LIMNO_TRY(file_system.RealPath(path));
}

Status Locate(Source& source, const TableMetadata& metadata) {
  FileSystem& file_system = source.address.context.file_system();
  if (LIMNO_TRY(SamePlace(metadata.location, source.root, file_system))) return {};
  // A catalog may keep a table's metadata files away from it.
  if (const auto folder = metadata.properties.find("write.metadata.path");
      !source.is_own_pointer && folder != metadata.properties.end() &&
      LIMNO_TRY(SamePlace(folder->second, Path(source.file).parent_path().string(), file_system))) {
    source.root = LIMNO_TRY(ResolveLocation(metadata.location));
    return {};
  }
  source.is_away = true;
  if (source.address.relocate) return {};
  return Invalid("the table at {} records its location as {}; to read a copy from where it is, use --relocate",
                 source.root, metadata.location);
}

// Without a scheme or a leading `/` or `./`, which one table may spell in several ways.
std::string_view Bare(std::string_view path) {
  if (const size_t slash = path.find('/'); slash != std::string_view::npos && path.substr(0, slash).ends_with(':')) {
    path.remove_prefix(slash);
  }
  while (path.starts_with('/') || path.starts_with("./")) path.remove_prefix(1);
  return path;
}

// What the table is a part or a view of. Empty if it stands alone.
Result<std::string> HostOf(const Store& store) {
  const Properties& properties = store.metadata().properties;
  const auto format = properties.find("table-format");
  std::string mixed = "a store of an Amoro Mixed table";
  if (properties.contains("mixed-format.table-store") || properties.contains("base.hive.location-root") ||
      (format != properties.end() && Lower(format->second).starts_with("mixed"))) {
    return mixed;
  }
  const auto has = [&](const Path& path) { return store.context().file_system().Exists(path.string()); };
  const Path root = store.root();
  if (root.filename() == "base" || root.filename() == "change") {
    const Path partner = root.parent_path() / (root.filename() == "base" ? "change" : "base");
    if (LIMNO_TRY(has(partner / "metadata"))) return mixed;
  }
  if (LIMNO_TRY(has(root / "schema/schema-0"))) return "the Iceberg view of a Paimon table";
  if (LIMNO_TRY(has(root / "_delta_log"))) return "the Iceberg view of a Delta table";
  if (LIMNO_TRY(has(root / ".hoodie"))) return "the Iceberg view of a Hudi table";
  return "";
}

Status CheckSource(const auto& field, const TableSchema& schema) {
  if (field.transform.kind == Transform::Kind::kVoid) return {};
  const std::vector<const Field*> source = AncestryOf(schema.fields, field.source_id);
  if (source.empty()) return Unsupported("the schema has no field {} outside of collections", field.source_id);
  return Naming(std::format("column \"{}\"", source[0]->name), CheckTransform(field.transform, source[0]->type));
}

// Files leave out `unknown` fields, and cannot store a collection or a row that lacks a part or has none.
Status CheckUnknowns(const TableSchema& schema, const Field& field) {
  const Schema& children = field.type.children;
  const auto unknowns = std::ranges::count_if(children, [&](const Field& child) { return schema.IsUnknown(child.id); });
  if (unknowns > 0 && (field.type.id != TypeId::kRow || unknowns == std::ssize(children))) {
    return Unsupported("column \"{}\" has the type unknown, which files cannot store there; give it another",
                       PathsOf(schema.fields)[children.back().id]);
  }
  for (const Field& child : children) LIMNO_TRY(CheckUnknowns(schema, child));
  return {};
}

}  // namespace

struct Store::State {
  Source source;
  TableMetadata metadata;
  Settings settings;
  Status settings_check;
};

Store::Store(State state) {
  Result<Settings> settings = ParseSettings(state.metadata.properties);
  if (!settings.ok()) {
    state.settings_check = settings.error();
    Properties usable = state.metadata.properties;
    std::erase_if(usable, [](const auto& property) { return !ParseSettings({property}).ok(); });
    settings = ParseSettings(usable);
  }
  state.settings = *std::move(settings);
  state_ = std::make_shared<const State>(std::move(state));
}

Result<Store> Store::Load(const TableAddress& address, const Store* known) {
  std::optional<State> newest;
  std::vector<Source> sources = LIMNO_TRY(FindSources(address));
  for (Source& source : sources) {
    Result<std::string> contents = ReadFile(address.context.file_system(), source.file);
    // Later commits may have removed it since the listing.
    if (IsNotFound(contents) && LIMNO_TRY(FindSources(address)).back().version > sources.back().version) {
      return Load(address, known);
    }
    source.contents = std::make_shared<const std::string>(LIMNO_TRY(std::move(contents)));
    if (known != nullptr && sources.size() == 1) {
      const Source& old = known->state_->source;
      if (std::tie(old.file, old.is_own_pointer, *old.contents) ==
          std::tie(source.file, source.is_own_pointer, *source.contents)) {
        return *known;
      }
    }
    TableMetadata metadata = LIMNO_TRY(Naming(source.file, DecodeVersion(*source.contents)));
    if (!newest || metadata.updated_millis >= newest->metadata.updated_millis) newest = {source, std::move(metadata)};
  }
  LIMNO_TRY(Locate(newest->source, newest->metadata));
  return Store(*std::move(newest));
}

Result<Store> Store::Open(const TableAddress& address) { return Load(address, nullptr); }
Result<Store> Store::Reopen() const { return Load(address(), is_draft_ ? nullptr : this); }

Result<Store> Store::With(TableMetadata metadata) const {
  Store draft(State{state_->source, std::move(metadata)});
  draft.is_draft_ = true;
  return draft;
}

Store Store::Next(TableMetadata metadata, std::string file, std::string contents) const {
  Source source = state_->source;
  source.file = std::move(file);
  source.contents = std::make_shared<const std::string>(std::move(contents));
  ++source.version;
  return Store(State{std::move(source), std::move(metadata)});
}

Result<bool> Store::IsIntact() const {
  Result<std::string> contents = ReadFile(context().file_system(), metadata_file());
  return !IsNotFound(contents) && LIMNO_TRY(std::move(contents)) == *state_->source.contents;
}

const TableAddress& Store::address() const { return state_->source.address; }
const std::string& Store::root() const { return state_->source.root; }
const TableMetadata& Store::metadata() const { return state_->metadata; }
const std::string& Store::metadata_file() const { return state_->source.file; }
int64_t Store::version() const { return state_->source.version; }
const Settings& Store::settings() const { return state_->settings; }

Result<std::string> Store::Resolve(std::string_view recorded) const {
  if (!state_->source.is_away) return ResolveLocation(recorded);
  const Path relative = Path(Bare(recorded)).lexically_relative(Bare(metadata().location));
  if (relative.empty()) return Invalid("{} cannot be found from the location {}", recorded, metadata().location);
  return root() + "/" + relative.string();
}

Status Store::CheckOwned() const {
  if (state_->source.is_away) {
    return Unsupported("the table at {} is read-only, as it is away from its recorded location, {}", root(),
                       metadata().location);
  }
  if (!state_->source.is_own_pointer) {
    return Unsupported("the table was read from {} and is read-only: {}", metadata_file(),
                       address().path == metadata_file()
                           ? "to change it, open its directory or go through its catalog"
                           : "not all of its metadata files are named v<N>, so change it through its catalog");
  }
  const std::string host = LIMNO_TRY(HostOf(*this));
  if (!host.empty()) return Unsupported("the table at {} is read-only, as it is {}", root(), host);
  return {};
}

Status Store::CheckChangeable() const {
  LIMNO_TRY(CheckOwned());
  return state_->settings_check;
}

Status Store::CheckWritable() const {
  LIMNO_TRY(CheckOwned());
  return CheckDefinition(metadata());
}

std::string Store::NewDataPath(std::string_view partition_path, std::string_view suffix) const {
  const std::string& location = metadata().location;
  const std::string name = NewUuid() + std::string(suffix);
  std::string path = (settings().data_path.empty() ? location + "/data" : settings().data_path) + "/";
  if (settings().hashed_paths) {
    const size_t hash = std::hash<std::string>()(name);
    const bool is_inside = path.starts_with(location + "/");
    path +=
        std::format("{:04b}/{:04b}/{:04b}/{:08b}", hash & 15, (hash >> 4) & 15, (hash >> 8) & 15, (hash >> 12) & 255);
    if (!settings().hashed_paths_name_partitions) partition_path = {};
    path += is_inside && !settings().hashed_paths_name_partitions ? '-' : '/';
    // Tables may share such a folder, so the path names ours.
    if (const Path table = location; !is_inside)
      path += (table.parent_path().filename() / table.filename() / "").string();
  }
  return std::format("{}{}{}{}", path, partition_path, partition_path.empty() ? "" : "/", name);
}

std::string Store::NewMetadataPath(std::string_view prefix, std::string_view suffix) const {
  const std::string& folder = settings().metadata_path;
  return std::format("{}/{}{}{}", folder.empty() ? metadata().location + "/metadata" : folder, prefix, NewUuid(),
                     suffix);
}

Status CheckDefinition(const TableMetadata& metadata) {
  const Settings settings = LIMNO_TRY(ParseSettings(metadata.properties));
  const TableSchema& schema = metadata.schema();
  LIMNO_TRY(CheckUnknowns(schema, {.type = {.id = TypeId::kRow, .children = schema.fields}}));
  for (const auto& field : metadata.spec().fields) LIMNO_TRY(Naming("partitioning", CheckSource(field, schema)));
  for (const auto& field : metadata.sort_order().fields) LIMNO_TRY(Naming("sort order", CheckSource(field, schema)));
  LIMNO_TRY(MetricsModes(metadata));
  const Schema position{{.id = 1, .name = "pos", .type = {.id = TypeId::kBigInt}}};
  LIMNO_TRY(limno::CheckWritable(settings.data_format, schema.fields, settings.data_options));
  return Naming("delete files", limno::CheckWritable(settings.delete_format, position, settings.delete_options));
}

Result<bool> IsTable(const std::string& path, const Context& context) {
  return NameOf(path).has_value() || !LIMNO_TRY(ListVersions(path, context)).empty();
}

}  // namespace limno::iceberg

#include "support/iceberg_on_disk.h"

#include <filesystem>

#include "io/files.h"

namespace limno {

Result<Table> CreateIceberg(const std::string& root, const std::string& definition, const Context& context) {
  TableDefinition parsed = LIMNO_TRY(ParseDefinition(definition));
  parsed.format = "iceberg";
  return Table::Create(root, parsed, context);
}

IcebergOnDisk::IcebergOnDisk(const std::string& definition, const Lines& writes)
    : table(Must(CreateIceberg(root, definition, context))) {
  for (const std::string& rows : writes) Write(rows);
}

int64_t IcebergOnDisk::Write(const std::string& rows, const WriteOptions& options) const {
  clock->now += 1000;
  return Must(WriteRows(table, rows, options)).snapshot_id.value();
}

void IcebergOnDisk::Commit(std::vector<iceberg::Update> updates) const {
  Must(iceberg::CommitChange(Store(), [&](const auto&, auto&) { return iceberg::Change{.updates = updates}; }));
}

void IcebergOnDisk::Edit(const std::string& from, const std::string& to) const {
  const std::string path = Store().metadata_file();
  std::string text = Must(ReadFile(context.file_system(), path));
  Must(context.file_system().Replace(path, text.replace(text.find(from), from.size(), to)));
}

std::vector<int64_t> IcebergOnDisk::SnapshotIds() const {
  const iceberg::Store store = Store();
  std::vector<int64_t> ids;
  for (const iceberg::Snapshot& snapshot : store.metadata().snapshots) ids.push_back(snapshot.id);
  return ids;
}

std::string IcebergOnDisk::Put(const std::string& path, std::string_view contents) const {
  std::string whole = (std::filesystem::path(root) / path).lexically_normal().string();
  Must(context.file_system().Replace(whole, contents));
  return whole;
}

std::set<std::string> IcebergOnDisk::Files() const {
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory.path())) {
    if (entry.is_regular_file()) files.insert(entry.path().string());
  }
  return files;
}

void IcebergOnDisk::Age() const {
  const auto then = std::filesystem::file_time_type::clock::now() - std::chrono::weeks(1);
  for (const std::string& path : Files()) std::filesystem::last_write_time(path, then);
}

}  // namespace limno

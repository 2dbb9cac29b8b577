#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <variant>

#include "paimon/metadata/manifest.h"

namespace limno::paimon {

/// The records of small manifests and lists that were lately read or written, by file name, which no other file ever
/// has. It lets a stream of commits read each once. Thread-safe.
class ManifestCache {
 public:
  template <typename T>
  using Records = std::shared_ptr<const std::vector<T>>;

  /// Null if they are not here.
  template <typename T>
  Records<T> Find(const std::string& name) {
    const std::lock_guard lock(mutex_);
    if (auto node = older_.extract(name)) Insert(std::move(node.key()), std::move(node.mapped()));
    const auto found = newer_.find(name);
    const Records<T>* records = found == newer_.end() ? nullptr : std::get_if<Records<T>>(&found->second);
    return records == nullptr ? nullptr : *records;
  }

  template <typename T>
  void Add(const std::string& name, Records<T> records) {
    const std::lock_guard lock(mutex_);
    if (records->size() <= kMostRecords) Insert(name, std::move(records));
  }

  static constexpr size_t kMostRecords = 8192;

 private:
  using Any = std::variant<Records<ManifestEntry>, Records<ManifestFile>, Records<IndexEntry>>;

  void Insert(std::string name, Any records) {
    const size_t count = std::visit([](const auto& held) { return held->size() + 1; }, records);
    held_ += count;
    if (held_ > 2 * kMostRecords) {
      older_ = std::exchange(newer_, {});
      held_ = count;
    }
    newer_.emplace(std::move(name), std::move(records));
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Any> newer_;
  std::unordered_map<std::string, Any> older_;
  size_t held_ = 0;
};

/// `ReadRecords`, through the store's cache if it has one.
template <typename T>
Result<ManifestCache::Records<T>> CachedRecords(const Store& store, const std::string& name) {
  ManifestCache* cache = store.address().manifests.get();
  if (ManifestCache::Records<T> found = cache == nullptr ? nullptr : cache->Find<T>(name)) return found;
  Result<std::vector<T>> read = ReadRecords<T>(store, name);
  if (!read.ok()) return read.error();
  auto records = std::make_shared<const std::vector<T>>(*std::move(read));
  if (cache != nullptr) cache->Add(name, records);
  return records;
}

}  // namespace limno::paimon

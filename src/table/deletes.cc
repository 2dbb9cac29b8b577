#include "table/deletes.h"

#include <map>
#include <mutex>

namespace limno {
namespace {

using Source = std::shared_ptr<const OpenSegment>;

class Stored final : public Deletes {
 public:
  Stored(std::string path, int64_t offset, std::optional<int64_t> count)
      : path_(std::move(path)), offset_(offset), count_(count) {}

  Status AddTo(DeletionVector& positions, const Source& /*file*/, const Context& context) const override {
    positions.Add(LIMNO_TRY(DeletionVector::Read(context.file_system(), path_, offset_)));
    return {};
  }

  std::optional<int64_t> count() const override { return count_; }

 private:
  std::string path_;
  int64_t offset_;
  std::optional<int64_t> count_;
};

class Held final : public Deletes {
 public:
  explicit Held(std::shared_ptr<const DeletionVector> positions) : positions_(std::move(positions)) {}

  Status AddTo(DeletionVector& positions, const Source& /*file*/, const Context& /*context*/) const override {
    positions.Add(*positions_);
    return {};
  }

 private:
  std::shared_ptr<const DeletionVector> positions_;
};

class Listed final : public Deletes {
 public:
  Listed(Segment file, Schema fields, FileOptions options)
      : file_(std::move(file)), fields_(std::move(fields)), options_(std::move(options)) {}

  Status AddTo(DeletionVector& positions, const Source& file, const Context& context) const override {
    {
      const std::lock_guard lock(mutex_);
      if (!loaded_) loaded_ = Load(context);
    }
    LIMNO_TRY(*loaded_);
    if (const auto found = by_name_.find(file->segment.name); found != by_name_.end()) positions.Add(found->second);
    return {};
  }

 private:
  Status Load(const Context& context) const {
    const auto add = [&](const SelectedRows& /*rows*/, const Batch& batch) -> Status {
      const Strings names(*batch.columns[0]);
      const std::span positions(batch.columns[1]->GetValues<int64_t>(1), batch.rows);
      if (batch.columns[0]->GetNullCount() + batch.columns[1]->GetNullCount() > 0 || std::ranges::min(positions) < 0) {
        return Corrupt("{} has a null or a negative position", file_.path);
      }
      for (int64_t begin = 0, end = 0; begin < batch.rows; begin = end) {
        while (end < batch.rows && names[end] == names[begin]) ++end;
        by_name_[std::string(names[begin])].Add(positions.subspan(begin, end - begin));
      }
      return {};
    };
    const Source source = LIMNO_TRY(OpenSegment::Open(file_, options_, context));
    for (const RowRange block : LIMNO_TRY(source->Blocks({}, {})))
      LIMNO_TRY(ReadBlock(source, block, fields_, add, context));
    return {};
  }

  Segment file_;
  Schema fields_;
  FileOptions options_;
  mutable std::mutex mutex_;
  mutable std::optional<Status> loaded_;
  mutable std::map<std::string, DeletionVector> by_name_;
};

}  // namespace

std::shared_ptr<const Deletes> StoredDeletes(std::string path, int64_t offset, std::optional<int64_t> count) {
  return std::make_shared<Stored>(std::move(path), offset, count);
}

std::shared_ptr<const Deletes> HeldDeletes(std::shared_ptr<const DeletionVector> positions) {
  return std::make_shared<Held>(std::move(positions));
}

std::shared_ptr<const Deletes> ListedDeletes(Segment file, Schema fields, FileOptions options) {
  return std::make_shared<Listed>(std::move(file), std::move(fields), std::move(options));
}

std::optional<int64_t> DeletedRowCount(const Segment& segment) {
  if (!segment.picks.empty() || segment.deletes.size() > 1) return std::nullopt;
  return segment.deletes.empty() ? 0 : segment.deletes[0]->count();
}

Result<DeletionVector> DeletedRows(const Segment& segment, const FileOptions& options, const Context& context) {
  DeletionVector positions;
  if (segment.deletes.empty() && segment.picks.empty()) return positions;
  positions.Add(*LIMNO_TRY(OpenSegment::Open(segment, options, context))->deleted);
  return positions;
}

}  // namespace limno

#include "limno/table.h"

#include "api/guarded.h"
#include "catalog/formats.h"
#include "io/files.h"
#include "optimize/choose.h"
#include "optimize/optimize.h"
#include "table/file_message.h"

namespace limno {

Result<Table> Table::Create(const std::string& location, const TableDefinition& definition, const Context& context) {
  return Guarded([&]() -> Result<Table> {
    return Table(LIMNO_TRY(CreateTableAt(LIMNO_TRY(ResolveLocation(location)), definition, context)));
  });
}

Result<Table> Table::Open(const std::string& location, const Context& context, const OpenOptions& options) {
  return Guarded([&]() -> Result<Table> {
    return Table(LIMNO_TRY(OpenTableAt(LIMNO_TRY(ResolveLocation(location)), options, context)));
  });
}

const std::string& Table::location() const { return format_->location(); }

Result<TableDefinition> Table::Definition() const {
  return Guarded([&] { return format_->Definition(); });
}

Result<TableInfo> Table::Info() const {
  return Guarded([&]() -> Result<TableInfo> {
    TableInfo info = LIMNO_TRY(format_->Info());
    ScoreHealth(LIMNO_TRY(LIMNO_TRY(format_->NewRewriter(std::nullopt))->Look()), info);
    return info;
  });
}

Result<std::vector<SnapshotInfo>> Table::History() const {
  return Guarded([&] { return format_->History(); });
}

Result<CommitResult> Table::Commit(const CommitMessages& messages, const CommitOptions& options) const {
  return Guarded([&] { return format_->Commit(messages, options); });
}

Result<std::unique_ptr<Follower>> Table::Follow(const FollowOptions& options) const {
  return Guarded([&] { return format_->Follow(options); });
}

Result<std::string> Table::SerializeSplit(const Split& split) const {
  return Guarded([&] { return format_->SerializeSplit(split); });
}

Result<std::shared_ptr<const Split>> Table::ParseSplit(std::string_view bytes) const {
  return Guarded([&] { return format_->ParseSplit(bytes); });
}

Result<std::string> Table::SerializeMessages(const CommitMessages& messages) const {
  return Guarded([&] { return format_->SerializeMessages(messages); });
}

Result<CommitMessages> Table::ParseMessages(std::string_view bytes) const {
  return Guarded([&] { return format_->ParseMessages(bytes); });
}

Result<CommitResult> Table::Rescale(int32_t buckets, const Expression& partitions) const {
  return Guarded([&] { return format_->Rescale(buckets, partitions); });
}

Result<CommitResult> Table::Truncate() const {
  return Guarded([&]() -> Result<CommitResult> {
    const auto writer = LIMNO_TRY(format_->NewWriter({.overwrite = true, .overwrite_where = Expression()}));
    return format_->Commit(LIMNO_TRY(writer->Finish()), {});
  });
}

Status Table::Abort(const CommitMessages& messages) const {
  return Guarded([&] { return AbortMessages(format_->location(), messages, format_->context()); });
}

Result<ChangeResult> Table::Delete(const Expression& filter) const {
  return Guarded([&] { return format_->ChangeRows(filter, {}); });
}

Result<ChangeResult> Table::Update(const Expression& filter, const std::vector<Assignment>& assignments) const {
  if (assignments.empty()) return Invalid("an update needs a column to set");
  return Guarded([&] { return format_->ChangeRows(filter, assignments); });
}

Status Table::Alter(const std::vector<TableChange>& changes) const {
  return Guarded([&] { return format_->Alter(changes); });
}

Result<std::vector<Ref>> Table::Refs() const {
  return Guarded([&] { return format_->Refs(); });
}

Status Table::CreateRef(const Ref& ref) const {
  return Guarded([&] { return format_->CreateRef(ref); });
}

Status Table::DropRef(const std::string& name, Ref::Kind kind) const {
  return Guarded([&] { return format_->DropRef(name, kind); });
}

Status Table::FastForward(const std::string& branch) const {
  return Guarded([&] { return format_->FastForward(branch); });
}

Status Table::Rollback(int64_t snapshot_id) const {
  return Guarded([&] { return format_->Rollback(snapshot_id); });
}

Result<CleanResult> Table::Expire(const ExpireOptions& options) const {
  return Guarded([&] { return format_->Expire(options); });
}

Result<CleanResult> Table::Clean(const CleanOptions& options) const {
  return Guarded([&] { return format_->Clean(options); });
}

Result<OptimizeResult> Table::Optimize(const OptimizeOptions& options) const {
  return Guarded([&] { return limno::Optimize(*format_, options); });
}

}  // namespace limno

#pragma once

#include "cli/arguments.h"

namespace limno::cli {

/// One run of a command.
struct Call : Arguments {
  Result<Table> OpenTable() const { return OpenTable(table); }
  Result<Table> OpenTable(const std::string& name) const;
  Result<Table> CreateTable(TableDefinition complete) const;

  Context context;
};

Status Create(const Call& call);
Status Write(const Call& call);
Status Delete(const Call& call);
Status Update(const Call& call);
Status Truncate(const Call& call);
Status Alter(const Call& call);
Status Rescale(const Call& call);
Status Rename(const Call& call);
Status Drop(const Call& call);

Status Tag(const Call& call);
Status Branch(const Call& call);
Status Rollback(const Call& call);

Status Optimize(const Call& call);
Status Expire(const Call& call);
Status Clean(const Call& call);

Status Scan(const Call& call);
Status Count(const Call& call);
Status Lookup(const Call& call);
Status Tail(const Call& call);

Status Info(const Call& call);
Status History(const Call& call);
Status Tables(const Call& call);
Status Options(const Call& call);

Status Demo(const Call& call);

}  // namespace limno::cli

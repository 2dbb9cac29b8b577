#pragma once

#include "cli/arguments.h"

namespace limno::cli {

/// One run of a command.
struct Call : Arguments {
  Result<Table> OpenTable() const;
  Result<Table> CreateTable(const TableDefinition& complete) const;

  Context context;
};

Status Create(const Call& call);
Status Write(const Call& call);
Status Optimize(const Call& call);

Status Scan(const Call& call);
Status Count(const Call& call);

Status Info(const Call& call);
Status History(const Call& call);
Status Tables(const Call& call);
Status Options(const Call& call);

Status Demo(const Call& call);

}  // namespace limno::cli

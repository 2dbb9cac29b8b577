#pragma once

#include <functional>

#include "limno/context.h"
#include "limno/types.h"
#include "model/batch.h"

namespace limno::cli {

/// The rows of a scan.
struct RowStream {
  Schema fields;
  /// Passes on each batch. It can be called once.
  std::function<Status(const std::function<Status(Batch)>&)> for_each;
  Context context;
  /// Rows of the same fields were printed before.
  bool continued = false;
};

// Each of these prints the rows on standard output.
Status PrintTable(const RowStream& rows);
Status PrintCsv(const RowStream& rows);
Status PrintJsonLines(const RowStream& rows);
Status PrintParquet(const RowStream& rows);
Status PrintArrow(const RowStream& rows);

}  // namespace limno::cli

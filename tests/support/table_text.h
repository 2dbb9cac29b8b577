#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limno/table.h"

// Tables, rows and scans as short text, for tests that should read like a bug report.
namespace limno {

using Lines = std::vector<std::string>;

/// Cuts the words `keyword` and all after them off `text`, and returns what followed them.
std::optional<std::string> CutClause(std::string& text, std::string_view keyword);

/// Parses `id INT, day DATE, v STRING  primary key id, day  partition by day  sort by v  with bucket=2`.
/// The option `format` is the table format.
Result<TableDefinition> ParseDefinition(std::string text);

/// Starts a writer with rows such as `(1, oak) (2, 'a, b') -D(3, NULL)`. Every value goes in as text.
/// `(1..3, oak)` is three rows.
/// A list such as `id, v:` before the rows names their columns; without one they have all of the table's.
Result<std::unique_ptr<Writer>> StartWriting(const Table& table, std::string_view rows, WriteOptions options = {});
/// `StartWriting`, then `Finish`.
Result<CommitMessages> PrepareRows(const Table& table, std::string_view rows, const WriteOptions& options = {});
/// `PrepareRows`, then `Commit`.
Result<CommitResult> WriteRows(const Table& table, std::string_view rows, const WriteOptions& options = {});
/// The rows `(first, value)` to `(end - 1, value)`.
std::string KeyRange(int first, int end, std::string_view value);

/// The rows of a plan as `1, 'oak', [2, 3], {'k': 4}, (5, NULL)`. They are sorted as text unless the scan is ordered.
Result<Lines> ReadLines(const Table& table, const ScanPlan& plan);
/// The rows that have keys such as `(1) (2)`, whose columns may be named first. Sorted as text.
Result<Lines> LookupLines(const Table& table, std::string_view keys, const ScanOptions& options = {});
/// `ReadLines`, but reads each split by itself.
Result<Lines> ReadLinesBySplit(const Table& table, const ScanPlan& plan);
/// `Plan`, then `ReadLines`.
Result<Lines> ScanLines(const Table& table, const ScanOptions& options = {});

}  // namespace limno

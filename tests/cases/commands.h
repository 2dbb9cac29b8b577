#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "support/table_text.h"

// The commands of script.h that need no more than a table.
namespace limno::commands {

std::optional<int64_t> CutNumber(std::string& text, std::string_view keyword);
std::string CutFirstWord(std::string& text);

Status Alter(const Table& table, const std::string& arguments);
/// `write`, `overwrite` or `abandon`.
Result<Lines> Write(const Table& table, const std::string& name, std::string text,
                    std::deque<CommitMessages>& prepared);
Status Rescale(const Table& table, std::string text);
/// `delete` or `update`.
Result<Lines> ChangeRows(const Table& table, std::string text);
Result<Lines> Optimize(const Table& table, std::string text, bool verify);
Result<Lines> Info(const Table& table, Lines names);
/// `history`, `refs` or `schema`.
Result<Lines> Describe(const Table& table, const std::string& what);

}  // namespace limno::commands

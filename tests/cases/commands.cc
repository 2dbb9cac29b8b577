#include "cases/commands.h"

#include <algorithm>
#include <map>

#include <gtest/gtest.h>

#include "base/text.h"
#include "base/try.h"
#include "model/change_text.h"

namespace limno::commands {

std::optional<int64_t> CutNumber(std::string& text, std::string_view keyword) {
  return CutClause(text, keyword).transform([](const std::string& digits) -> int64_t { return std::stoll(digits); });
}

std::string CutFirstWord(std::string& text) {
  const std::string word = text.substr(0, text.find(' '));
  text = Trim(text.substr(word.size()));
  return word;
}

Status Alter(const Table& table, const std::string& arguments) {
  std::vector<TableChange> changes;
  for (std::string text : SplitList(arguments, ';')) {
    const auto syntax = std::ranges::find(ChangeSyntaxes(), CutFirstWord(text), &ChangeSyntax::verb);
    if (syntax == ChangeSyntaxes().end()) throw std::runtime_error("unknown change in " + arguments);
    changes.push_back(LIMNO_TRY(syntax->parse(text)));
  }
  return table.Alter(changes);
}

Result<Lines> Write(const Table& table, const std::string& name, std::string text,
                    std::deque<CommitMessages>& prepared) {
  // Rows may hold any word.
  const size_t end = text.rfind(')', (" " + text).rfind(" where ")) + 1;
  std::string clauses = text.substr(end);
  WriteOptions options{.overwrite = name == "overwrite"};
  if (const auto filter = CutClause(clauses, "where")) options.overwrite_where = LIMNO_TRY(ParseFilter(*filter));
  CommitOptions commit{.watermark_millis = CutNumber(clauses, "watermark")};
  if (auto stream = CutClause(clauses, "by")) {
    commit.user = CutFirstWord(*stream);
    commit.identifier = std::stoll(*stream);
  }
  options.merge_schema = CutClause(clauses, "merging").has_value();
  text = Trim(text.substr(0, end) + clauses);
  if (text.starts_with("to ")) {
    CutFirstWord(text);
    options.branch = CutFirstWord(text);
  }
  const CommitMessages messages = LIMNO_TRY(PrepareRows(table, text, options));
  if (name == "prepare") prepared.push_back(messages);
  if (name == "abandon" || name == "prepare") return Lines();
  return LIMNO_TRY(table.Commit(messages, commit)).repeated ? Lines{"repeated"} : Lines();
}

Status Rescale(const Table& table, std::string text) {
  Expression partitions;
  if (const auto filter = CutClause(text, "where")) partitions = LIMNO_TRY(ParseFilter(*filter));
  LIMNO_TRY(table.Rescale(std::stoi(text), partitions));
  return {};
}

Result<Lines> ChangeRows(const Table& table, std::string text) {
  const Expression filter = LIMNO_TRY(ParseFilter(CutClause(text, "where").value()));
  const ChangeResult result =
      LIMNO_TRY(text.empty() ? table.Delete(filter) : table.Update(filter, LIMNO_TRY(ParseAssignments(text))));
  EXPECT_EQ(result.snapshot_id.has_value(), result.rows > 0);
  return Lines{std::to_string(result.rows)};
}

Result<Lines> Optimize(const Table& table, std::string text, bool verify) {
  OptimizeOptions options{.verify = verify};
  if (CutClause(text, "hilbert")) options.curve = OptimizeOptions::Curve::kHilbert;
  options.cluster_by = SplitList(CutClause(text, "cluster by").value_or(""));
  options.dry_run = CutClause(text, "dry").has_value();
  options.rewrite_manifests = CutClause(text, "manifests").has_value();
  options.full = CutClause(text, "full").has_value();
  EXPECT_EQ(Trim(text), "") << "is not part of optimizing";
  Lines lines;
  for (const OptimizeTask& task : LIMNO_TRY(table.Optimize(options)).tasks) {
    if (options.dry_run) lines.emplace_back(Trim(task.place + " " + task.kind + " " + std::to_string(task.files)));
  }
  return lines;
}

Result<Lines> Info(const Table& table, Lines names) {
  const TableInfo info = LIMNO_TRY(table.Info());
  const SnapshotInfo snapshot = info.snapshot.value_or(SnapshotInfo());
  const std::map<std::string, int64_t> values = {
      {"snapshot", snapshot.id},         {"stored_rows", snapshot.stored_rows},
      {"partitions", info.partitions},   {"buckets", info.buckets},
      {"data_files", info.data_files},   {"delete_files", info.delete_files},
      {"sorted_runs", info.sorted_runs}, {"health", info.health}};
  for (std::string& name : names) name = std::to_string(values.at(name));
  return Lines{Join(names)};
}

Result<Lines> Describe(const Table& table, const std::string& what) {
  Lines lines;
  if (what == "history") {
    for (const SnapshotInfo& info : LIMNO_TRY(table.History()))
      lines.push_back(std::to_string(info.id) + " " + info.kind);
  } else if (what == "refs") {
    for (const Ref& ref : LIMNO_TRY(table.Refs())) {
      lines.push_back(ref.name + (ref.kind == Ref::Kind::kTag ? " tag " : " branch ") +
                      std::to_string(ref.snapshot_id.value_or(0)));
    }
  } else {
    Lines columns;
    for (const Field& field : LIMNO_TRY(table.Definition()).schema)
      columns.push_back(field.name + " " + ToString(field.type));
    lines.push_back(Join(columns));
  }
  return lines;
}

}  // namespace limno::commands

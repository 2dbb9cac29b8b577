#include "cases/session.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "base/text.h"
#include "base/try.h"
#include "model/change_text.h"
#include "support/iceberg_files.h"
#include "support/paimon_files.h"
#include "support/testing.h"

namespace limno {
namespace {

std::string IcebergKey(const std::string& key) {
  if (key == "file.format") return "write.format.default";
  return key == "metadata.stats-mode" ? "write.metadata.metrics.default" : key;
}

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
                      std::to_string(*ref.snapshot_id));
    }
  } else {
    Lines columns;
    for (const Field& field : LIMNO_TRY(table.Definition()).schema)
      columns.push_back(field.name + " " + ToString(field.type));
    lines.push_back(Join(columns));
  }
  return lines;
}

}  // namespace

Result<Lines> Session::Run(const Command& command) {
  if (command.name == "create") {
    LIMNO_TRY(Create(command.arguments));
  } else if (command.name == "clock") {
    clock_->now = std::stoll(command.arguments);
  } else if (command.name == "set") {
    LIMNO_TRY(SetUnchecked(command.arguments));
  } else {
    const Table table = LIMNO_TRY(Table::Open(location_, context_));
    Lines lines = LIMNO_TRY(RunOn(table, command.name, command.arguments));
    if (iceberg_) NoteSnapshots(table);
    ReplaceIds(lines);
    return lines;
  }
  return Lines();
}

void Session::ExpectTidy() const {
  if (!iceberg_ || !Table::Open(location_, context_).ok()) return;
  const IcebergFiles files(store_, location_);
  EXPECT_EQ(files.missing, std::set<std::string>());
  for (const std::string& stray : files.strays) EXPECT_FALSE(stray.starts_with(location_ + "/")) << stray;
}

bool Session::OrderCounts(const Command& command) const {
  if (command.name == "scan") return command.arguments.starts_with("ordered") && !iceberg_;
  return command.name == "history";
}

Status Session::Create(const std::string& arguments) {
  location_ = "/warehouse/table-" + std::to_string(++tables_);
  ids_.clear();
  Options variant = variant_;
  TableDefinition definition = LIMNO_TRY(ParseDefinition(arguments));
  if (const std::string format = variant.extract("format").mapped(); iceberg_) {
    variant["format-version"] = format.back();
    definition.format = "iceberg";
  }
  definition.options.merge(variant);
  if (iceberg_) {
    for (const auto& [key, value] : std::exchange(definition.options, {})) definition.options[IcebergKey(key)] = value;
  }
  LIMNO_TRY(Table::Create(location_, definition, context_));
  return {};
}

Status Session::SetUnchecked(const std::string& arguments) const {
  const SetOption option = LIMNO_TRY(ParseSetOption(arguments));
  if (iceberg_)
    return LIMNO_TRY(Table::Open(location_, context_)).Alter({SetOption{IcebergKey(option.key), option.value}});
  PaimonFiles(store_, location_).SetOption(option.key, *option.value);
  return {};
}

Result<Lines> Session::RunOn(const Table& table, const std::string& name, std::string arguments) const {
  if (name == "scan" || name == "count" || name == "files") return Read(table, name, arguments);
  if (name == "delete" || name == "update") return ChangeRows(table, arguments);
  if (name == "optimize") return Optimize(table, arguments, iceberg_);
  if (name == "info") return Info(table, SplitList(arguments));
  if (name == "history" || name == "refs" || name == "schema") return Describe(table, name);
  Lines lines;
  if (name == "expire") {
    const ExpireOptions options{.keep_last = CutNumber(arguments, "keep"), .older_than_millis = 0};
    clock_->now += 1;
    for (const int64_t id : LIMNO_TRY(table.Expire(options)).snapshot_ids) lines.push_back(std::to_string(id));
  } else {
    LIMNO_TRY(Change(table, name, arguments));
  }
  return lines;
}

Status Session::Change(const Table& table, const std::string& name, std::string arguments) const {
  const auto kind_of = [](const std::string& word) { return word == "tag" ? Ref::Kind::kTag : Ref::Kind::kBranch; };
  if (name == "alter") return Alter(table, arguments);
  if (name == "forward") return table.FastForward(arguments);
  if (name == "rollback") return table.Rollback(*IdOf(arguments));
  if (name == "drop") {
    const Ref::Kind kind = kind_of(CutFirstWord(arguments));
    return table.DropRef(arguments, kind);
  }
  if (name == "tag" || name == "branch") {
    const std::optional<int64_t> id = IdOf(CutClause(arguments, "snapshot"));
    return table.CreateRef({std::string(Trim(arguments)), kind_of(name), id});
  }
  WriteOptions options{.overwrite = name == "overwrite"};
  if (arguments.starts_with("to ")) {
    CutFirstWord(arguments);
    options.branch = CutFirstWord(arguments);
  }
  LIMNO_TRY(WriteRows(table, arguments, options));
  return {};
}

Result<Lines> Session::Read(const Table& table, const std::string& name, const std::string& arguments) const {
  const ScanPlan plan = LIMNO_TRY(table.Plan(LIMNO_TRY(ParseScan(arguments))));
  if (name == "files") {
    int64_t files = 0;
    for (const auto& split : plan.splits) files += split->file_count();
    return Lines{std::to_string(files)};
  }
  const Lines rows = LIMNO_TRY(ReadLines(table, plan));
  EXPECT_EQ(LIMNO_TRY(table.Count(plan.options)), std::ssize(rows));
  if (!plan.options.limit) {
    EXPECT_EQ(LIMNO_TRY(ReadLinesBySplit(table, plan)), rows);
  }
  return name == "count" ? Lines{std::to_string(rows.size())} : rows;
}

Result<ScanOptions> Session::ParseScan(std::string text) const {
  ScanOptions options;
  if (const auto filter = CutClause(text, "where")) options.filter = LIMNO_TRY(ParseFilter(*filter));
  options.limit = CutNumber(text, "limit");
  options.as_of_millis = CutNumber(text, "as of");
  options.branch = CutClause(text, "branch");
  options.tag = CutClause(text, "tag");
  options.snapshot = IdOf(CutClause(text, "snapshot"));
  options.since_snapshot = IdOf(CutClause(text, "since"));
  options.columns = SplitList(CutClause(text, "columns").value_or(""));
  options.metadata_table = CutClause(text, "metadata");
  options.changes = CutClause(text, "changes").has_value();
  options.ordered = CutClause(text, "ordered").has_value();
  EXPECT_EQ(Trim(text), "") << "is not part of a scan";
  return options;
}

void Session::NoteSnapshots(const Table& table) {
  const auto note = [&](int64_t id) {
    if (!std::ranges::contains(ids_, id)) ids_.push_back(id);
  };
  for (const SnapshotInfo& snapshot : Must(table.History())) note(snapshot.id);
  for (const Ref& ref : Must(table.Refs())) note(*ref.snapshot_id);
}

std::optional<int64_t> Session::IdOf(const std::optional<std::string>& number) const {
  if (!number) return std::nullopt;
  const int64_t n = std::stoll(*number);
  return n >= 1 && n <= std::ssize(ids_) ? ids_[n - 1] : n;
}

void Session::ReplaceIds(Lines& lines) const {
  for (size_t i = 0; i < ids_.size(); ++i) {
    const std::string id = std::to_string(ids_[i]);
    for (std::string& line : lines) {
      for (size_t at = line.find(id); at != std::string::npos; at = line.find(id)) {
        line.replace(at, id.size(), std::to_string(i + 1));
      }
    }
  }
}

}  // namespace limno

#include "cases/session.h"

#include <algorithm>
#include <climits>

#include <gtest/gtest.h>

#include "base/text.h"
#include "base/try.h"
#include "cases/commands.h"
#include "model/change_text.h"
#include "support/iceberg_files.h"
#include "support/paimon_files.h"
#include "support/testing.h"

namespace limno {
namespace {

using commands::CutFirstWord;
using commands::CutNumber;

std::string IcebergKey(const std::string& key) {
  if (key == "file.format") return "write.format.default";
  if (key == "source.split.target-size") return "read.split.target-size";
  return key == "metadata.stats-mode" ? "write.metadata.metrics.default" : key;
}

}  // namespace

Result<Lines> Session::Run(const Command& command) {
  if (command.name == "create") {
    LIMNO_TRY(Create(command.arguments));
  } else if (command.name == "clock") {
    clock_->now = std::stoll(command.arguments);
  } else if (command.name == "set") {
    LIMNO_TRY(SetUnchecked(command.arguments));
  } else if (command.name == "use") {
    branch_ = command.arguments;
  } else {
    const Table table = LIMNO_TRY(Table::Open(location_, context_, {.branch = branch_}));
    may_have_orphans_ |=
        command.name == "abandon" ||
        (!iceberg_ && (command.name == "rollback" || command.name == "forward" || command.name == "drop"));
    Lines lines = LIMNO_TRY(RunOn(table, command.name, command.arguments));
    if (iceberg_) NoteSnapshots(table);
    ReplaceIds(lines);
    return lines;
  }
  return Lines();
}

void Session::ExpectTidy() const {
  if (!Table::Open(location_, context_).ok()) return;
  const PaimonFiles paimon(store_, location_);
  EXPECT_EQ(iceberg_ ? IcebergFiles(store_, location_).missing : paimon.Missing(), std::set<std::string>());
  if (may_have_orphans_) return;
  for (const std::string& stray : iceberg_ ? IcebergFiles(store_, location_).strays : paimon.Strays()) {
    EXPECT_FALSE(stray.starts_with(location_ + "/")) << "nothing refers to " << stray;
  }
}

bool Session::OrderCounts(const Command& command) const {
  if (command.name == "scan") return command.arguments.starts_with("ordered") && !iceberg_;
  return command.name == "history";
}

Status Session::Create(const std::string& arguments) {
  location_ = "/warehouse/table-" + std::to_string(++tables_);
  ids_.clear();
  branch_.clear();
  may_have_orphans_ = false;
  Options variant = variant_;
  TableDefinition definition = LIMNO_TRY(ParseDefinition(arguments));
  if (const std::string format = variant.extract("format").mapped(); iceberg_) {
    variant["format-version"] = format.back();
    definition.format = "iceberg";
  }
  definition.options.merge(variant);
  if (iceberg_) {
    for (const auto& [key, value] : std::exchange(definition.options, {})) {
      if (key != "bucket" && !key.starts_with("dynamic-bucket.")) definition.options[IcebergKey(key)] = value;
    }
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

Result<Lines> Session::RunOn(const Table& table, const std::string& name, std::string arguments) {
  if (name == "scan" || name == "count" || name == "files" || name == "lookup") return Read(table, name, arguments);
  if (name == "write" || name == "overwrite" || name == "abandon" || name == "prepare")
    return commands::Write(table, name, arguments, prepared_);
  if (name == "commit") {
    const CommitMessages oldest = prepared_.at(0);
    prepared_.pop_front();
    LIMNO_TRY(table.Commit(oldest));
    return Lines();
  }
  if (name == "delete" || name == "update") return commands::ChangeRows(table, arguments);
  if (name == "optimize") return commands::Optimize(table, arguments, iceberg_);
  if (name == "info") return commands::Info(table, SplitList(arguments));
  if (name == "history" || name == "refs" || name == "schema") return commands::Describe(table, name);
  if (name == "expire" || name == "clean") return Remove(table, name, arguments);
  if (name == "follow" || name == "poll" || name == "acknowledge") return Follow(table, name, arguments);
  LIMNO_TRY(Change(table, name, std::move(arguments)));
  return Lines();
}

Result<Lines> Session::Remove(const Table& table, const std::string& name, std::string arguments) const {
  const std::optional<int64_t> older = CutNumber(arguments, "older");
  const std::optional<int64_t> keep = CutNumber(arguments, "keep");
  const bool dry_run = CutClause(arguments, "dry").has_value();
  EXPECT_EQ(Trim(arguments), "") << "is not part of " << name;
  if (name == "clean") {
    const CleanOptions options{.older_than_millis = older.value_or(CleanOptions().older_than_millis),
                               .dry_run = dry_run};
    return Lines{std::to_string(LIMNO_TRY(table.Clean(options)).files.size())};
  }
  ExpireOptions options{.keep_last = keep, .older_than_millis = older, .dry_run = dry_run};
  if (keep && !older) {
    options.older_than_millis = 0;
    clock_->now += 1;
  }
  const CleanResult result = LIMNO_TRY(table.Expire(options));
  Lines lines = result.partitions;
  for (const int64_t id : result.snapshot_ids) lines.push_back(std::to_string(id));
  return lines;
}

Result<Lines> Session::Follow(const Table& table, const std::string& name, const std::string& arguments) {
  Lines lines;
  if (name == "follow") {
    std::string text = arguments;
    FollowOptions options;
    if (const auto filter = CutClause(text, "where")) options.filter = LIMNO_TRY(ParseFilter(*filter));
    options.branch = CutClause(text, "branch");
    options.columns = SplitList(CutClause(text, "columns").value_or(""));
    options.consumer = CutClause(text, "consumer").value_or("");
    options.checkpoint = IdOf(CutClause(text, "from"));
    options.existing_rows = !CutClause(text, "latest");
    EXPECT_EQ(Trim(text), "") << "is not part of following";
    follower_ = LIMNO_TRY(table.Follow(options));
  } else if (name == "acknowledge") {
    LIMNO_TRY(follower_->Acknowledge(follower_->checkpoint().value()));
    lines.push_back(std::to_string(follower_->checkpoint().value()));
  } else {
    for (int left = arguments.empty() ? INT_MAX : std::stoi(arguments); left > 0; --left) {
      const std::optional<ScanPlan> plan = LIMNO_TRY(follower_->Next());
      if (!plan) break;
      lines.append_range(LIMNO_TRY(ReadLines(table, *plan)));
    }
  }
  return lines;
}

Status Session::Change(const Table& table, const std::string& name, std::string arguments) const {
  const auto kind_of = [](const std::string& word) { return word == "tag" ? Ref::Kind::kTag : Ref::Kind::kBranch; };
  if (name == "alter") return commands::Alter(table, arguments);
  if (name == "rescale") return commands::Rescale(table, arguments);
  if (name == "forward") return table.FastForward(arguments);
  if (name == "rollback") return table.Rollback(*IdOf(arguments));
  if (name == "drop") {
    const Ref::Kind kind = kind_of(CutFirstWord(arguments));
    return table.DropRef(arguments, kind);
  }
  if (name == "truncate") {
    LIMNO_TRY(table.Truncate());
    return {};
  }
  const std::optional<int64_t> max_age = CutNumber(arguments, "for");
  const std::optional<int64_t> id = IdOf(CutClause(arguments, "snapshot"));
  return table.CreateRef({std::string(Trim(arguments)), kind_of(name), id, max_age});
}

Result<Lines> Session::Read(const Table& table, const std::string& name, const std::string& arguments) const {
  if (name == "lookup") {
    const size_t end = arguments.rfind(')', arguments.find(" where ")) + 1;
    return LookupLines(table, arguments.substr(0, end), LIMNO_TRY(ParseScan(arguments.substr(end))));
  }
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
  // Keeps `since tag` apart from `tag`, and the name of a metadata table from the clauses after it.
  if (const size_t at = text.find("metadata "); at != std::string::npos) {
    std::string rest = text.substr(at);
    CutFirstWord(rest);
    options.metadata_table = CutFirstWord(rest);
    text = text.substr(0, at) + rest;
  }
  if (const size_t at = text.find("since tag "); at != std::string::npos) text[at + 5] = '-';
  options.tag = CutClause(text, "tag");
  options.snapshot = IdOf(CutClause(text, "snapshot"));
  options.since_tag = CutClause(text, "since-tag");
  options.since_millis = CutNumber(text, "since time");
  options.since_snapshot = IdOf(CutClause(text, "since"));
  options.columns = SplitList(CutClause(text, "columns").value_or(""));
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

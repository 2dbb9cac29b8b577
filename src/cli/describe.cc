// The commands that read only metadata.
#include "cli/describe.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/try.h"
#include "cli/grid.h"
#include "cli/terminal.h"
#include "iceberg/metadata/properties.h"
#include "limno/catalog.h"
#include "model/value_text.h"
#include "paimon/option_list.h"

namespace limno::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string Instant(int64_t millis) { return FormatValue(millis, {.id = TypeId::kTimestampTz, .precision = 3}); }

Status PrintJson(const Json& json, const Context& context) {
  return Print(json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n', context);
}

Json InfoJson(const std::string& location, const TableDefinition& table, const TableInfo& info) {
  Json columns = Json::array();
  for (const Field& field : table.schema) columns.push_back({{"name", field.name}, {"type", ToString(field.type)}});
  return {{"location", location},
          {"format", table.format},
          {"snapshot_id", info.snapshot ? Json(info.snapshot->id) : Json()},
          {"committed_at", info.snapshot ? Json(Instant(info.snapshot->time_millis)) : Json()},
          {"stored_rows", info.snapshot ? info.snapshot->stored_rows : 0},
          {"partitions", info.partitions},
          {"buckets", info.buckets},
          {"data_files", info.data_files},
          {"delete_files", info.delete_files},
          {"bytes", info.bytes},
          {"sorted_runs", info.sorted_runs},
          {"health", info.health},
          {"health_reasons", info.health_reasons},
          {"columns", columns},
          {"primary_key", table.primary_key},
          {"partition_by", table.partition_by},
          {"sort_by", table.sort_by},
          {"options", table.options}};
}

std::string InfoText(const std::string& location, const TableDefinition& table, const TableInfo& info) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    text += std::format("{:13}{}\n", label, Printable(value));
  };
  const bool keyed = !table.primary_key.empty();
  add("Location", location);
  add("Format", table.format + (keyed ? ", primary-key table" : ", append table"));
  add("Snapshot",
      info.snapshot ? std::format("{} at {}", info.snapshot->id, Instant(info.snapshot->time_millis)) : "none yet");
  if (info.snapshot) add("Stored rows", Grouped(info.snapshot->stored_rows));
  add("Files", Counted(info.data_files, "data file") +
                   (info.delete_files > 0 ? " and " + Counted(info.delete_files, "delete file") : "") + ", " +
                   ReadableBytes(info.bytes));
  if (!table.partition_by.empty()) add("Partitions", Grouped(info.partitions) + ", by " + Join(table.partition_by));
  if (!table.sort_by.empty()) add("Sorted by", Join(table.sort_by));
  if (keyed && table.format == "paimon")
    add("Buckets", std::format("{}, of up to {}", Grouped(info.buckets), Counted(info.sorted_runs, "sorted run")));
  add("Health", std::format("{}%{}", info.health, info.health < 100 ? " (`limno optimize --full` restores it)" : ""));
  for (const std::string& reason : info.health_reasons) add("", reason);
  std::string_view label = "Options";
  for (const auto& [key, value] : table.options) add(std::exchange(label, ""), std::format("{}={}", key, value));
  return text + '\n' + DescribeColumns(table);
}

// In the largest unit that divides it.
std::string Age(int64_t millis) {
  constexpr std::array<std::pair<int64_t, std::string_view>, 4> kUnits{
      {{86'400'000, "d"}, {3'600'000, "h"}, {60'000, "min"}, {1000, "s"}}};
  for (const auto& [length, unit] : kUnits) {
    if (millis % length == 0) return std::format("{}{}", millis / length, unit);
  }
  return std::format("{}ms", millis);
}

Result<std::vector<paimon::ListedOption>> OptionsOf(const std::string& format) {
  if (format == "paimon") return paimon::ListOptions();
  if (format != "iceberg")
    return Unsupported("the table format \"{}\" is not supported; use paimon or iceberg", format);
  std::vector<paimon::ListedOption> options;
  for (const auto& spec : iceberg::OptionSpecs())
    options.push_back({.key = std::string(spec.key),
                       .default_value = std::string(spec.default_value),
                       .help = std::string(spec.help)});
  return options;
}

}  // namespace

std::string DescribeColumns(const TableDefinition& table) {
  const bool has_notes = !table.primary_key.empty() || !table.partition_by.empty() ||
                         std::ranges::any_of(table.schema, [](const Field& field) { return !field.comment.empty(); });
  std::vector<Grid::Heading> headings{{"column"}, {"type"}};
  if (has_notes) headings.push_back({"notes"});
  Grid grid(std::move(headings));
  for (const Field& field : table.schema) {
    std::vector<std::string> notes;
    if (std::ranges::contains(table.primary_key, field.name)) notes.emplace_back("primary key");
    if (std::ranges::contains(table.partition_by, field.name)) notes.emplace_back("partition");
    if (!field.comment.empty()) notes.push_back(field.comment);
    std::vector<std::string> cells{field.name, ToString(field.type)};
    if (has_notes) cells.push_back(Join(notes));
    grid.Add(std::move(cells));
  }
  return grid.Take();
}

Status Info(const Call& call) {
  const Table table = LIMNO_TRY(call.OpenTable());
  const TableDefinition definition = LIMNO_TRY(table.Definition());
  const TableInfo info = LIMNO_TRY(table.Info());
  return call.json ? PrintJson(InfoJson(table.location(), definition, info), call.context)
                   : Print(InfoText(table.location(), definition, info), call.context);
}

Status History(const Call& call) {
  Json json = Json::array();
  Grid grid({{"snapshot", true}, {"committed at"}, {"kind"}, {"stored rows", true}});
  for (const SnapshotInfo& snapshot : LIMNO_TRY(LIMNO_TRY(call.OpenTable()).History())) {
    const std::string time = Instant(snapshot.time_millis);
    json.push_back({{"snapshot_id", snapshot.id},
                    {"committed_at", time},
                    {"kind", snapshot.kind},
                    {"stored_rows", snapshot.stored_rows}});
    grid.Add({std::to_string(snapshot.id), time, snapshot.kind, Grouped(snapshot.stored_rows)});
  }
  return call.json ? PrintJson(json, call.context) : Print(grid.Take(), call.context);
}

Status PrintRefs(const Call& call, std::string_view noun, const std::vector<Ref>& refs) {
  Json json = Json::array();
  Grid grid({{std::string(noun)}, {"snapshot", true}, {"max age"}});
  for (const Ref& ref : refs) {
    json.push_back({{"name", ref.name},
                    {"snapshot_id", ref.snapshot_id ? Json(*ref.snapshot_id) : Json()},
                    {"max_age_millis", ref.max_age_millis ? Json(*ref.max_age_millis) : Json()}});
    grid.Add({ref.name, ref.snapshot_id ? std::to_string(*ref.snapshot_id) : "",
              ref.max_age_millis ? Age(*ref.max_age_millis) : ""});
  }
  return call.json ? PrintJson(json, call.context) : Print(grid.Take(), call.context);
}

Status Tables(const Call& call) {
  std::string text;
  for (const std::string& name : LIMNO_TRY(LIMNO_TRY(Catalog::Open(*call.catalog, call.context)).ListTables())) {
    text += Printable(name) + '\n';
  }
  if (text.empty()) Tell("note", std::format("there are no tables in {}", *call.catalog));
  return Print(text, call.context);
}

Status Options(const Call& call) {
  static constexpr std::array kTreatments{"honoured", "harmless", "refused"};
  Json json = Json::array();
  Grid grid({{"option"}, {"default"}, {"meaning"}});
  for (const auto& [key, treatment, default_value, help] :
       LIMNO_TRY(OptionsOf(Lower(call.format.value_or("paimon"))))) {
    json.push_back({{"key", key},
                    {"treatment", kTreatments[std::to_underlying(treatment)]},
                    {"default", default_value},
                    {"help", help}});
    if (treatment == paimon::ListedOption::Treatment::kHonoured) grid.Add({key, default_value, help});
  }
  return call.json ? PrintJson(json, call.context) : Print(grid.Take(), call.context);
}

}  // namespace limno::cli

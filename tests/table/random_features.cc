#include "table/random_features.h"

#include <algorithm>

#include "base/text.h"

namespace limno {
namespace {

bool IsInteger(const RandomTable& table, int column) {
  const TypeId id = table.pools[column]->type().id;
  return id == TypeId::kInt || id == TypeId::kBigInt;
}

void ChooseBuckets(RandomTable& table, const Scale& scale, Dice& dice) {
  auto& options = table.definition.options;
  if (!table.Has("bucket", "-1")) {
    const int column = table.keyed() ? table.spread : table.position;
    if (IsInteger(table, column) && dice.OneIn(2)) {
      options["bucket-key"] = table.Name(column);
      options["bucket-function.type"] = dice.Pick({"mod", "hive"});
    } else if (table.keyed() && !scale.one_bucket && dice.OneIn(5)) {
      options.erase("bucket-key");
      options["bucket"] = "-2";
    }
  } else if (table.keyed() && !table.partition.empty() && table.sequence.empty() && dice.OneIn(2)) {
    table.crosses_partitions = true;
    options.erase("ignore-delete");
    for (const int column : table.partition) std::erase(table.definition.primary_key, table.Name(column));
  }
}

void ChooseMergeEngine(RandomTable& table, Dice& dice) {
  auto& options = table.definition.options;
  const std::string engine = options["merge-engine"] = dice.Pick({"partial-update", "aggregation", "first-row"});
  const auto aggregate = [&](int column, const std::string& function) {
    options["fields." + table.Name(column) + ".aggregate-function"] = table.functions[column] = function;
  };
  if (engine == "aggregation") {
    aggregate(table.position, dice.Pick({"min", "max"}));
    for (const int column : {table.few, table.many, table.nested}) {
      aggregate(column, dice.Pick({"last_value", "last_non_null_value", "first_value", "first_non_null_value"}));
    }
  } else if (engine == "partial-update" && dice.OneIn(2)) {
    table.group = {table.many, table.nested};
    options["fields." + table.Name(table.position) + ".sequence-group"] =
        table.Name(table.many) + "," + table.Name(table.nested);
  }
}

void ChooseIndexes(RandomTable& table, Dice& dice) {
  auto& options = table.definition.options;
  const std::string index = dice.Pick({"bloom-filter", "bitmap", "bsi", "range-bitmap"});
  std::vector<std::string> names = {table.Name(table.position), table.Name(table.step)};
  for (const int column : {table.few, table.many}) {
    const bool is_text = table.pools[column]->type().id == TypeId::kVarChar;
    if (IsInteger(table, column) || (is_text && index != "bsi")) names.push_back(table.Name(column));
  }
  options["file-index." + index + ".columns"] = Join(names, ",");
  for (const std::string& name : names) {
    if (index == "bloom-filter") options["file-index.bloom-filter." + name + ".items"] = "1000";
  }
}

}  // namespace

void ChoosePaimonFeatures(RandomTable& table, const Scale& scale, Dice& dice) {
  auto& options = table.definition.options;
  ChooseBuckets(table, scale, dice);
  if (table.keyed() && table.sequence.empty() && dice.OneIn(2)) ChooseMergeEngine(table, dice);
  const bool first_row = table.Has("merge-engine", "first-row");
  const bool vectors = !first_row && dice.OneIn(3);
  if (vectors) {
    options["deletion-vectors.enabled"] = "true";
    options["deletion-vectors.bitmap64"] = dice.Pick({"false", "true"});
  }
  if (table.keyed() && dice.OneIn(2)) {
    const std::string producer = dice.Pick({"input", "lookup", "full-compaction"});
    options["changelog-producer"] = first_row || (vectors && producer != "input") ? "lookup" : producer;
  }
  if (table.HidesLevelZero() || table.Has("changelog-producer", "lookup")) options.erase("write-only");
  if (dice.OneIn(3)) ChooseIndexes(table, dice);
}

}  // namespace limno

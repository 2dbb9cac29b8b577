#include "table/random_table.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace limno {
namespace {

constexpr int kSequenceValues = 24;

// Adds columns to a table in a random order.
class ColumnMaker {
 public:
  ColumnMaker(RandomTable& table, Dice& dice, int count) : table_(table), dice_(dice), free_(count) {
    std::iota(free_.begin(), free_.end(), 0);
    free_ = dice.Shuffled(free_);
    table.pools.resize(count);
    table.definition.schema.resize(count);
  }

  int Add(const std::string& role, std::vector<std::string> kinds, int values) {
    if (table_.Has("file.format", "avro")) std::erase(kinds, "nanos");
    const int column = free_.back();
    free_.pop_back();
    table_.pools[column] = &ValuePool::Of(dice_.Pick(kinds), values);
    table_.definition.schema[column] = {.name = role + std::to_string(column), .type = table_.pools[column]->type()};
    return column;
  }

  int AddOrdered(const std::string& role, int values) { return Add(role, ValuePool::OrderedKinds(values), values); }

 private:
  RandomTable& table_;
  Dice& dice_;
  std::vector<int> free_;
};

void ChooseColumns(RandomTable& table, const Scale& scale, Dice& dice) {
  const int partitions = scale.one_bucket ? 0 : dice.Pick({0, 0, 1, 1, 2});
  const int keys = dice.Pick({0, 1, 1, 2, 3});
  const int sequences = keys == 0 ? 0 : dice.Pick({0, 0, 0, 1, 2});
  ColumnMaker columns(table, dice, partitions + keys + sequences + 5);
  for (int i = 0; i < partitions; ++i) {
    table.partition.push_back(columns.Add("part", {"int", "string", "date", "boolean", "decimal", "millis"}, 2));
  }
  if (keys > 0) {
    // Each other key or partition column doubles the number of keys.
    table.spread = columns.AddOrdered("key", std::max(scale.keys >> (partitions + keys - 1), 4));
    table.key.push_back(table.spread);
  }
  for (int i = 1; i < keys; ++i) table.key.push_back(columns.AddOrdered("key", 2));
  table.key = dice.Shuffled(table.key);
  for (int i = 0; i < sequences; ++i) table.sequence.push_back(columns.AddOrdered("sequence", kSequenceValues));
  table.step = columns.Add("step", {"smallint"}, scale.steps);
  table.position = columns.Add("position", {"int"}, scale.most_rows_per_write);
  columns.Add("few", ValuePool::OrderedKinds(2), 8);
  columns.AddOrdered("many", scale.keys / 4 + 8);
  columns.Add("nested", ValuePool::NestedKinds(), 0);
}

std::vector<std::string> Names(const RandomTable& table, const std::vector<int>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const int column : columns) names.push_back(table.Name(column));
  return names;
}

void ChooseLayout(RandomTable& table, const Scale& scale, Dice& dice) {
  auto& options = table.definition.options;
  table.definition.partition_by = Names(table, table.partition);
  options["bucket"] = scale.one_bucket ? "1" : dice.Pick({"-1", "-1", "1", "3"});
  const bool fixed = options["bucket"] != "-1";
  if (!table.keyed()) {
    if (fixed) options["bucket-key"] = table.Name(table.position);
    return;
  }
  std::vector<int> key = table.key;
  for (const int column : table.partition) key.insert(key.begin() + dice.Below(key.size() + 1), column);
  table.definition.primary_key = Names(table, key);
  if (!fixed) options["dynamic-bucket.target-row-num"] = std::to_string(scale.keys / dice.Pick({1, 4, 8}));
  if (fixed && dice.OneIn(3)) options["bucket-key"] = table.Name(dice.Pick(table.key));
  if (dice.OneIn(12)) options["ignore-delete"] = "true";
  if (table.sequence.empty()) return;
  options["sequence.field"] = Join(Names(table, table.sequence), ",");
  table.descending = dice.OneIn(2);
  if (table.descending) options["sequence.field.sort-order"] = "descending";
}

// Settings that must not change which rows a table has.
void ChooseTuning(RandomTable& table, const Scale& scale, Dice& dice) {
  const auto sometimes = [&](const std::string& key, const std::string& value) {
    if (dice.OneIn(2)) table.definition.options[key] = value;
  };
  for (const char* key : {"target-file-size", "write-buffer-size", "source.split.target-size"}) {
    sometimes(key, std::to_string(scale.small_bytes * dice.Pick({1, 4})));
  }
  sometimes("write-only", "true");
  sometimes("num-sorted-run.compaction-trigger", dice.Pick({"2", "3"}));
  sometimes("compaction.min.file-num", "2");
  sometimes("manifest.merge-min-count", dice.Pick({"2", "5"}));
  sometimes("manifest.target-file-size", "2 kb");
  sometimes("metadata.stats-mode", dice.Pick({"none", "counts", "truncate(2)", "full"}));
  sometimes("file.compression", dice.Pick({"snappy", "none"}));
  table.resources.threads = dice.Between(1, 4);
  table.resources.memory_limit = scale.small_bytes * dice.Pick({0, 4, 32});
}

}  // namespace

RandomTable::RandomTable(const Scale& scale, Dice& dice) {
  definition.options["file.format"] = dice.Pick({"parquet", "parquet", "orc", "avro"});
  if (dice.OneIn(5)) definition.options["dynamic-partition-overwrite"] = "false";
  ChooseColumns(*this, scale, dice);
  ChooseLayout(*this, scale, dice);
  ChooseTuning(*this, scale, dice);
}

bool RandomTable::Has(const std::string& option, const std::string& value) const {
  return definition.options.contains(option) && definition.options.at(option) == value;
}

std::string RandomTable::Describe() const {
  std::string text;
  for (const Field& field : definition.schema) text += field.name + " " + ToString(field.type) + ", ";
  text +=
      "primary key (" + Join(definition.primary_key) + ") partition by (" + Join(definition.partition_by) + ") with";
  for (const auto& [option, value] : definition.options) text.append(" ").append(option).append("=").append(value);
  return text + "; threads " + std::to_string(resources.threads) + ", memory " + std::to_string(resources.memory_limit);
}

}  // namespace limno

#include "table/random_table.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "table/random_features.h"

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
    if (table_.definition.format == "iceberg") {
      for (const char* lacking : {"tinyint", "smallint", "time", "millis"}) std::erase(kinds, lacking);
      if (!table_.Has("format-version", "3")) std::erase(kinds, "nanos");
      if (role == "key")
        std::erase_if(kinds, [](const std::string& kind) { return kind == "float" || kind == "double"; });
    }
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
  const int keys = table.Has("format-version", "1") ? 0 : dice.Pick({0, 1, 1, 2, 3});
  const int sequences = keys == 0 || scale.iceberg ? 0 : dice.Pick({0, 0, 0, 1, 2});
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
  table.step = columns.Add("step", {scale.iceberg ? "int" : "smallint"}, scale.steps);
  table.position = columns.Add("position", {"int"}, scale.most_rows_per_write);
  table.few = columns.Add("few", ValuePool::OrderedKinds(2), 8);
  table.many = columns.AddOrdered("many", scale.keys / 4 + 8);
  table.nested = columns.Add("nested", ValuePool::NestedKinds(), 0);
}

std::vector<std::string> Names(const RandomTable& table, const std::vector<int>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const int column : columns) names.push_back(table.Name(column));
  return names;
}

void ChoosePrimaryKey(RandomTable& table, Dice& dice) {
  std::vector<int> key = table.key;
  for (const int column : table.partition) key.insert(key.begin() + dice.Below(key.size() + 1), column);
  table.definition.primary_key = Names(table, key);
}

void ChooseLayout(RandomTable& table, const Scale& scale, Dice& dice) {
  auto& options = table.definition.options;
  options["bucket"] = scale.one_bucket ? "1" : dice.Pick({"-1", "-1", "1", "3"});
  const bool fixed = options["bucket"] != "-1";
  if (!table.keyed()) {
    if (fixed) options["bucket-key"] = table.Name(table.position);
    return;
  }
  ChoosePrimaryKey(table, dice);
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
}

void ChooseIcebergTuning(RandomTable& table, const Scale& scale, Dice& dice) {
  auto& options = table.definition.options;
  const auto sometimes = [&](const std::string& key, const std::string& value) {
    if (dice.OneIn(2)) options[key] = value;
  };
  for (const char* key :
       {"write.target-file-size-bytes", "write.delete.target-file-size-bytes", "read.split.target-size"}) {
    sometimes(key, std::to_string(scale.small_bytes * dice.Pick({1, 4})));
  }
  options["self-optimizing.target-size"] = std::to_string(scale.small_bytes * dice.Pick({1, 1, 4, 32}));
  options["self-optimizing.minor.trigger.file-count"] = dice.Pick({"2", "2", "4"});
  sometimes("self-optimizing.major.trigger.duplicate-ratio", "0.9");
  sometimes("commit.manifest.min-count-to-merge", dice.Pick({"2", "5"}));
  sometimes("commit.manifest.target-size-bytes", "8192");
  sometimes("write.metadata.metrics.default", dice.Pick({"none", "counts", "truncate(2)", "full"}));
  for (const char* key : {"write.delete.mode", "write.update.mode"}) {
    if (!table.Has("format-version", "1") && !dice.OneIn(3)) options[key] = "merge-on-read";
  }
  if (dice.OneIn(3)) table.definition.sort_by = {table.Name(table.few) + " DESC", table.Name(table.position)};
  options["write.format.default"] = options.extract("file.format").mapped();
}

}  // namespace

RandomTable::RandomTable(const Scale& scale, Dice& dice) {
  definition.options["file.format"] = dice.Pick({"parquet", "parquet", "orc", "avro"});
  if (scale.iceberg) {
    definition.format = "iceberg";
    definition.options["format-version"] = dice.Pick({"1", "2", "2", "2", "3", "3", "3"});
    ChooseColumns(*this, scale, dice);
    if (keyed()) ChoosePrimaryKey(*this, dice);
    ChooseIcebergTuning(*this, scale, dice);
  } else {
    if (dice.OneIn(5)) definition.options["dynamic-partition-overwrite"] = "false";
    ChooseColumns(*this, scale, dice);
    ChooseLayout(*this, scale, dice);
    ChooseTuning(*this, scale, dice);
    ChoosePaimonFeatures(*this, scale, dice);
  }
  definition.partition_by = Names(*this, partition);
  resources.threads = dice.Between(1, 4);
  resources.memory_limit = scale.small_bytes * dice.Pick({0, 4, 32});
}

bool RandomTable::Has(const std::string& option, const std::string& value) const {
  return definition.options.contains(option) && definition.options.at(option) == value;
}

std::string RandomTable::Describe() const {
  std::string text;
  for (const Field& field : definition.schema) text += field.name + " " + ToString(field.type) + ", ";
  text += "primary key (" + Join(definition.primary_key) + ") partition by (" + Join(definition.partition_by) +
          ") sort by (" + Join(definition.sort_by) + ") with";
  for (const auto& [option, value] : definition.options) text.append(" ").append(option).append("=").append(value);
  return text + "; threads " + std::to_string(resources.threads) + ", memory " + std::to_string(resources.memory_limit);
}

}  // namespace limno

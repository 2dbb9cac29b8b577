// Other engines delete by any columns, not only by the key.

#include <gtest/gtest.h>

#include "iceberg/write/content_writer.h"
#include "iceberg/write/snapshot_builder.h"
#include "model/value_text.h"
#include "support/table_text.h"
#include "support/testing.h"

namespace limno::iceberg {
namespace {

void DeleteEqual(const Table& table, size_t column, const std::optional<std::string>& value) {
  const Store store = Must(Store::Open({table.location(), false, Context({.threads = 1})}));
  const Field& field = store.metadata().schema().fields[column];
  NewFiles new_files(store.context());
  const auto writer = Must(ContentWriter::Open(store, {{}, Content::kEqualityDeletes, {field}}, new_files));
  Must(writer->Write(BatchSource({1, {Must(RepeatText(value, field.type, 1, store.context()))}})));
  Must(writer->Finish());
  const auto entry = std::make_shared<ManifestEntry>(writer->Describe({}).at(0));
  entry->file.equality_ids = {field.id};
  Must(CommitSnapshots(
      store, kMainBranch, [&](SnapshotBuilder& builder) { return builder.Add({.added = {entry}}); }, new_files));
}

TEST(EqualityDeletes, NullMatchesOnlyNullAndOnlyInOlderRows) {
  const TempDirectory directory;
  const Table table = Must(Table::Create(
      directory.path(), Must(ParseDefinition("id INT, tag STRING, v INT primary key id with format=iceberg"))));
  const auto values = [&] { return Must(ScanLines(table, {.columns = {"v"}})); };
  Must(WriteRows(table, "(1..3, NULL, 1) (4..5, '', 2) (6..7, x, 3) (8..99, y, 4)"));
  Must(WriteRows(table, "id: -D(8..99)"));
  DeleteEqual(table, 1, "x");
  Must(WriteRows(table, "(8, x, 5)"));
  Must(table.Alter({RenameColumn{"id", "serial"}}));
  EXPECT_EQ(values(), (Lines{"1", "1", "1", "2", "2", "5"}));

  DeleteEqual(table, 1, std::nullopt);
  Must(WriteRows(table, "(9, NULL, 6)"));
  const Lines left = {"2", "2", "5", "6"};
  EXPECT_EQ(values(), left);
  Must(table.Alter({DropColumn{"tag"}}));
  EXPECT_EQ(values(), left);
  Must(table.Optimize({.full = true, .verify = true}));
  EXPECT_EQ(values(), left);
}

TEST(EqualityDeletes, ADroppedColumnIsNotSoughtInLaterFiles) {
  const TempDirectory directory;
  const Table table = Must(Table::Create(
      directory.path(), Must(ParseDefinition("id INT, tag STRING NOT NULL primary key id with format=iceberg"))));
  Must(WriteRows(table, "(1, x) (2, y)"));
  DeleteEqual(table, 1, "x");
  Must(table.Alter({DropColumn{"tag"}}));
  Must(WriteRows(table, "(3) (4)"));
  Must(WriteRows(table, "-D(3)"));
  EXPECT_EQ(Must(ScanLines(table)), (Lines{"2", "4"}));
}

}  // namespace
}  // namespace limno::iceberg

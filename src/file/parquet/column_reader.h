#pragma once

#include <memory>
#include <vector>

#include <parquet/type_fwd.h>

#include "file/parquet/leaf_reader.h"

namespace parquet {
class RowGroupMetaData;
namespace schema {
class Node;
}
}  // namespace parquet

namespace limno {

/// Reads one top-level column of one row group, and puts nested values together from their leaves.
class ColumnReader {
 public:
  /// `stored` is null if the file lacks the column. Throws if its shape is not that of `type`.
  ColumnReader(InputFile& file, const parquet::RowGroupMetaData& row_group, const parquet::schema::Node* stored,
               const DataType& type, const Context& context);

  /// Rows count from the row group's start.
  Result<Column> Read(const RowSelection& rows);

 private:
  // A slot holds a value of a node if it lies within `present` and repeats no deeper than the node does.
  struct Levels {
    int16_t present = 0;
    int16_t defined = 0;
    int16_t repeated = 0;
  };
  struct Node {
    const DataType* type;
    Levels levels;
    /// The leaf whose levels describe this node, or -1 if the file lacks the node.
    int leaf = -1;
    std::vector<Node> children;
  };

  Node Match(const parquet::schema::Node* stored, const DataType& type, Levels parent);
  int AddLeaf(const parquet::schema::Node& stored, const DataType* type);
  Result<Column> Assemble(const Node& node, const std::vector<LeafSlots>& leaves, int64_t length) const;

  InputFile& file_;
  const parquet::RowGroupMetaData& row_group_;
  Context context_;
  std::vector<std::unique_ptr<LeafReader>> leaves_;
  Node root_;
};

}  // namespace limno

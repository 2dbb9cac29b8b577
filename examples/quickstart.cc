// Creates a table, upserts into it and queries it: quickstart DIRECTORY
//
// A real host gets its Arrow arrays from its own engine or from an Arrow library. This one builds them by hand, to
// show that Limno needs nothing but its own headers.
#include <cstdlib>
#include <iostream>
#include <vector>

#include <limno/table.h>

namespace {

template <typename T>
T Must(limno::Result<T>&& result) {
  if (!result.ok()) {
    std::cerr << "error: " << result.error().message << '\n';
    std::exit(1);
  }
  return *std::move(result);
}

// The two columns, as a struct array of Arrow's C Data Interface.
struct Orders {
  std::vector<int64_t> ids;
  std::vector<double> totals;
  const void* buffers[2][2] = {{nullptr, ids.data()}, {nullptr, totals.data()}};
  const void* no_nulls = nullptr;
  ArrowArray columns[2] = {};
  ArrowArray* children[2] = {&columns[0], &columns[1]};
};

// The writer may keep the rows until it is finished, and then calls `release`.
void Write(limno::Writer& writer, std::vector<int64_t> ids, std::vector<double> totals) {
  const auto forget = [](auto* released) { released->release = nullptr; };
  const auto destroy = [](ArrowArray* released) {
    delete static_cast<Orders*>(released->private_data);
    released->release = nullptr;
  };
  const auto rows = static_cast<int64_t>(ids.size());
  auto* orders = new Orders{std::move(ids), std::move(totals)};
  for (int i = 0; i < 2; ++i) orders->columns[i] = {rows, 0, 0, 2, 0, orders->buffers[i], nullptr, nullptr, forget};
  ArrowArray batch{rows, 0, 0, 1, 2, &orders->no_nulls, orders->children, nullptr, destroy, orders};

  ArrowSchema id{"l", "id", nullptr, 0, 0, nullptr, nullptr, forget};
  ArrowSchema total{"g", "total", nullptr, 0, 0, nullptr, nullptr, forget};
  ArrowSchema* fields[] = {&id, &total};
  ArrowSchema schema{"+s", "", nullptr, 0, 2, fields, nullptr, forget};
  Must(writer.Write(&batch, &schema));
}

void Upsert(const limno::Table& table, std::vector<int64_t> ids, std::vector<double> totals) {
  const std::unique_ptr<limno::Writer> writer = Must(table.NewWriter());
  Write(*writer, std::move(ids), std::move(totals));
  const limno::CommitResult commit = Must(table.Commit(Must(writer->Finish())));
  std::cout << "committed snapshot " << *commit.snapshot_id << '\n';
}

template <typename T>
T ValueAt(const ArrowArray& batch, int column, int64_t row) {
  const ArrowArray& values = *batch.children[column];
  return static_cast<const T*>(values.buffers[1])[batch.offset + values.offset + row];
}

void Print(ArrowArrayStream stream) {
  while (true) {
    ArrowArray batch;
    if (stream.get_next(&stream, &batch) != 0) Must<void>(limno::Error{{}, stream.get_last_error(&stream)});
    if (batch.release == nullptr) break;
    for (int64_t row = 0; row < batch.length; ++row) {
      std::cout << "order " << ValueAt<int64_t>(batch, 0, row) << ": " << ValueAt<double>(batch, 1, row) << '\n';
    }
    batch.release(&batch);
  }
  stream.release(&stream);
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) {
    std::cerr << "usage: quickstart DIRECTORY\n";
    return 2;
  }
  limno::TableDefinition definition;
  definition.schema = Must(limno::ParseSchema("id BIGINT, total DOUBLE"));
  definition.primary_key = {"id"};
  const limno::Table table = Must(limno::Table::Create(words[1], definition));

  Upsert(table, {1, 2, 3}, {9.5, 120, 310});
  Upsert(table, {3, 4}, {31, 480.25});

  limno::ScanOptions large;
  large.filter = limno::Col("total") > 100;
  large.ordered = true;
  Print(Must(table.Scan(large)));

  limno::ScanOptions at_first;
  at_first.snapshot = 1;
  std::cout << Must(table.Count()) << " orders now, " << Must(table.Count(at_first)) << " at first\n";
}

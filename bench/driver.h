#pragma once

// What the two C++ contestants share: the protocol of contestants.py and the checksum of checksum.py.

#include <chrono>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <arrow/result.h>
#include <arrow/table.h>
#include <nlohmann/json.hpp>
#include <parquet/arrow/reader.h>

namespace limno::bench {

struct Request {
  std::string table;
  int threads = 1;
  bool checksum = false;
  /// The table's data files.
  std::vector<std::string> files;
  /// A plan's filter. 0 is none.
  int64_t ids_below = 0;
  int64_t commit_rows = 0;
};

/// Each operation returns its reply's "value". `input` holds the rows that were loaded last.
class Contestant {
 public:
  virtual ~Contestant() = default;
  virtual arrow::Result<uint64_t> Scan(const Request& request) = 0;
  virtual arrow::Result<uint64_t> Count(const Request& request) = 0;
  virtual arrow::Result<uint64_t> Write(const Request& request, const arrow::RecordBatchVector& input) = 0;
  virtual arrow::Result<uint64_t> Compact(const Request& request, const arrow::RecordBatchVector& input) = 0;
  virtual arrow::Result<uint64_t> Minor(const Request& request, const arrow::RecordBatchVector& input) = 0;
  virtual arrow::Result<uint64_t> Plan(const Request& /*request*/) { return NoFloor(); }
  virtual arrow::Result<uint64_t> Find(const Request& /*request*/, const arrow::RecordBatchVector& /*input*/) {
    return NoFloor();
  }
  virtual arrow::Result<uint64_t> Stream(const Request& /*request*/, const arrow::RecordBatchVector& /*input*/) {
    return NoFloor();
  }

 private:
  static arrow::Status NoFloor() { return arrow::Status::NotImplemented("this work has no floor"); }
};

inline constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;

inline uint64_t CellValue(const arrow::Array& column, int64_t row) {
  if (column.IsNull(row)) return kMultiplier;
  if (column.type_id() == arrow::Type::STRING) {
    uint64_t polynomial = 0;
    for (const char byte : static_cast<const arrow::StringArray&>(column).GetView(row) | std::views::reverse) {
      polynomial = (polynomial * kMultiplier) + static_cast<uint8_t>(byte);
    }
    return polynomial;
  }
  const arrow::ArrayData& data = *column.data();
  const bool narrow = column.type_id() == arrow::Type::INT32 || column.type_id() == arrow::Type::DATE32;
  return narrow ? data.GetValues<int32_t>(1)[row] : data.GetValues<int64_t>(1)[row];
}

inline uint64_t Checksum(const arrow::RecordBatch& batch) {
  const arrow::ArrayVector& columns = batch.columns();
  uint64_t sum = 0;
  for (int64_t row = 0; row < batch.num_rows(); ++row) {
    uint64_t hash = 0;
    for (const auto& column : columns) {
      hash = (hash + CellValue(*column, row)) * kMultiplier;
      hash ^= hash >> 32;
    }
    sum += hash;
  }
  return sum;
}

/// Reads to the end. Returns the number of rows, or their checksum if the request asks for it.
inline arrow::Result<uint64_t> Drain(arrow::RecordBatchReader& reader, const Request& request) {
  uint64_t total = 0;
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const auto batch, reader.Next());
    if (!batch) return total;
    total += request.checksum ? Checksum(*batch) : batch->num_rows();
  }
}

inline arrow::Result<std::unique_ptr<parquet::arrow::FileReader>> OpenParquet(const std::string& path,
                                                                              bool use_threads) {
  parquet::ArrowReaderProperties properties(use_threads);
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.OpenFile(path));
  return builder.properties(properties)->Build();
}

inline arrow::Result<uint64_t> Run(Contestant& contestant, const nlohmann::json& json,
                                   arrow::RecordBatchVector& input) {
  const Request request{.table = json["table"],
                        .threads = json["threads"],
                        .checksum = json.value("checksum", false),
                        .files = json.value("files", std::vector<std::string>()),
                        .ids_below = json.value("ids_below", int64_t{0}),
                        .commit_rows = json.value("commit_rows", int64_t{0})};
  const std::string op = json["op"];
  if (op == "scan") return contestant.Scan(request);
  if (op == "count") return contestant.Count(request);
  if (op == "write") return contestant.Write(request, input);
  if (op == "compact") return contestant.Compact(request, input);
  if (op == "minor") return contestant.Minor(request, input);
  if (op == "plan") return contestant.Plan(request);
  if (op == "find") return contestant.Find(request, input);
  if (op == "trickle" || op == "upsert") return contestant.Stream(request, input);
  if (op != "load") return arrow::Status::Invalid("unknown op ", op);
  ARROW_ASSIGN_OR_RAISE(const auto file, OpenParquet(json["file"], /*use_threads=*/false));
  ARROW_ASSIGN_OR_RAISE(const auto reader, file->GetRecordBatchReader());
  ARROW_ASSIGN_OR_RAISE(input, reader->ToRecordBatches());
  return input.size();
}

/// Answers requests until standard input ends, and returns the exit status.
inline int Serve(Contestant& contestant) try {
  arrow::RecordBatchVector input;
  for (std::string line; std::getline(std::cin, line);) {
    const auto request = nlohmann::json::parse(line);
    const auto wall_start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    const arrow::Result<uint64_t> value = Run(contestant, request, input);
    const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - wall_start;
    nlohmann::json reply;
    if (value.ok()) {
      reply["result"] = {{"value", *value}, {"wall", wall.count()}, {"cpu", cpu}};
    } else {
      reply["error"] = value.status().ToString();
    }
    std::cout << reply << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace limno::bench

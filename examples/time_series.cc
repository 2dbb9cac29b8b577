// Stores readings of thousands of sensors in one VARIANT column, and reads one sensor back: time_series DIRECTORY
//
// Each row has only a few of the keys. Shredding gives each key Parquet columns of its own, so that an extract does not
// touch the others. A file system that counts bytes shows it.
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include <limno/table.h>

namespace {

constexpr int kSensors = 2'000;
constexpr int kSeconds = 20'000;
constexpr int kReadingsPerSecond = 8;

template <typename T>
T Must(limno::Result<T>&& result) {
  if (!result.ok()) {
    std::cerr << "error: " << result.error().message << '\n';
    std::exit(1);
  }
  return *std::move(result);
}

class CountingFile final : public limno::InputFile {
 public:
  CountingFile(std::unique_ptr<limno::InputFile> file, std::atomic<int64_t>& bytes)
      : file_(std::move(file)), bytes_(bytes) {}

  int64_t size() const override { return file_->size(); }
  limno::Status ReadAt(int64_t offset, int64_t length, void* out) override {
    bytes_ += length;
    return file_->ReadAt(offset, length, out);
  }

 private:
  std::unique_ptr<limno::InputFile> file_;
  std::atomic<int64_t>& bytes_;
};

class CountingFileSystem final : public limno::FileSystem {
 public:
  limno::Result<std::unique_ptr<limno::InputFile>> Open(const std::string& path) override {
    auto file = disk_->Open(path);
    if (!file.ok()) return file;
    return std::make_unique<CountingFile>(*std::move(file), bytes_read);
  }
  limno::Result<std::unique_ptr<limno::OutputFile>> Create(const std::string& path) override {
    return disk_->Create(path);
  }
  limno::Result<bool> CreateIfAbsent(const std::string& path, std::string_view contents) override {
    return disk_->CreateIfAbsent(path, contents);
  }
  limno::Status Replace(const std::string& path, std::string_view contents) override {
    return disk_->Replace(path, contents);
  }
  limno::Result<bool> Exists(const std::string& path) override { return disk_->Exists(path); }
  limno::Result<std::vector<limno::DirectoryEntry>> List(const std::string& directory) override {
    return disk_->List(directory);
  }
  limno::Status Remove(const std::string& path) override { return disk_->Remove(path); }

  std::atomic<int64_t> bytes_read = 0;

 private:
  std::shared_ptr<limno::FileSystem> disk_ = limno::LocalFileSystem();
};

// A column of seconds and one of JSON text, as a struct array of Arrow's C Data Interface.
struct Readings {
  std::vector<int64_t> seconds;
  std::vector<int32_t> offsets{0};
  std::string json;
  const void* buffers[2][3] = {};
  const void* no_nulls = nullptr;
  ArrowArray columns[2] = {};
  ArrowArray* children[2] = {&columns[0], &columns[1]};
};

// Such as {"sensor_12": 7, "sensor_263": 19}. A sensor reports every 250 seconds.
std::string JsonAt(int second) {
  constexpr int kPeriod = kSensors / kReadingsPerSecond;
  std::string json;
  for (int sensor = second % kPeriod; sensor < kSensors; sensor += kPeriod) {
    json += json.empty() ? "{" : ", ";
    json += "\"sensor_" + std::to_string(sensor) + "\": " + std::to_string(second * sensor % 997);
  }
  return json + "}";
}

void Fill(const limno::Table& table) {
  auto* rows = new Readings;
  for (int second = 0; second < kSeconds; ++second) {
    rows->seconds.push_back(second);
    rows->json += JsonAt(second);
    rows->offsets.push_back(static_cast<int32_t>(rows->json.size()));
  }
  const auto forget = [](auto* released) { released->release = nullptr; };
  const auto destroy = [](ArrowArray* released) {
    delete static_cast<Readings*>(released->private_data);
    released->release = nullptr;
  };
  rows->buffers[0][1] = rows->seconds.data();
  rows->buffers[1][1] = rows->offsets.data();
  rows->buffers[1][2] = rows->json.data();
  for (int i = 0; i < 2; ++i) rows->columns[i] = {kSeconds, 0, 0, 2 + i, 0, rows->buffers[i], nullptr, nullptr, forget};
  ArrowArray batch{kSeconds, 0, 0, 1, 2, &rows->no_nulls, rows->children, nullptr, destroy, rows};

  ArrowSchema second{"l", "second", nullptr, 0, 0, nullptr, nullptr, forget};
  ArrowSchema readings{"u", "readings", nullptr, 0, 0, nullptr, nullptr, forget};
  ArrowSchema* fields[] = {&second, &readings};
  ArrowSchema schema{"+s", "", nullptr, 0, 2, fields, nullptr, forget};
  const std::unique_ptr<limno::Writer> writer = Must(table.NewWriter());
  Must(writer->Write(&batch, &schema));
  Must(table.Commit(Must(writer->Finish())));
}

template <typename Visitor>
void ForEachBatch(ArrowArrayStream stream, Visitor visit) {
  while (true) {
    ArrowArray batch;
    if (stream.get_next(&stream, &batch) != 0) Must<void>(limno::Error{{}, stream.get_last_error(&stream)});
    if (batch.release == nullptr) break;
    visit(batch);
    batch.release(&batch);
  }
  stream.release(&stream);
}

void PrintReadings(const ArrowArray& batch) {
  const auto at = [&](int column, int64_t row) {
    const ArrowArray& values = *batch.children[column];
    return static_cast<const int64_t*>(values.buffers[1])[batch.offset + values.offset + row];
  };
  for (int64_t row = 0; row < batch.length; ++row) std::cout << "second " << at(0, row) << ": " << at(1, row) << '\n';
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) {
    std::cerr << "usage: time_series DIRECTORY\n";
    return 2;
  }
  const auto files = std::make_shared<CountingFileSystem>();
  limno::ContextOptions resources;
  resources.file_system = files;
  limno::TableDefinition definition;
  definition.schema = Must(limno::ParseSchema("second BIGINT, readings VARIANT"));
  // By default only keys that a tenth of the rows have are shredded, and 150 at most.
  definition.options = {{"variant.inferShreddingSchema", "true"},
                        {"variant.shredding.minFieldCardinalityRatio", "0"},
                        {"variant.shredding.maxSchemaWidth", "10000"}};
  const limno::Table table = Must(limno::Table::Create(words[1], definition, limno::Context(resources)));
  Fill(table);

  const auto report = [&](const char* what, const limno::ScanOptions& scan, void (*visit)(const ArrowArray&)) {
    files->bytes_read = 0;
    ForEachBatch(Must(table.Scan(scan)), visit);
    std::cout << what << ": " << files->bytes_read << " bytes read\n";
  };
  limno::ScanOptions range;
  range.filter = limno::Col("second").Between(10'000, 10'999);
  range.ordered = true;

  limno::ScanOptions one_sensor = range;
  one_sensor.extracts = {{"heat", "readings", "$.sensor_1234", Must(limno::ParseType("BIGINT"))}};
  one_sensor.columns = {"second", "heat"};
  one_sensor.filter = range.filter && !limno::Col("heat").IsNull();
  report("one sensor", one_sensor, PrintReadings);

  // This is what any scan pays for the table's metadata and the file's footer.
  limno::ScanOptions no_sensor = range;
  no_sensor.columns = {"second"};
  report("no sensor", no_sensor, [](const ArrowArray& /*batch*/) {});
  report("all sensors", range, [](const ArrowArray& /*batch*/) {});
}

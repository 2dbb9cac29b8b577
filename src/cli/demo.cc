// Generates CSV files and runs the real commands on them.
#include <array>
#include <filesystem>
#include <iterator>

#include "base/text.h"
#include "base/try.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "io/local_file_system.h"
#include "model/number_text.h"
#include "model/time_text.h"

namespace limno::cli {
namespace {

namespace fs = std::filesystem;

// The current directory while it lives, so that commands can be shown as they are run.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(const Context& context)
      : path_(fs::absolute(context.temp_directory()) / ("limno-demo-" + NewUuid())) {
    fs::create_directory(path_);
    fs::current_path(path_);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

 private:
  fs::path path_;
};

struct OrderFile {
  std::string name;
  /// It has every order whose id is a multiple of this.
  int64_t step;
  std::string_view status;
  /// Empty for a file without that column.
  std::string_view row_kind;
};

void AppendOrder(std::string& out, int64_t id, const OrderFile& file) {
  constexpr std::array<std::string_view, 6> kCities{"Lisbon", "Osaka", "Nairobi", "Montréal", "Lima", "Pune"};
  constexpr int64_t kFirstDay = 20'454;
  const uint64_t noise = std::hash<double>()(static_cast<double>(id));
  std::format_to(std::back_inserter(out), "{},{},{},{},", id, noise % 50'021, kCities[noise % kCities.size()],
                 file.status);
  AppendDecimal(out, 100 + noise % 49'999, 2);
  AppendDate(out += ',', kFirstDay + static_cast<int64_t>(noise % 365));
  if (!file.row_kind.empty()) out.append(",").append(file.row_kind);
  out += '\n';
}

Status Generate(const OrderFile& orders, const Call& call) {
  constexpr size_t kStepBytes = 1 << 20;
  const std::unique_ptr<OutputFile> file = LIMNO_TRY(ScratchFileSystem().Create(fs::absolute(orders.name)));
  std::string text = std::format("id,customer,city,status,total,day{}\n", orders.row_kind.empty() ? "" : ",op");
  for (int64_t id = orders.step; id <= call.demo_rows; id += orders.step) {
    AppendOrder(text, id, orders);
    if (text.size() < kStepBytes) continue;
    LIMNO_TRY(call.context.CheckCancelled());
    LIMNO_TRY(file->Write(text));
    text.clear();
  }
  LIMNO_TRY(file->Write(text));
  return file->Close();
}

struct Step {
  std::string title;
  std::vector<std::string> words;
};

Status Run(Step step, const Context& context) {
  std::string line = "limno";
  std::string program = line;
  std::vector<char*> words{program.data()};
  for (std::string& word : step.words) {
    line += word.contains(' ') ? " \"" + word + '"' : ' ' + word;
    words.push_back(word.data());
  }
  LIMNO_TRY(Print(std::format("\n# {}\n$ {}\n", step.title, line), context));
  const Call call{std::get<Arguments>(ParseArguments(static_cast<int>(words.size()), words.data())), context};
  const Stopwatch stopwatch;
  LIMNO_TRY(call.command(call));
  // The others say how long they took.
  return call.command == Scan || call.command == Count ? Print(std::format("({})\n", stopwatch.text()), context)
                                                       : Status();
}

}  // namespace

Status Demo(const Call& call) {
  const Stopwatch stopwatch;
  const ScratchDirectory directory(call.context);
  LIMNO_TRY(
      Print(std::format("Generating {} in a temporary directory\n", Counted(call.demo_rows, "order")), call.context));
  LIMNO_TRY(Generate({"orders.csv", 1, "open"}, call));
  LIMNO_TRY(Generate({"shipped.csv", 10, "shipped"}, call));
  LIMNO_TRY(Generate({"cancelled.csv", 99, "cancelled", "-D"}, call));
  const std::string columns = "id BIGINT, customer INT, city STRING, status STRING, total DECIMAL(10, 2), day DATE";
  const std::string sample = "id BETWEEN 98 AND 101";
  for (Step& step : std::vector<Step>{
           {"Create a table with a primary key", {"create", "orders", "--primary-key", "id", "--schema", columns}},
           {"Load", {"write", "orders", "orders.csv"}},
           {"Upsert every tenth order", {"write", "orders", "shipped.csv"}},
           {"Delete every 99th", {"write", "orders", "cancelled.csv", "--row-kind", "op"}},
           {"Query: order 99 is gone, and order 100 has shipped", {"scan", "orders", "--where", sample, "--ordered"}},
           {"Count", {"count", "orders", "--where", "status = 'shipped' AND total > 250"}},
           {"Merge and decode every row", {"scan", "orders", "--output", "none"}},
           {"Travel back to the first commit", {"scan", "orders", "--where", sample, "--ordered", "--snapshot", "1"}},
           {"Compact", {"optimize", "orders", "--full"}},
           {"Count what is left", {"count", "orders"}},
           {"History", {"history", "orders"}},
       }) {
    LIMNO_TRY(Run(std::move(step), call.context));
  }
  return Print(std::format("\nDone in {} on {}. `limno --help` lists the commands.\n", stopwatch.text(),
                           Counted(call.context.threads(), "thread")),
               call.context);
}

}  // namespace limno::cli

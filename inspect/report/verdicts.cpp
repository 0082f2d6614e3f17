#include "inspect/report/verdicts.hpp"

#include "common/base/one_of.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"
#include "inspect/report/packing.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kLongestReason = 2000;

// One of a file's `results`.
struct Replayed {
  // 0 for a failure, 1 for no verdict, 2 for a pass.
  int rank() const {
    return is_one_of<std::string>(status, {"exact", "close"})          ? 2
           : is_one_of<std::string>(status, {"unverified", "skipped"}) ? 1
                                                                       : 0;
  }

  format::LaunchRef launch;
  size_t column = 0;
  std::string status;
  std::string reason;
  std::string cause;
  std::string evidence;
  std::string next_step;
  std::string log;
  std::optional<uint64_t> last_of_chain;
};

// One kernel in one column.
struct ColumnEntry {
  std::map<std::string, uint64_t> statuses;
  std::set<std::string> causes;
  const Replayed* worst = nullptr;
  double weight = -1;  // of its weightiest benchmark, which the next two are of
  std::optional<double> median_ns;
  std::string change;
};

class Verdicts {
 public:
  explicit Verdicts(const Capture& capture) : capture_(capture) {}

  void read(const fs::path& file) try {
    const Json document = Json::parse(read_file(file));
    std::map<size_t, size_t> column_of_device;
    for (const Json& device : document.at("devices")) {
      column_of_device[device.at("index")] = columns_.size();
      const auto text = [&](const char* key) { return device.at(key).get<std::string>(); };
      columns_.push_back({{"file", file.string()},
                          {"name", text("name")},
                          {"platform", text("platform")},
                          {"driver", text("driver")}});
    }
    const auto column_of = [&](const Json& row) {
      const auto found = column_of_device.find(row.at("device_index"));
      if (found == column_of_device.end()) fail("{} names a device that it does not list", file.string());
      return found->second;
    };
    for (const Json& row : document.at("results")) add_result(row, launch_of(row, file), column_of(row));
    for (const Json& row : document.at("benchmarks"))
      add_benchmark(row, launch_of(row, file), column_of(row));
    for (const Json& gap : document.value("not_snapshotted", Json::array())) {
      notes_.insert(fmt::format("{} not replayed: {}", count_of(gap.at("launches"), "launch"),
                                gap.at("reason").get<std::string>()));
    }
    for (const std::string& line : document.value("unchecked", std::vector<std::string>()))
      notes_.insert(file.string() + ": " + line);
  } catch (const Json::exception& error) {
    fail("{} is neither a capture nor the output of clreplay --json: {}", file.string(),
         printable(error.what()));
  }

  // One for each kernel, column, status and cause.
  void add_failures(std::vector<Finding>& findings) const {
    std::map<std::tuple<std::string, size_t, std::string, std::string>, std::vector<const Replayed*>> groups;
    for (const Replayed& each : results_) {
      if (each.rank() == 0) groups[{row_name(each), each.column, each.status, each.cause}].push_back(&each);
    }
    for (const Replayed& each : results_) {
      if (each.rank() != 0) continue;
      const auto& group = groups.at({row_name(each), each.column, each.status, each.cause});
      if (group.front() == &each) findings.push_back(finding_of(each, group.size()));
    }
  }

  Json json(size_t most_bytes) const {
    Budget room(most_bytes);
    std::vector<std::pair<int, const std::string*>> order;
    for (const auto& [name, cells] : rows_) {
      int rank = 2;
      for (const auto& [column, cell] : cells)
        rank = std::min(rank, cell.worst != nullptr ? cell.worst->rank() : 2);
      order.emplace_back(rank, &name);
    }
    std::ranges::stable_sort(order, {}, [](const auto& each) { return each.first; });
    Json rows = Json::array();
    for (const auto& [rank, name] : order) {
      Json cells(columns_.size(), Json());
      for (const auto& [column, cell] : rows_.at(*name)) cells[column] = cell_json(cell);
      if (room.left() < most_bytes / 2 || !room.take(cells)) break;
      rows.push_back({{"kernel", *name}, {"cells", std::move(cells)}});
    }
    Json launches = Json::array();
    for (const int rank : {0, 1, 2}) {
      for (const Replayed& each : results_) {
        if (each.rank() != rank || room.left() < 100) continue;
        if (Json entry = replayed_json(each); room.take(entry)) launches.push_back(std::move(entry));
      }
    }
    return {{"columns", columns_},
            {"rows", std::move(rows)},
            {"row_count", rows_.size()},
            {"launches", std::move(launches)},
            {"launch_count", results_.size()},
            {"notes", notes_}};
  }

 private:
  format::LaunchRef launch_of(const Json& row, const fs::path& file) const {
    const uint64_t number = row.at("launch");
    const size_t index = row.at("process");
    const Process* const process = index < capture_.processes().size() ? &capture_.process(index) : nullptr;
    const Launch* const launch = process != nullptr ? process->find_launch(number) : nullptr;
    const std::string kernel = row.at("kernel");
    if (launch == nullptr || (!row.contains("chain") && process->kernel_of(*launch).name != kernel)) {
      fail("{} is not of {}, which has no launch {} of {} in process {}", file.string(),
           capture_.folder().string(), number, printable(kernel), index);
    }
    return {process, launch};
  }

  static std::string kernel_name_of(format::LaunchRef launch) {
    return display_name(launch.process->kernel_of(*launch.launch).name);
  }

  static std::string row_name(const Replayed& result) {
    if (!result.last_of_chain) return kernel_name_of(result.launch);
    return fmt::format("the chain of launches {}-{}", result.launch.launch->number, *result.last_of_chain);
  }

  void add_result(const Json& row, format::LaunchRef launch, size_t column) {
    const auto text = [&](const char* key) { return row.value(key, std::string()); };
    Replayed& result =
        results_.emplace_back(Replayed{launch, column, row.at("status"), text("reason"), text("cause"),
                                       text("evidence"), text("next_step"), text("log")});
    if (row.contains("chain")) result.last_of_chain = row.at("chain").at("last_launch").get<uint64_t>();
    ColumnEntry& cell = rows_[row_name(result)][column];
    ++cell.statuses[result.status];
    if (!result.cause.empty()) cell.causes.insert(result.cause);
    if (cell.worst == nullptr || result.rank() < cell.worst->rank()) cell.worst = &result;
  }

  void add_benchmark(const Json& row, format::LaunchRef launch, size_t column) {
    ColumnEntry& cell = rows_[kernel_name_of(launch)][column];
    const double weight = row.value("weight", 0.0);
    if (weight <= cell.weight) return;
    cell.weight = weight;
    cell.median_ns = row.at("median_ns").get<double>();
    cell.change.clear();
    for (const auto& [key, rival] : {std::pair("change", "original"), std::pair("baseline", "baseline")}) {
      if (!row.contains(key)) continue;
      cell.change += fmt::format(", {:.2f} of the {}'s: {}", row.at(key).at("ratio").get<double>(), rival,
                                 row.at(key).at("verdict").get<std::string>());
    }
  }

  Finding finding_of(const Replayed& result, size_t count) const {
    const Json& column = columns_[result.column];
    Finding finding{
        fmt::format("{} on {}: {}{}", result.status, trim(column["name"].get<std::string>()),
                    row_name(result),
                    result.last_of_chain ? "" : fmt::format(", launch {}", result.launch.launch->number)),
        {result.reason},
        result.launch};
    if (count > 1) finding.title += fmt::format(" and {} more", format_count(count - 1));
    if (!result.cause.empty())
      finding.lines.push_back(fmt::format("the cause is {}: {}", result.cause, result.evidence));
    finding.lines.push_back(result.cause.empty() ? "add --explain to that clreplay command for the cause"
                                                 : "next: " + result.next_step);
    finding.lines.push_back(fmt::format("from {}", column["file"].get<std::string>()));
    finding.log = result.log;
    return finding;
  }

  static Json cell_json(const ColumnEntry& cell) {
    return {{"statuses", cell.statuses},
            {"causes", cell.causes},
            {"median_ns", cell.median_ns},
            {"change", cell.change},
            {"worst", cell.worst != nullptr ? place_json(cell.worst->launch) : Json()}};
  }

  static Json replayed_json(const Replayed& result) {
    Json entry = place_json(result.launch);
    entry.update({{"column", result.column}, {"status", result.status}});
    const std::string reason = result.last_of_chain ? row_name(result) + ". " + result.reason : result.reason;
    for (const auto& [key, text] :
         {std::pair("reason", reason), {"cause", result.cause}, {"evidence", result.evidence}}) {
      if (!text.empty()) entry[key] = shortened(text, kLongestReason);
    }
    return entry;
  }

  const Capture& capture_;
  Json columns_ = Json::array();
  std::deque<Replayed> results_;
  std::map<std::string, std::map<size_t, ColumnEntry>> rows_;
  std::set<std::string> notes_;
};

}  // namespace

Json verdicts_json(const ReportedRun& run, size_t most_bytes, std::vector<Finding>& findings) {
  if (run.replays.empty()) return nullptr;
  Verdicts verdicts(run.capture);
  for (const fs::path& file : run.replays) verdicts.read(file);
  verdicts.add_failures(findings);
  return verdicts.json(most_bytes);
}

}  // namespace clc::inspect

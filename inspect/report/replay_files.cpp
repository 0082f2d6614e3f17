#include "inspect/report/replay_files.hpp"

#include "common/base/one_of.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"
#include "launch/capture_id.hpp"

namespace clc::inspect {
namespace {

std::string text_at(const Json& row, const char* key) { return row.value(key, std::string()); }

bool has_value_at(const Json& row, const char* key) { return row.contains(key) && !row.at(key).is_null(); }

std::string ratios_text(const Json& row) {
  std::vector<std::string> parts;
  for (const auto& [key, rival] : {std::pair("change", "original"), std::pair("baseline", "baseline")}) {
    if (!has_value_at(row, key)) continue;
    const Json& ratio = row.at(key);
    const std::string flags = text_at(ratio, "flags");
    parts.push_back(fmt::format("{:.2f} of the {}'s time{}: {}", ratio.at("ratio").get<double>(), rival,
                                flags.empty() ? "" : " with " + flags, text_at(ratio, "verdict")));
  }
  return join(parts, "; ");
}

class ReplayFileReader {
 public:
  ReplayFileReader(const Capture& capture, const fs::path& file, ReplayFiles& into)
      : capture_(capture), file_(file.string()), into_(into) {}

  void read(const Json& document) {
    const std::string theirs = text_at(document, "capture_id");
    const std::string ours = capture_id(capture_);
    if (!theirs.empty() && !ours.empty() && theirs != ours) {
      fail("{} is of another run than {}; put it right behind the capture that was replayed", file_,
           capture_.folder().string());
    }
    for (const Json& device : document.at("devices")) {
      column_of_device_[device.at("index")] = into_.columns.size();
      into_.columns.push_back(
          {file_, device.at("name"), device.at("platform"), device.at("driver"), text_at(document, "change"),
           text_at(document, "criteria"),
           has_value_at(document, "reference") ? text_at(document.at("reference"), "name") : ""});
    }
    for (const Json& row : document.at("results")) add_result(row);
    for (const Json& row : document.at("benchmarks")) {
      into_.times.push_back({subject_of(row), row.at("median_ns"),
                             has_value_at(row, "weight") ? row.at("weight").get<double>() : 1,
                             ratios_text(row), row.value("too_slow", false)});
    }
    add_notes(document);
  }

 private:
  ReplaySubject subject_of(const Json& row) const {
    const uint64_t number = row.at("launch");
    const size_t index = row.at("process");
    const Process* const process = index < capture_.processes().size() ? &capture_.process(index) : nullptr;
    const Launch* const launch = process != nullptr ? process->find_launch(number) : nullptr;
    const std::string kernel = row.at("kernel");
    if (launch == nullptr || process->kernel_of(*launch).name != kernel) {
      fail("{} is not of {}, which has no launch {} of {} in process {}", file_, capture_.folder().string(),
           number, printable(kernel), index);
    }
    const auto column = column_of_device_.find(row.at("device_index"));
    if (column == column_of_device_.end()) fail("{} names a device that it does not list", file_);
    ReplaySubject subject{{process, launch}, column->second};
    if (row.contains("chain")) subject.last_of_chain = row.at("chain").at("last_launch").get<uint64_t>();
    return subject;
  }

  void add_result(const Json& row) {
    ReplayResult result{subject_of(row),       row.at("status"),         text_at(row, "reason"),
                        text_at(row, "cause"), text_at(row, "evidence"), text_at(row, "next_step"),
                        text_at(row, "log")};
    if (result.last_of_chain) {
      add_chain(row, result);
    } else {
      result.culprit = result.launch;
    }
    into_.results.push_back(std::move(result));
  }

  void add_chain(const Json& row, ReplayResult& result) {
    const Json& chain = row.at("chain");
    if (has_value_at(chain, "time")) {
      into_.times.push_back({ReplaySubject{result.launch, result.column, result.last_of_chain},
                             chain.at("time").at("median_ns"), 1, ratios_text(chain)});
    }
    if (has_value_at(chain, "first_difference")) {
      const uint64_t number = chain.at("first_difference").at("launch");
      result.culprit = {result.launch.process, result.launch.process->find_launch(number)};
    }
    result.chain_lines = chain.value("findings", std::vector<std::string>());
  }

  void add_notes(const Json& document) {
    const auto rows = [&](const char* key) { return document.value(key, Json::array()); };
    const auto note = [&](const std::string& line) { into_.notes.insert(file_ + ": " + line); };
    for (const Json& gap : rows("not_snapshotted")) {
      into_.notes.insert(
          fmt::format("{} not replayed: {}", count_of(gap.at("launches"), "launch"), text_at(gap, "reason")));
    }
    for (const Json& line : rows("unchecked")) note(line);
    for (const Json& row : rows("tuning"))
      note(fmt::format("tuning of {}: {}", display_name(text_at(row, "kernel")), text_at(row, "conclusion")));
    for (const Json& row : rows("coverage")) {
      const std::string advice = text_at(row, "advice");
      if (advice.empty()) continue;
      note(fmt::format("{} is judged on {} of {}; for more, {}", display_name(text_at(row, "kernel")),
                       format_count(row.at("launches_judged")), count_of(row.at("launches"), "launch"),
                       advice));
    }
  }

  const Capture& capture_;
  std::string file_;
  ReplayFiles& into_;
  std::map<size_t, size_t> column_of_device_;
};

}  // namespace

std::string ReplaySubject::title() const {
  if (last_of_chain) return fmt::format("the chain of launches {}-{}", launch.launch->number, *last_of_chain);
  return display_name(launch.process->kernel_of(*launch.launch).name);
}

ReplayResult::Rank ReplayResult::rank() const {
  if (is_one_of<std::string>(status, {"exact", "close"})) return Rank::kPass;
  return is_one_of<std::string>(status, {"unverified", "skipped"}) ? Rank::kNoVerdict : Rank::kFailure;
}

ReplayFiles::ReplayFiles(const ReportedRun& run) {
  for (const fs::path& file : run.replays) {
    try {
      ReplayFileReader(run.capture, file, *this).read(Json::parse(read_file(file)));
    } catch (const Json::exception& error) {
      fail("{} is neither a capture nor the output of clreplay --json: {}", file.string(),
           printable(error.what()));
    }
  }
}

}  // namespace clc::inspect

#include "inspect/report/listings.hpp"

#include "common/base/text.hpp"
#include "results/lines_text.hpp"
#include "results/values_text.hpp"

namespace clc::inspect {

Json followed_json(const ReplayFiles& files, Budget& room) {
  Json list = Json::array();
  for (const ReplayResult& result : files.results) {
    if (!result.followed) continue;
    for (const std::span<const results::Step> steps : steps_by_launch(*result.followed)) {
      Json lines = Json::array();
      for (const results::StepLine& line : step_lines(steps)) {
        lines.push_back({{"file", line.place.file},
                         {"line", line.place.line},
                         {"source", line.place.text},
                         {"depth", line.depth},
                         {"text", line.text}});
      }
      Json entry{{"process", result.launch.process->number},
                 {"launch", steps.front().launch},
                 {"column", result.column},
                 {"work_item", results::work_item_text(result.followed->work_item)},
                 {"lines", std::move(lines)}};
      if (!room.take(entry)) entry["lines"] = nullptr;
      list.push_back(std::move(entry));
    }
  }
  return list;
}

Json profiles_json(const ReplayFiles& files, Budget& room) {
  Json list = Json::array();
  for (const ReplayProfile& profile : files.profiles) {
    const results::KernelCosts& costs = profile.costs;
    Json lines = Json::array();
    for (const results::LineCost& line : costs.lines) {
      std::vector<std::string> remarks{remarks_on(line)};
      for (const results::LoopCost& loop : costs.loops) {
        if (loop.place.line == line.place.line && loop.place.file == line.place.file && loop.entries > 0)
          remarks.push_back(loop_text(loop));
      }
      std::erase(remarks, "");
      lines.push_back({{"file", line.place.file},
                       {"line", line.place.line},
                       {"source", line.indent + line.place.text},
                       {"runs", line.runs ? Json(*line.runs) : Json()},
                       {"share", line.share},
                       {"operations", line.operations},
                       {"global_bytes", line.global_bytes},
                       {"local_bytes", line.local_bytes},
                       {"has_advice", !line.advice.empty()},
                       {"text", join(remarks, "; ")}});
    }
    Json entry{{"kernel", profile.title()},
               {"column", profile.column},
               {"version", costs.version},
               {"time_ns", costs.time_ns},
               {"flops", costs.flops},
               {"operations", costs.operations},
               {"global_bytes", costs.global_bytes},
               {"peak_flops", costs.peak_flops_per_second},
               {"peak_bytes", costs.peak_bytes_per_second},
               {"conclusion", costs.conclusion},
               {"width", width_text(costs)},
               {"lines", std::move(lines)}};
    if (!room.take(entry)) entry["lines"] = nullptr;
    list.push_back(std::move(entry));
  }
  return list;
}

}  // namespace clc::inspect

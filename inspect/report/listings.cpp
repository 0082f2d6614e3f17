#include "inspect/report/listings.hpp"

#include "common/base/text.hpp"
#include "launch/change/source_edit.hpp"
#include "results/lines_text.hpp"
#include "results/values_text.hpp"

namespace clc::inspect {

Json marks_json(const ReplayFiles& files, Sources& sources, Budget& room) {
  Json list = Json::array();
  const auto add = [&](format::LaunchRef launch, size_t column, const results::SourceLine& line,
                       bool is_fault, const std::string& text) {
    Json mark{{"place", sources.place_json(launch, files.columns[column].version, line)},
              {"column", column},
              {"fault", is_fault},
              {"text", text}};
    if (mark["place"].is_null()) return;
    if (mark["place"]["line"] != line.line)
      mark["text"] = fmt::format("{} (#line makes this {})", text, line.brief());
    if (room.take(mark)) list.push_back(std::move(mark));
  };
  for (const ReplayFinding& each : files.findings) {
    const results::Finding& found = each.shown.finding;
    const std::string what = fmt::format("{} in {}", name_of(found.kind), display_name(found.kernel));
    add(each.launch, each.column, found.place, found.is_fault(), what + ": " + found.message);
    if (found.other && (found.other->line != found.place.line || found.other->file != found.place.file)) {
      add(each.launch, each.column, *found.other, found.is_fault(),
          fmt::format("{}: {}", what,
                      found.kind == FindingKind::kRace ? "the other access" : "its second line"));
    }
  }
  std::set<std::pair<size_t, std::string_view>> logs;
  for (const ReplayResult& each : files.results) {
    const std::optional<results::SourceLine> error = each.build_error();
    if (error && logs.emplace(each.column, each.verdict.log).second)
      add(each.launch, each.column, *error, true, first_error_in(each.verdict.log));
    if (!each.explanation || !each.explanation->parting) continue;
    const results::Parting& parting = *each.explanation->parting;
    add(each.culprit, each.column, parting.place, parting.is_certain, parting.message);
    if (parting.upstream) add(each.culprit, each.column, *parting.upstream, false, parting.upstream_message);
  }
  return list;
}

Json followed_json(const ReplayFiles& files, Sources& sources, Budget& room) {
  Json list = Json::array();
  for (const ReplayResult& result : files.results) {
    if (!result.followed) continue;
    for (const std::span<const results::Step> steps : steps_by_launch(*result.followed)) {
      const format::LaunchRef launch{result.launch.process,
                                     result.launch.process->find_launch(steps.front().launch)};
      Json lines = Json::array();
      for (const results::StepLine& line : step_lines(steps)) {
        lines.push_back(
            {{"place", sources.place_json(launch, files.columns[result.column].version, line.place)},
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

Json profiles_json(const ReplayFiles& files, Sources& sources, Budget& room) {
  Json list = Json::array();
  for (const ReplayProfile& profile : files.profiles) {
    const results::KernelCosts& costs = profile.costs;
    const size_t version = costs.version == "original" ? 0 : files.columns[profile.column].version;
    std::map<std::pair<std::string_view, uint64_t>, std::vector<std::string>> loops;
    for (const results::LoopCost& loop : costs.loops) {
      if (loop.entries > 0) loops[{loop.place.file, loop.place.line}].push_back(loop_text(loop));
    }
    Json lines = Json::array();
    for (const results::LineCost& line : costs.lines) {
      std::vector<std::string> remarks = loops[{line.place.file, line.place.line}];
      if (std::string own = remarks_on(line); !own.empty()) remarks.insert(remarks.begin(), std::move(own));
      if (!line.runs && remarks.empty()) continue;
      lines.push_back({{"place", sources.place_json(profile.launch, version, line.place)},
                       {"line", line.place.line},
                       {"source", line.place.text},
                       {"runs", line.runs ? Json(*line.runs) : Json()},
                       {"share", line.share},
                       {"operations", line.operations},
                       {"global_bytes", line.global_bytes},
                       {"local_bytes", line.local_bytes},
                       {"has_advice", !line.advice.empty()},
                       {"text", join(remarks, "; ")}});
    }
    Json entry{{"kernel", profile.title()},
               {"launch", place_json(profile.launch)},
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

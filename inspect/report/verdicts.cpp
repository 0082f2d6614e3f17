#include "inspect/report/verdicts.hpp"

#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"
#include "inspect/report/listings.hpp"
#include "inspect/report/replay_files.hpp"
#include "launch/blame.hpp"
#include "results/finding_text.hpp"
#include "results/values_text.hpp"

namespace clc::inspect {
namespace {

using ReplayRank = ReplayResult::Rank;

constexpr size_t kLongestReason = 2000;
constexpr size_t kMostTimesOfAnEntry = 4;

// What one column says of one kernel or chain.
struct ColumnEntry {
  ReplayRank rank() const {
    if (faults > 0 || (!times.empty() && times.front()->is_too_slow)) return ReplayRank::kFailure;
    return worst != nullptr ? worst->rank() : ReplayRank::kPass;
  }

  std::map<std::string, uint64_t> statuses;
  std::set<std::string> causes;
  size_t faults = 0;
  const ReplayResult* worst = nullptr;
  std::vector<const ReplayTime*> times;  // those that are too slow, then the costliest
};

Finding replay_finding(const Capture& capture, const ReplayColumn& column, const ReplaySubject& subject,
                       const std::string& status) {
  const uint64_t first = subject.launch.launch->number;
  Finding finding{fmt::format("{} on {}{}: {}", status, trim(column.name),
                              column.change.empty() ? "" : " with " + column.change, subject.title())};
  finding.version = column.version;
  if (!subject.last_of_chain) finding.title += fmt::format(", launch {}", first);
  std::vector<std::string> flags{"--device", std::string(trim(column.name))};
  if (!column.reference.empty())
    flags.insert(flags.end(), {"--reference", std::string(trim(column.reference))});
  if (subject.last_of_chain) flags.emplace_back("--chain");
  const std::string launches =
      subject.last_of_chain ? fmt::format("{}-{}", first, *subject.last_of_chain) : std::to_string(first);
  // An edit that came through a pipe is gone.
  if (column.change.starts_with("--source /dev/") && !column.change.starts_with("--source /dev/shm/"))
    return finding;
  finding.aim = "to replay it";
  finding.command = replay_command(capture, *subject.launch.process, launches) + " " + shell_command(flags);
  for (const std::string* given : {&column.change, &column.criteria}) {
    if (!given->empty()) finding.command += " " + *given;
  }
  return finding;
}

Finding failure_finding(const Capture& capture, const ReplayColumn& column, const ReplayResult& result,
                        size_t count, Sources& sources) {
  Finding finding = replay_finding(capture, column, result, result.status());
  if (count > 1) finding.title += fmt::format(" and {} more", format_count(count - 1));
  finding.launch = result.culprit;
  finding.log = result.verdict.log;
  if (const auto error = result.build_error())
    finding.source = sources.place_json(result.launch, column.version, *error);
  finding.lines = {result.verdict.reason};
  finding.lines.insert(finding.lines.end(), result.chain_lines.begin(), result.chain_lines.end());
  if (result.author) finding.lines.push_back(author_text(*result.author, result.last_of_chain.has_value()));
  if (result.explanation) {
    if (const std::optional<results::Parting>& parting = result.explanation->parting) {
      finding.log += join(parting_lines(*parting), "\n");
      finding.source = sources.place_json(result.culprit, column.version, parting->place);
    }
    finding.lines.push_back(fmt::format("the cause is {}: {}", result.cause(), result.explanation->evidence));
    finding.lines.push_back("next: " + result.explanation->next_step);
  } else if (!finding.command.empty()) {
    finding.aim = "for the cause";
    finding.command += " --explain";
  }
  finding.lines.push_back("from " + column.file);
  return finding;
}

Finding sanitizer_finding(const Capture& capture, const ReplayColumn& column, const ReplayFinding& each,
                          Sources& sources) {
  const results::Finding& found = each.shown.finding;
  Finding finding = replay_finding(capture, column, each, "");
  finding.source = sources.place_json(each.launch, column.version, found.place);
  const bool is_of_change = finding.source.is_null() ? column.version != 0 : finding.source["version"] != 0;
  finding.title = fmt::format("{} in {}{}, line {}: {}", name_of(found.kind), display_name(found.kernel),
                              is_of_change ? " with " + column.change : "", found.place.line, found.message);
  finding.launch = each.launch;
  finding.log = found.place.file + "\n" + excerpt_of(found);
  finding.lines = {
      fmt::format("{}, on {}", extent_of(found, capture.processes().size() > 1), trim(column.name)),
      found.allowed_by.empty() ? "advice: " + found.advice : "allowed by " + found.allowed_by,
      "from " + column.file};
  if (!each.shown.further_lines.empty())
    finding.lines.insert(finding.lines.begin() + 1, each.shown.further_races());
  finding.is_certain = found.is_fault();
  if (!finding.command.empty())
    finding.command += comes_from_counting_lines(found.kind) ? " --lines" : " --sanitize";
  return finding;
}

// The sanitizer's, and then one for each kernel, column, status and cause; and one for each benchmark that is
// too slow.
void add_replay_findings(const Capture& capture, const ReplayFiles& files, Sources& sources,
                         std::vector<Finding>& findings) {
  for (const ReplayFinding& each : files.findings)
    findings.push_back(sanitizer_finding(capture, files.columns[each.column], each, sources));
  for (const results::Finding& each : files.host_findings)
    add_host_findings(capture, {&each, 1}, false, findings);
  const auto kind_of = [](const ReplayResult& each) {
    return std::tuple(each.title(), each.column, each.status(), each.cause());
  };
  std::map<decltype(kind_of(files.results.front())), size_t> counts;
  for (const ReplayResult& each : files.results) {
    if (each.rank() == ReplayRank::kFailure) ++counts[kind_of(each)];
  }
  for (const ReplayResult& each : files.results) {
    const size_t count = each.rank() == ReplayRank::kFailure ? std::exchange(counts[kind_of(each)], 0) : 0;
    if (count > 0)
      findings.push_back(failure_finding(capture, files.columns[each.column], each, count, sources));
  }
  for (const ReplayTime& time : files.times) {
    if (!time.is_too_slow) continue;
    const ReplayColumn& column = files.columns[time.column];
    Finding& finding = findings.emplace_back(replay_finding(capture, column, time, "too slow"));
    finding.launch = time.launch;
    finding.lines = {"it takes " + time.ratios, "from " + column.file};
  }
}

// The programs that ran with a change.
void add_changed_programs(const ReplayFiles& files, Sources& sources) {
  for (const ReplayResult& result : files.results) {
    const size_t version = files.columns[result.column].version;
    const Process& process = *result.launch.process;
    const uint64_t last = result.last_of_chain.value_or(result.launch.launch->number);
    for (uint64_t number = result.launch.launch->number; version != 0 && number <= last; ++number) {
      const Launch* const launch = process.find_launch(number);
      if (launch == nullptr) break;
      if (const format::Program* program = process.program_of(process.kernel_of(*launch)))
        sources.add(*program, version);
    }
  }
}

using ReplayRow = std::map<size_t, ColumnEntry>;

std::map<std::string, ReplayRow> replay_rows(const ReplayFiles& files) {
  std::map<std::string, ReplayRow> rows;
  for (const ReplayResult& result : files.results) {
    ColumnEntry& entry = rows[result.title()][result.column];
    ++entry.statuses[result.status()];
    if (!result.cause().empty()) entry.causes.insert(result.cause());
    if (entry.worst == nullptr || result.rank() < entry.worst->rank()) entry.worst = &result;
  }
  for (const ReplayFinding& each : files.findings) {
    const auto result = std::ranges::find_if(files.results, [&](const ReplayResult& other) {
      const uint64_t first = other.launch.launch->number;
      return other.column == each.column && other.launch.process == each.launch.process &&
             each.launch.launch->number >= first &&
             each.launch.launch->number <= other.last_of_chain.value_or(first);
    });
    if (result != files.results.end() && each.shown.finding.is_fault())
      ++rows[result->title()][each.column].faults;
  }
  std::vector<const ReplayTime*> times;
  times.reserve(files.times.size());
  for (const ReplayTime& time : files.times) times.push_back(&time);
  std::ranges::stable_sort(times, std::greater(), [](const ReplayTime* time) {
    return std::pair(time->is_too_slow, time->weight * time->median_ns);
  });
  for (const ReplayTime* time : times) rows[time->title()][time->column].times.push_back(time);
  return rows;
}

Json column_entry_json(const ColumnEntry& entry) {
  Json times = Json::array();
  for (const ReplayTime* time :
       std::span(entry.times).first(std::min(entry.times.size(), kMostTimesOfAnEntry))) {
    times.push_back({{"median_ns", time->median_ns},
                     {"work", time->last_of_chain ? "" : work_size_of(*time->launch.launch->site)},
                     {"ratios", time->ratios},
                     {"too_slow", time->is_too_slow}});
  }
  Json worst;
  if (entry.worst != nullptr)
    worst = place_json(entry.worst->culprit.launch != nullptr ? entry.worst->culprit : entry.worst->launch);
  return {{"statuses", entry.statuses}, {"causes", entry.causes},           {"faults", entry.faults},
          {"times", std::move(times)},  {"time_count", entry.times.size()}, {"worst", std::move(worst)}};
}

// The failing first, in half of the room.
Json replay_rows_json(const std::map<std::string, ReplayRow>& rows, size_t columns, Budget& room) {
  std::multimap<ReplayRank, const std::string*> order;
  for (const auto& [title, row] : rows) {
    ReplayRank rank = ReplayRank::kPass;
    for (const auto& [column, entry] : row) rank = std::min(rank, entry.rank());
    order.emplace(rank, &title);
  }
  const size_t kept = room.left() / 2;
  Json list = Json::array();
  for (const auto& [rank, title] : order) {
    Json cells(columns, Json());
    for (const auto& [column, entry] : rows.at(*title)) cells[column] = column_entry_json(entry);
    if (room.left() < kept || !room.take(cells)) break;
    list.push_back({{"kernel", *title}, {"cells", std::move(cells)}});
  }
  return list;
}

Json replay_result_json(const ReplayResult& result) {
  Json entry = place_json(result.launch);
  entry.update({{"column", result.column}, {"status", result.status()}});
  std::vector<std::string> reasons = result.chain_lines;
  if (!result.verdict.reason.empty()) reasons.insert(reasons.begin(), result.verdict.reason);
  if (result.last_of_chain) entry["last_of_chain"] = *result.last_of_chain;
  for (const auto& [key, text] : {std::pair("reason", join(reasons, "; ")),
                                  {"cause", result.cause()},
                                  {"evidence", result.explanation ? result.explanation->evidence : ""}}) {
    if (!text.empty()) entry[key] = shortened(text, kLongestReason);
  }
  return entry;
}

}  // namespace

Json verdicts_json(const ReportedRun& run, size_t most_bytes, std::vector<Finding>& findings,
                   Sources& sources) {
  if (run.replays.empty()) return nullptr;
  const ReplayFiles files(run, sources);
  add_replay_findings(run.capture, files, sources, findings);
  add_changed_programs(files, sources);
  Json columns = Json::array();
  for (const ReplayColumn& each : files.columns) {
    columns.push_back({{"file", each.file},
                       {"name", each.name},
                       {"platform", each.platform},
                       {"driver", each.driver},
                       {"change", each.change},
                       {"version", each.version},
                       {"reference", each.reference}});
  }
  Budget room(most_bytes);
  const std::map<std::string, ReplayRow> rows = replay_rows(files);
  Json shown_rows = replay_rows_json(rows, columns.size(), room);
  Json marks = marks_json(files, sources, room);
  Json followed = followed_json(files, sources, room);
  Json profiles = profiles_json(files, sources, room);
  Json launches = Json::array();
  for (const ReplayRank rank : {ReplayRank::kFailure, ReplayRank::kNoVerdict, ReplayRank::kPass}) {
    for (const ReplayResult& each : files.results) {
      if (each.rank() != rank || room.left() < 100) continue;
      if (Json entry = replay_result_json(each); room.take(entry)) launches.push_back(std::move(entry));
    }
  }
  return {{"columns", std::move(columns)},
          {"rows", std::move(shown_rows)},
          {"row_count", rows.size()},
          {"launches", std::move(launches)},
          {"launch_count", files.results.size()},
          {"marks", std::move(marks)},
          {"followed", std::move(followed)},
          {"profiles", std::move(profiles)},
          {"notes", files.notes},
          {"has_checked_kernels", files.has_checked_kernels},
          {"has_checked_host", files.has_checked_host}};
}

}  // namespace clc::inspect

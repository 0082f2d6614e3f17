#include "common/base/fmt.hpp"
#include "common/base/json.hpp"
#include "common/base/text.hpp"
#include "common/terminal/table.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/chain_advice.hpp"
#include "inspect/model/names.hpp"
#include "inspect/nonfinite/writer_text.hpp"

namespace clc::inspect {
namespace {

// The earlier of the two; of one launch, its NaN.
const std::optional<NonfiniteWriter>& first_of(const NonfiniteFindings& findings) {
  const auto& nan = findings.nan;
  const auto& infinity = findings.infinity;
  if (!nan || !infinity) return nan ? nan : infinity;
  const bool is_infinity_first = nan->launch.process == infinity->launch.process
                                     ? infinity->launch.launch->number < nan->launch.launch->number
                                     : infinity->time_ns() < nan->time_ns();
  return is_infinity_first ? infinity : nan;
}

const std::string& kernel_name(const NonfiniteWriter& writer) {
  return writer.launch.process->kernel_of(*writer.launch.launch).name;
}

Json number_json(const NumberPlace& place) {
  return {{"argument", place.argument},
          {"index", place.index},
          {"path", place.path},
          {"value", place.value},
          {"count", place.count}};
}

Json writer_json(const std::optional<NonfiniteWriter>& writer) {
  if (!writer) return nullptr;
  Json entry{{"process", writer->launch.process->number},
             {"launch", writer->launch.launch->number},
             {"kernel", kernel_name(*writer)}};
  entry.update(number_json(writer->written));
  entry["inputs"] = Json::array();
  for (const auto* given : {&writer->nans_given, &writer->infinities_given}) {
    for (const NumberPlace& place : *given)
      entry["inputs"].emplace_back(number_json(place))["leftover"] = place.is_leftover;
  }
  entry["inputs_not_read"] = writer->unread;
  entry["unseen_before"] = writer->unseen_before;
  return entry;
}

Json findings_json(const NonfiniteFindings& findings) {
  Json unseen = Json::array();
  for (const auto& [process, reason, runs, count] : findings.unseen)
    unseen.push_back(
        {{"process", process->number}, {"launches", runs}, {"count", count}, {"reason", reason}});
  return {{"first", writer_json(first_of(findings))},
          {"first_nan", writer_json(findings.nan)},
          {"first_infinity", writer_json(findings.infinity)},
          {"seen", findings.seen},
          {"unseen", unseen}};
}

void print_writer(const Capture& capture, std::string_view what, const NonfiniteWriter& writer,
                  const Rules& rules) {
  const WriterText text = writer_text(capture, what, writer, rules);
  fmt::print("{}\n  writes  {}\n  inputs  {}\n", styled(text.title, Style::kBad), text.writes, text.inputs);
  if (!text.doubt.empty()) fmt::print("  {}\n", styled(text.doubt, Style::kWarning));
  fmt::print("  To see the values: {}\n  To find the line:  {}\n\n", text.command, text.line_command);
}

void print_findings(const Capture& capture, const NonfiniteFindings& findings, const Rules& rules) {
  constexpr size_t kRunsShown = 6;
  const bool is_nan_first = &first_of(findings) == &findings.nan;
  if (findings.nan && is_nan_first) print_writer(capture, "NaN", *findings.nan, rules);
  if (findings.infinity) print_writer(capture, "infinity", *findings.infinity, rules);
  if (findings.nan && !is_nan_first) print_writer(capture, "NaN", *findings.nan, rules);
  if (findings.seen > 0 && (!findings.nan || !findings.infinity)) {
    fmt::print("{} is written to a floating-point argument by the {} that could be checked\n",
               findings.nan        ? "no infinity"
               : findings.infinity ? "no NaN"
                                   : "no NaN and no infinity",
               count_of(findings.seen, "launch"));
  }
  for (const auto& [process, reason, runs, count] : findings.unseen) {
    const format::LaunchRuns shown(runs.begin(), runs.begin() + std::min(runs.size(), kRunsShown));
    fmt::print("{} not checked ({}{}{}): {}\n", count_of(count, "launch"), format::describe_runs(shown),
               shown.size() < runs.size() ? ", ..." : "",
               capture.processes().size() > 1 ? " of " + label_of(*process) : "", printable(reason));
  }
}

}  // namespace

int run_nonfinite(const NonfiniteOptions& options) {
  const Capture capture(options.folder);
  require_selected_launch(capture, options.filter);
  note_warnings(capture);
  note_how_to_save(capture, options.filter);
  for (const std::string& warning : check_rules(options.rules, std::array{&capture})) note(warning);
  const NonfiniteFindings findings = find_nonfinite(capture, options.filter, options.rules);
  if (options.json) {
    fmt::print("{}\n", json_text(findings_json(findings)));
  } else {
    print_findings(capture, findings, options.rules);
  }
  if (first_of(findings)) return 1;
  if (findings.has_loss) fail("a snapshot is lost or damaged, so there is no answer");
  if (findings.seen == 0) {
    fail("there is no launch to search; {}", findings.has_snapshot
                                                 ? "give the type of their memory in --rules, as = \"float\""
                                                 : "capture with --snapshot nonfinite, or all");
  }
  return 0;
}

}  // namespace clc::inspect

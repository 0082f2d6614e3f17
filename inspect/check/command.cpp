#include "common/base/fmt.hpp"
#include "common/base/json.hpp"
#include "common/base/text.hpp"
#include "common/terminal/table.hpp"
#include "format/read/integrity.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

Json findings_json(const Capture& capture, const std::vector<format::Finding>& findings) {
  Json entries = Json::array();
  for (const auto& [process, damage] : findings) {
    entries.push_back({{"process", process != nullptr ? Json(process->number) : Json()},
                       {"what", damage.what},
                       {"launches", damage.launches}});
  }
  return {{"intact", findings.empty()}, {"complete", capture.complete()}, {"findings", entries}};
}

void print_findings(const Capture& capture, const std::vector<format::Finding>& findings) {
  for (const auto& [process, damage] : findings) {
    fmt::print("{}: {}{}{}\n", styled("damaged", Style::kBad),
               process != nullptr ? label_of(*process) + ": " : "", printable(damage.what),
               damage.launches.empty() ? "" : "; affects launches " + format::describe_runs(damage.launches));
  }
  if (!findings.empty()) return;
  uint64_t launches = 0;
  for (const auto& process : capture.processes()) launches += process->launches.size();
  fmt::print("{}: {} in {}, {}\n", styled("intact", Style::kGood), count_of(launches, "launch"),
             count_of(capture.processes().size(), "process"), format_bytes(capture.size_on_disk()));
}

}  // namespace

int run_check(const CheckOptions& options) {
  const Capture capture(options.folder);
  const std::vector<format::Finding> findings = format::check_integrity(capture);
  note_warnings(capture);
  if (options.json) {
    fmt::print("{}\n", json_text(findings_json(capture, findings)));
  } else {
    print_findings(capture, findings);
  }
  return findings.empty() ? 0 : 1;
}

}  // namespace clc::inspect

#include "common/base/error.hpp"
#include "common/base/output.hpp"
#include "common/base/text.hpp"
#include "format/write/capture_folder.hpp"
#include "host/timeline/clocks.hpp"
#include "inspect/commands.hpp"
#include "inspect/export/exports.hpp"
#include "inspect/model/chain_advice.hpp"
#include "launch/reproducer/reproducer.hpp"
#include "launch/unwritten/search.hpp"

namespace clc::inspect {
namespace {

using reproducer::ReproducerFormat;

void export_sequence(Capture& capture, const ExportOptions& options) {
  require_selected_launch(capture, options.filter);
  std::vector<ChainSpan> spans;
  for (const Process* process : selected_processes(capture, options.filter)) {
    const std::vector<ChainSpan> own = chain_spans(*process, options.filter.launches);
    if (!own.empty() && !spans.empty())
      fail("several processes have these launches; choose one with --process N");
    if (!own.empty()) spans = own;
  }
  // Past a chain that was cut short, the program itself says that it is not whole.
  const format::RecordedChain* chain = spans.empty() ? nullptr : spans[0].recorded();
  const bool is_cut_short = chain != nullptr && !chain->problem.empty();
  uint64_t lost = 0;
  for (const Process* process :
       spans.empty() ? selected_processes(capture, options.filter) : std::vector{spans[0].process}) {
    for_each_selected(*process, options.filter, [&](const Launch& launch) {
      if (can_be_chained(*process, launch)) return;
      if (!is_cut_short || launch.number < spans[0].last || !spans[0].reaches_recorded_end())
        fail("launch {} has no snapshot: {}", launch.number, process->why_no_snapshot(launch));
      ++lost;
    });
  }
  if (spans.size() > 1) fail("these launches are not one sequence: it stops after launch {}", spans[0].last);
  unwritten::mark(capture, spans.at(0).process->number, spans[0].process->place_after(spans[0].last));
  for (const std::string& line :
       reproducer::write_reproducer(capture, spans[0], options.rules, options.output))
    note(line);
  if (lost > 0)
    note(fmt::format("the program lacks {} after launch {}: {}", count_of(lost, "launch"), spans[0].last,
                     chain->problem));
  if (const uint64_t first = spans[0].first_to_run(); first < spans[0].first)
    note(fmt::format("a chain has memory only at its start, so the program begins with launch {}", first));
}

void export_launch(Capture& capture, const ExportOptions& options, ReproducerFormat format) {
  const bool is_sequence = format == ReproducerFormat::kC && options.filter.kernel.empty() &&
                           !options.filter.launches.is_everything();
  if (options.filter.narrows_launches() && !is_sequence) {
    fail("--format {} takes one launch: use --launch N; for a sequence, --format c takes --launches A-B",
         options.format);
  }
  if (options.output == "-") fail("--format {} writes a folder: name one with -o", options.format);
  for (const std::string& warning : check_rules(options.rules, std::array{&std::as_const(capture)}))
    note(warning);
  if (is_sequence) return export_sequence(capture, options);
  uint64_t number = options.launch.value_or(0);
  if (!options.launch) {
    uint64_t launches = 0;
    for (const Process* process : selected_processes(capture, options.filter))
      launches += process->launches.size();
    if (launches > 1) fail("--format {} takes one launch: add --launch N", options.format);
  }
  const format::LaunchRef launch = capture.find_launch(number, options.filter.process);
  note_how_to_save(capture, launch);
  unwritten::mark(capture, launch.process->number, launch.launch->place + 1);
  for (const std::string& line : write_reproducer(capture, launch, options.rules, format, options.output))
    note(line);
}

void export_run(const Capture& capture, const ExportOptions& options) {
  Filter filter = options.filter;
  if (options.launch) {
    filter.process = capture.find_launch(*options.launch, filter.process).process->number;
    filter.launches = NumberSet::parse(std::to_string(*options.launch), "--launch");
  }
  require_selected_launch(capture, filter);
  const auto write = options.format == "trace" ? write_trace
                     : options.format == "csv" ? write_csv
                                               : write_folded;
  write_output(options.output, [&](std::FILE* stream) { write(capture, filter, stream); });
  for (const Process* process : selected_processes(capture, filter)) {
    for (const std::string& doubt : Clocks(*process).doubts()) note(doubt);
  }
}

}  // namespace

int run_export(const ExportOptions& options) {
  const std::map<std::string, ReproducerFormat> reproducers{{"c", ReproducerFormat::kC},
                                                            {"python", ReproducerFormat::kPython},
                                                            {"npy", ReproducerFormat::kNpy},
                                                            {"oclgrind", ReproducerFormat::kOclgrind}};
  if (!options.rules.rules.empty() && options.format != "c" && options.format != "python") {
    fail("--rules is for the formats that check a result: c and python");
  }
  Capture capture(options.folder);
  format::require_outside(options.output, capture.folder());
  if (const auto found = reproducers.find(options.format); found != reproducers.end()) {
    export_launch(capture, options, found->second);
  } else {
    export_run(capture, options);
  }
  note_warnings(capture);
  return 0;
}

}  // namespace clc::inspect

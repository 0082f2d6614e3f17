#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "host/timeline/clocks.hpp"
#include "inspect/export/exports.hpp"
#include "inspect/model/arguments.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

// The columns from "kernel" to "call_path".
std::string site_cells(const Process& process, const Launch& launch) {
  const format::Site& site = *launch.site;
  const format::Kernel& kernel = process.kernel_of(launch);
  const format::Program* program = process.program_of(kernel);
  return fmt::format("{},{},{},{},{},{},{},{}", csv_text(display_name(kernel.name)),
                     csv_text(program != nullptr ? std::string(trim(program->portable().build.options)) : ""),
                     format_work_size(site.global), format_work_size(site.local),
                     csv_text(process.device_of(launch).name), site.queue, site.thread,
                     csv_text(join(call_path(process, site), " > ")));
}

std::string time_cells(const Clocks& clocks, const Launch& launch) {
  const std::optional<Interval> ran = clocks.execution(launch);
  return ran ? fmt::format("{},{},{}", ran->begin, ran->length(), queue_wait_ns(launch)) : ",,";
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = printable(text);
  const std::string_view start = trim(cell).substr(0, 1);
  if (start.find_first_of("=+-@") == 0) cell.insert(0, "'");
  // Some locales' spreadsheets split at semicolons.
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void write_csv(const Capture& capture, const Filter& filter, std::FILE* stream) {
  fmt::print(
      stream,
      "process,rank,launch,kernel,options,global,local,device,queue,thread,call_path,phase,state,host_ns,"
      "start_ns,device_ns,queue_wait_ns,snapshot,arguments\r\n");
  CaptureTypes types(capture);
  for (const Process* process : selected_processes(capture, filter)) {
    const Clocks clocks(*process);
    const std::string rank = process->info.rank < 0 ? "" : std::to_string(process->info.rank);
    std::unordered_map<const format::Site*, std::string> sites;
    for_each_selected(*process, filter, [&](const Launch& launch) {
      std::string& site = sites[launch.site];
      if (site.empty()) site = site_cells(*process, launch);
      fmt::print(stream, "{},{},{},{},{},{},{},{},{},{}\r\n", process->number, rank, launch.number, site,
                 csv_text(join(phase_path(*process, launch.phase), " > ")), name_of(launch.timing.state),
                 launch.host_ns, time_cells(clocks, launch), launch.snapshot != nullptr,
                 csv_text(argument_list(types.arguments(*process, launch))));
    });
  }
}

}  // namespace clc::inspect

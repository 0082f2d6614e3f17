#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "host/model/callers.hpp"
#include "host/timeline/clocks.hpp"
#include "inspect/export/exports.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

std::string folded_stack(const Process& process, const Launch& launch, bool with_process) {
  std::vector<std::string> frames = phase_path(process, launch.phase);
  if (with_process) frames.insert(frames.begin(), label_of(process));
  if (launch.site->stack != 0) {
    const auto& callers = process.stacks.at(launch.site->stack).frames;
    std::transform(callers.rbegin(), callers.rend(), std::back_inserter(frames),
                   [](const auto& caller) { return host::name_of(*caller); });
  }
  frames.push_back(display_name(process.kernel_of(launch).name));
  for (std::string& frame : frames) {
    frame = printable(frame);
    std::ranges::replace(frame, ';', ':');
  }
  return join(frames, ";");
}

}  // namespace

void write_folded(const Capture& capture, const Filter& filter, std::FILE* stream) {
  std::map<std::string, uint64_t> weights;
  for (const Process* process : selected_processes(capture, filter)) {
    const Clocks clocks(*process);
    std::map<std::pair<const format::Site*, uint32_t>, uint64_t*> weight_by_place;
    for_each_selected(*process, filter, [&](const Launch& launch) {
      const std::optional<uint64_t> device_ns = clocks.device_ns(launch);
      if (!device_ns) return;
      uint64_t*& weight = weight_by_place[{launch.site, launch.phase}];
      if (weight == nullptr)
        weight = &weights[folded_stack(*process, launch, capture.processes().size() > 1)];
      *weight += *device_ns;
    });
  }
  for (const auto& [stack, weight] : weights) fmt::print(stream, "{} {}\n", stack, weight);
}

}  // namespace clc::inspect

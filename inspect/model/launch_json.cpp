#include "inspect/model/launch_json.hpp"

#include "common/opencl/cl_names.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {

Json launch_json(CaptureTypes& types, const Clocks& clocks, const Process& process, const Launch& launch) {
  const format::Site& site = *launch.site;
  const format::Kernel& kernel = process.kernel_of(launch);
  const format::Program* program = process.program_of(kernel);
  const std::optional<uint64_t> device_ns = clocks.device_ns(launch);
  Json entry;
  entry["process"] = process.number;
  entry["launch"] = launch.number;
  entry["kernel"] = kernel.name;
  entry["program"] = program != nullptr ? Json(program->id()) : Json();
  entry["global"] = site.global;
  entry["local"] = site.local.empty() ? Json() : Json(site.local);
  entry["offset"] = site.offset.empty() ? Json() : Json(site.offset);
  entry["state"] = name_of(launch.timing.state);
  if (launch.timing.state == format::State::kFailed) entry["error"] = error_name(launch.timing.error);
  entry["device"] = process.device_of(launch).name;
  entry["queue"] = site.queue;
  entry["thread"] = site.thread;
  entry["host_ns"] = launch.host_ns;
  entry["device_ns"] = device_ns ? Json(*device_ns) : Json();
  entry["queue_wait_ns"] = device_ns ? Json(queue_wait_ns(launch)) : Json();
  entry["snapshot"] = launch.snapshot != nullptr;
  if (std::string gap = snapshot_gap(process, launch); !gap.empty()) entry["snapshot_gap"] = std::move(gap);
  if (launch.phase != 0) entry["phase"] = phase_path(process, launch.phase);
  if (site.stack != 0) entry["call_path"] = call_path(process, site);
  entry["caveats"] = Json::array();
  for (const format::Caveat& caveat : types.caveats(process, launch)) {
    entry["caveats"].push_back({{"effect", name_of(caveat.effect)}, {"reason", caveat.reason}});
  }
  Json& arguments = entry["args"] = Json::array();
  for (const TypedArgument& argument : types.arguments(process, launch)) {
    arguments.push_back(argument_json(argument));
  }
  return entry;
}

}  // namespace clc::inspect

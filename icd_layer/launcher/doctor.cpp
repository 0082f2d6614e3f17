#include "common/base/error.hpp"
#include "common/base/fmt.hpp"
#include "common/base/installation.hpp"
#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "common/terminal/table.hpp"
#include "format/read/capture.hpp"
#include "format/read/content_reader.hpp"
#include "frontend/frontend.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "icd_layer/launcher/self_test.hpp"
#include "icd_layer/launcher/variables.hpp"

namespace clc::launcher {
namespace {

bool holds_the_self_tests_result(const format::Process& process, const format::Launch& launch) {
  if (launch.snapshot == nullptr || !launch.snapshot->outputs ||
      launch.snapshot->outputs->regions.size() != 1)
    return false;
  const auto bytes = format::ContentReader(process).read(launch.snapshot->outputs->regions[0].content());
  return std::ranges::equal(bytes, std::as_bytes(std::span(kSelfTestOutput)));
}

// Captures the self-test through one door, and reads the capture back.
Cell try_door(const char* door, const fs::path& loader, size_t device_count) {
  const ScratchFolder scratch;
  const fs::path folder = scratch.path() / "capture";
  const Options options = Options::parse({{"output", folder}, {"via", door}, {"snapshot", "all"}});
  const Output output =
      run_for_output({fs::read_symlink("/proc/self/exe"), "self-test"}, capture_variables(options, loader));
  if (output.ending.status != 0)
    return {fmt::format("the self-test failed under capture: {}", trim(output.text)), Style::kBad};
  if (!fs::exists(folder)) return {"the loader did not open the layer", Style::kBad};
  const format::Capture capture(folder);
  size_t sound = 0;
  for (const auto& process : capture.processes()) {
    for (const format::Launch& launch : process->launches)
      sound += holds_the_self_tests_result(*process, launch) ? 1 : 0;
  }
  if (sound != device_count)
    return {fmt::format("only {} of {} launches were captured completely", sound, device_count), Style::kBad};
  return {fmt::format("works: captured and checked a launch on {}", count_of(sound, "device")), Style::kGood};
}

Cell try_front_end() {
  try {
    if (frontend::types_of_source("kernel void k(global float* a) {}", "", {}).kernels.contains("k"))
      return {"works", Style::kGood};
    return {"found no kernel in a test program", Style::kBad};
  } catch (const Error& error) {
    return {error.what(), Style::kBad};
  }
}

}  // namespace

int doctor_command() {
  for (const OptionSpec& spec : kOptionSpecs) unsetenv(variable_of(spec.name).c_str());
  const auto report = [](const char* what, const Cell& finding) {
    fmt::print("{:<15}{}\n", what, styled(printable(finding.text), finding.style));
    return finding.style == Style::kGood;
  };
  report("layer", layer_path().string());
  const bool has_front_end = report("kernel parser", try_front_end());
  const fs::path loader = find_loader({});
  if (loader.empty()) return report("loader", {"none: install ocl-icd-libopencl1", Style::kBad}) ? 0 : 1;
  report("loader", loader.string());
  for (const std::string& library : driver_libraries()) report("driver", library);

  const Output native = run_for_output({fs::read_symlink("/proc/self/exe"), "self-test"}, {});
  size_t devices = 0;
  for (const std::string& line : split(native.text, '\n')) {
    const bool has_passed = line.starts_with(kSelfTestPassed);
    devices += has_passed ? 1 : 0;
    report("device", has_passed ? Cell(line.substr(kSelfTestPassed.size())) : Cell(line, Style::kWarning));
  }
  if (native.ending.status != 0)
    return report("device", {"the self-test fails even without capture", Style::kBad}) ? 0 : 1;
  if (devices == 0)
    return report("device", {"none works: install a driver, such as pocl-opencl-icd", Style::kBad}) ? 0 : 1;

  const bool layer_works = report(
      "--via layer", loader_has_layers(loader) ? try_door("layer", loader, devices) : "not in this loader");
  const bool icd_works = report(
      "--via icd", loader_takes_filenames(loader) ? try_door("icd", loader, devices) : "not in this loader");
  const bool preload_works = report("--via preload", try_door("preload", loader, devices));
  const Options::Door door = door_of(loader);
  const auto [name, works] = door == Options::Door::kLayer ? std::pair("layer", layer_works)
                             : door == Options::Door::kIcd ? std::pair("icd", icd_works)
                                                           : std::pair("preload", preload_works);
  report("default", fmt::format("--via {}", name));
  return has_front_end && works ? 0 : 1;
}

}  // namespace clc::launcher

// Measures rounding for a reproducer, so that neither clinspect nor launch/ needs a driver.

#include "common/base/output.hpp"
#include "common/base/packing.hpp"
#include "launch/allowances.hpp"
#include "replay/engine/engine.hpp"

namespace clc::replay {
namespace {

// Returns why it could not, if so.
std::string measure_allowances(const fs::path& folder) try {
  AllowanceOrder order;
  if (!unpack_message(read_file(folder / kAllowanceOrderFile), order)) fail("the order was cut short");
  const format::Capture capture(order.capture);
  const Workload workload({&capture.process(order.process), order.first, order.last}, order.is_chain);
  Engine engine;
  if (engine.devices().empty()) fail("there is no OpenCL device");
  const Target& device =
      nearest_device(engine.devices(), workload.process->device_of(workload.first_launch()));
  const Evidence evidence =
      engine.run(capture, workload, {.rules = order.rules}, MeasureAllowances{folder}, device).evidence;
  return evidence.passed() ? "" : evidence.reason();
} catch (const Error& error) {
  return error.what();
}

}  // namespace
}  // namespace clc::replay

int main(int count, char** words) {
  using namespace clc;
  if (count != 2) {
    fmt::print(stderr, "clcapture-allowances measures rounding for clinspect export, which starts it\n");
    return 2;
  }
  if (const std::string obstacle = replay::measure_allowances(words[1]); !obstacle.empty())
    write_output(fs::path(words[1]) / kAllowanceFactsFile, packed(AllowanceFacts{obstacle}));
}

#include "common/base/error.hpp"
#include "common/base/packing.hpp"
#include "frontend/text/serving.hpp"
#include "probe/counts/counts.hpp"
#include "probe/noise/noise.hpp"
#include "probe/rewriter/parsing.hpp"
#include "probe/sanitizer/sanitizer.hpp"
#include "probe/values/values.hpp"

namespace {

using namespace clc::probe;

Probed with_probes_in(const Program& program, const Request& request) {
  switch (request.scope) {
    case Scope::kNoise:
      return add_noise(program, request);
    case Scope::kValues:
    case Scope::kStores:
      return add_notes(program, request);
    case Scope::kCounts:
    case Scope::kSamples:
      return add_counters(program, request);
    default:
      return sanitize(program, request);
  }
}

}  // namespace

int main() {
  return clc::frontend::serve_message("clcapture-probe rewrites OpenCL C", [](const std::string& message) {
    Request request;
    Probed probed;
    try {
      if (!clc::unpack_message(message, request)) clc::fail("the request was cut short");
      with_program(request.units, request.kernel,
                   [&](Program& program) { probed = with_probes_in(program, request); });
    } catch (const clc::Error& error) {
      probed.obstacle = error.what();
    }
    return clc::packed(probed);
  });
}

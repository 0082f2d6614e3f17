#include "common/base/error.hpp"
#include "common/base/packing.hpp"
#include "frontend/text/serving.hpp"
#include "probe/noise/noise.hpp"
#include "probe/rewriter/parsing.hpp"
#include "probe/sanitizer/sanitizer.hpp"
#include "probe/values/values.hpp"

int main() {
  using namespace clc::probe;
  return clc::frontend::serve_message("clcapture-probe rewrites OpenCL C", [](const std::string& message) {
    Request request;
    Probed probed;
    try {
      if (!clc::unpack_message(message, request)) clc::fail("the request was cut short");
      with_program(request.units, request.kernel, [&](Program& program) {
        probed = request.scope == Scope::kNoise ? add_noise(program, request)
                 : request.scope == Scope::kValues || request.scope == Scope::kStores
                     ? add_notes(program, request)
                     : sanitize(program, request);
      });
    } catch (const clc::Error& error) {
      probed.obstacle = error.what();
    }
    return clc::packed(probed);
  });
}

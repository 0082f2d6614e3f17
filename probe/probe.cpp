#include "probe/probe.hpp"

#include "common/base/error.hpp"
#include "common/base/packing.hpp"
#include "frontend/helper_process.hpp"
#include "frontend/hidden_process.hpp"

namespace clc::probe {

Probed with_probes(const Request& request) {
  constexpr std::chrono::seconds kTimeLimit{120};
  const fs::path helper = frontend::helper_path().replace_filename("clcapture-probe");
  Probed probed;
  if (!unpack_message(frontend::run_hidden(helper, packed(request), kTimeLimit), probed))
    fail("the answer of {} was cut short", helper.string());
  return probed;
}

}  // namespace clc::probe

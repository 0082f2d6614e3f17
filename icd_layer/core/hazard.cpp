#include "icd_layer/core/hazard.hpp"

#include "icd_layer/core/gate.hpp"

namespace clc::layer {
namespace {

struct HazardCounts {
  std::atomic<uint32_t> lasting = 0;
  std::atomic<uint32_t> host_code = 0;
};

}  // namespace

Hazard Hazard::lasting() { return Hazard(per_process<HazardCounts>().lasting); }

Hazard Hazard::host_code() {
  std::atomic<uint32_t>& count = per_process<HazardCounts>().host_code;
  const Gate::Pass pass(count);
  return Hazard(count);
}

bool Hazard::any_lasting() { return per_process<HazardCounts>().lasting > 0; }
bool Hazard::any_host_code() { return per_process<HazardCounts>().host_code > 0; }

}  // namespace clc::layer

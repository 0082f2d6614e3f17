#include "probe/counts/counts.hpp"

#include "probe/counts/counter.hpp"
#include "probe/runtime/text.hpp"

namespace clc::probe {

Probed add_counters(const Program& program, const Request& request) {
  // So many can stay in registers.
  constexpr uint32_t kMostUnrolled = 24;
  CountedKernel kernel{program, request.scope == Scope::kSamples};
  std::vector<ProbedFunction> functions;
  for (const Function& function : program.functions()) functions.push_back(Counter(kernel, function).write());
  functions.front().attributes = against_lock_step(program.functions().front().definition);
  const Listing& listing = kernel.listing;
  const std::string prelude =
      fmt::format("#define CLC_COUNTERS {}\n#define CLC_SAMPLES {}\n#define CLC_UNROLL {}\n{}",
                  listing.counters, listing.samples.size(),
                  listing.counters <= kMostUnrolled ? "_Pragma(\"unroll\")" : "", counts_runtime());
  return {.units = program.written(prelude, functions), .listing = listing};
}

}  // namespace clc::probe

#pragma once

#include "replay/worker/execution.hpp"
#include "replay/worker/sanitizer/reach.hpp"

namespace clc::replay {

// Whether its program has variables of its own.
bool has_variables(Session& session, const CapturedLaunch& launch);

// In a chain, a probed program would lack what earlier launches have put in its variables. Throws Refusal.
void require_own_start(Execution& execution, const CapturedLaunch& launch);

// A launch whose kernel is built with probes. Failures throw Refusal.
struct ProbedKernel {
  ProbedKernel(Execution& execution, const Reach& reach, const UnwrittenBytes& unwritten, probe::Scope scope);

  // Once it has the probes' arguments. Returns its time.
  double run();

  Session& session;
  const ProbedProgram& program;
  BuiltKernel kernel;
  ReadyLaunch launch;
};

}  // namespace clc::replay

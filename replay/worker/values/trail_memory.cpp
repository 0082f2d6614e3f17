#include "replay/worker/values/trail_memory.hpp"

namespace clc::replay {

void give_trail(const Device& device, BuiltKernel& kernel, const clc_trail& head, size_t notes) {
  std::vector<cl_uint> words(sizeof head / sizeof(cl_uint) + notes + head.capacity);
  std::memcpy(words.data(), &head, sizeof head);
  std::fill_n(&words[sizeof head / sizeof(cl_uint) - 1] + 1, notes, UINT32_MAX);
  kernel.give_probe_memory(device, std::as_bytes(std::span(words)));
}

BuiltKernel idle_kernel(Session& session, const BuildOrder& order, bool anew) {
  session.activity.enter(Stage::kBuilding);
  const ProbedProgram& program = session.probed_programs.get(
      order, {.scope = probe::Scope::kValues, .noted = order.variant.noted.value()}, anew);
  session.activity.enter(Stage::kPreparing);
  BuiltKernel kernel(program.handle, order.kernel);
  give_trail(session.device, kernel, {}, program.probed.notes.size());
  return kernel;
}

}  // namespace clc::replay

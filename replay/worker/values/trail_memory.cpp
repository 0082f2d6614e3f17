#include "replay/worker/values/trail_memory.hpp"

namespace clc::replay {

void give_trail(const Device& device, BuiltKernel& kernel, const clc_trail& head, size_t notes) {
  std::vector<cl_uint> words(sizeof head / sizeof(cl_uint) + notes + head.capacity);
  std::memcpy(words.data(), &head, sizeof head);
  std::fill_n(&words[sizeof head / sizeof(cl_uint) - 1] + 1, notes, UINT32_MAX);
  cl_mem memory =
      create("allocate memory for the probes", clCreateBuffer, device.context.get(),
             CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, words.size() * sizeof(cl_uint), words.data());
  kernel.trail.reset(memory);
  const cl_uint index = query<cl_uint>(clGetKernelInfo, kernel.handle.get(), CL_KERNEL_NUM_ARGS) - 1;
  check(clSetKernelArg(kernel.handle.get(), index, sizeof(cl_mem), &memory), "take the probes' argument");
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

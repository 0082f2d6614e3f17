#include "common/opencl/extensions.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/transfers.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/objects/program.hpp"
#include "icd_layer/objects/queue.hpp"

// Program-scope variables that the host reaches, through Intel's extensions. From then on they are part of
// their program's snapshots.
namespace clc::layer {
namespace {

using format::TransferKind;

std::shared_ptr<Build> build_of(cl_program handle, cl_device_id device) {
  const std::shared_ptr<Program> program = handles<Program>().share(handle);
  if (!program) return nullptr;
  const std::lock_guard lock(program->mutex);
  return build_for(program->builds, device);
}

// Returns its address, or null if the driver does not tell.
const void* add_variable(const Api& api, cl_program program, cl_device_id device, const char* name) {
  const std::shared_ptr<Build> build = build_of(program, device);
  const auto find = reinterpret_cast<GetVariablePointer>(
      api.clGetExtensionFunctionAddressForPlatform(device_of(api, device).platform, kGetVariablePointer));
  size_t size = 0;
  void* address = nullptr;
  if (!build || find == nullptr || name == nullptr ||
      find(device, program, name, &size, &address) != CL_SUCCESS)
    return nullptr;
  auto* const context = query<cl_context>(api.clGetProgramInfo, program, CL_PROGRAM_CONTEXT);

  const std::lock_guard lock(build->mutex);
  if (std::ranges::count(build->variables, address, &Memory::pointer) > 0) return address;
  const auto memory = build->variables.emplace_back(std::make_shared<Memory>());
  memory->context = context;
  memory->owner = device;
  memory->record = {.kind = format::MemoryKind::UsmDevice,
                    .size = size,
                    .address = reinterpret_cast<uintptr_t>(address),
                    .variable = name,
                    .build = build->id};
  record_memory(*memory, recorder().now());
  pointers().add(memory);
  return address;
}

template <TransferKind Kind>
constexpr auto kTransferVariable = [](auto& next, cl_command_queue handle, cl_program program,
                                      const char* name, cl_bool blocking, size_t size, auto...) {
  const Queue* const queue = Queue::to_record(next.api, handle);
  if (queue == nullptr) return next();
  const Place variable(add_variable(next.api, program, queue->device_handle, name));
  const bool is_write = Kind == TransferKind::kWrite;
  const Transfer transfer{Kind, is_write ? Place() : variable, is_write ? variable : Place(), size, blocking};
  watching(
      next, handle, [&](WatchedCommand& command) { command.add_transfer(transfer); },
      [&] {
        run_transfer(next.api, handle, transfer, next.event(), next.submitter());
        return next.status();
      });
  if (const auto build = build_of(program, queue->device_handle);
      build && is_write && !variable.memory && next.status() == CL_SUCCESS) {
    build->has_unread_variable = true;
  }
  return next.status();
};

using TransferVariable = cl_int (*)(cl_command_queue, cl_program, const char*, cl_bool, size_t, size_t, void*,
                                    cl_uint, const cl_event*, cl_event*);

}  // namespace

void hook_variables() {
  hook_extension<GetVariablePointer>(kGetVariablePointer, [](auto& next, cl_device_id device,
                                                             cl_program program, const char* name, auto...) {
    if (next() == CL_SUCCESS) add_variable(next.api, program, device, name);
    return next.status();
  });
  hook_extension<TransferVariable>("clEnqueueReadGlobalVariableINTEL",
                                   kTransferVariable<TransferKind::kRead>);
  hook_extension<TransferVariable>("clEnqueueWriteGlobalVariableINTEL",
                                   kTransferVariable<TransferKind::kWrite>);
}

}  // namespace clc::layer

#include "icd_layer/objects/kernel.hpp"

#include "common/opencl/extensions.hpp"
#include "icd_layer/objects/queue.hpp"

namespace clc::layer {
namespace {

using Kind = format::Argument::Kind;

// Spares most 64-bit scalars the lookups.
bool could_be_handle(uintptr_t value) {
  return value >= 4096 && value % alignof(void*) == 0 && value >> 57 == 0;
}

struct ForeignObjects {
  const char* maker_of(const void* handle) {
    if (!was_ever_used) return nullptr;
    const std::lock_guard lock(mutex);
    const auto found = makers.find(handle);
    return found != makers.end() ? found->second : nullptr;
  }

  std::atomic<bool> was_ever_used = false;
  std::mutex mutex;
  std::unordered_map<const void*, const char*> makers;
};

// Intel's and Arm's hints for scheduling.
bool changes_only_speed(cl_kernel_exec_info info) {
  return is_one_of(info, {0x10025, 0x41e5, 0x41e6, 0x41e8, 0x41f1});
}

// Only a parameter's type can tell a handle from a scalar that equals one, so the reader has the last word.
[[gnu::noinline]] bool set_if_handle(Slot& slot, const void* handle, Memory* held) {
  slot.memory = held != nullptr ? held->shared_from_this() : handles<Memory>().share(handle);
  if (slot.memory) {
    slot.argument.kind = Kind::kMemory;
    slot.argument.id = slot.memory->id;
    return true;
  }
  if (const Sampler* const sampler = handles<Sampler>().find(handle)) {
    slot.argument.kind = Kind::kSampler;
    slot.argument.id = sampler->id;
    return true;
  }
  slot.unknown_function = per_process<ForeignObjects>().maker_of(handle);
  const Queue* const queue = handles<Queue>().find(handle);
  slot.is_device_queue = queue != nullptr && (queue->properties & CL_QUEUE_ON_DEVICE) != 0;
  return false;
}

// Holds the names of kernels that have no build on record.
struct NoBuild : Build {};

Id record_kernel_once(Build* build, const std::string& name, DriverParameters parameters) {
  Build& owner = build != nullptr ? *build : per_process<NoBuild>();
  const std::lock_guard lock(owner.mutex);
  const auto [entry, is_new] = owner.kernels.try_emplace(name);
  if (!is_new) return entry->second;
  format::Kernel record;
  record.id = entry->second = recorder().new_id();
  record.build = build != nullptr ? build->id : 0;
  record.name = name;
  record.parameters = std::move(parameters);
  recorder().append(record);
  return record.id;
}

}  // namespace

DriverParameters ask_for_parameters(const Api& api, cl_kernel handle, cl_uint count) {
  DriverParameters parameters;
  for (cl_uint index = 0; index < count; ++index) {
    const auto qualifier =
        query<cl_uint>(api.clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (qualifier == 0) return {};
    parameters.push_back(std::make_unique<format::DriverParameter>(
        format::DriverParameter{{},
                                query_text(api.clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_NAME),
                                query_text(api.clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_TYPE_NAME),
                                qualifier}));
  }
  return parameters;
}

bool Slot::may_be_unknown_handle() const {
  constexpr uintptr_t kLowestHeap = 4 << 20;
  if (argument.kind != Kind::kValue || argument.bytes.size() != sizeof(void*)) return false;
  const auto value = load<uintptr_t>(argument.bytes.data());
  return value >= kLowestHeap && could_be_handle(value);
}

std::vector<std::shared_ptr<Memory>> Slot::pointers_in_value() const {
  std::vector<std::shared_ptr<Memory>> reached;
  if (argument.kind != Kind::kValue || !pointers().was_ever_used()) return reached;
  for (size_t offset = 0; offset + sizeof(uintptr_t) <= argument.bytes.size(); offset += sizeof(uintptr_t)) {
    if (auto found = pointers().containing(load<uintptr_t>(&argument.bytes[offset])))
      reached.push_back(std::move(found));
  }
  return reached;
}

void KernelState::set_argument(cl_uint index, size_t size, const void* value) {
  if (index >= slots.size()) return;
  Slot& slot = slots[index];
  slot.is_device_queue = false;
  slot.unknown_function = nullptr;
  if (value != nullptr && size == sizeof(void*) && could_be_handle(load<uintptr_t>(value))) {
    const auto* const handle = load<const void*>(value);
    Memory* const held = handles<Memory>().find(handle);
    const bool is_unchanged =
        held != nullptr && held == slot.memory.get() && slot.argument.kind == Kind::kMemory;
    if (is_unchanged || set_if_handle(slot, handle, held)) return;
  }
  if (slot.memory) slot.memory = nullptr;
  slot.argument.kind = value != nullptr ? Kind::kValue : Kind::kEmpty;
  slot.argument.size = size;
  if (value == nullptr) return;
  // Not assign, whose checks for overlap cost more than the copy.
  if (slot.argument.bytes.size() != size) slot.argument.bytes.resize(size);
  std::memcpy(slot.argument.bytes.data(), value, size);
}

void KernelState::set_pointer(cl_uint index, const void* pointer) {
  set_address(index, reinterpret_cast<uintptr_t>(pointer));
}

void KernelState::set_address(cl_uint index, cl_ulong address) {
  if (index >= slots.size()) return;
  Slot& slot = slots[index] = {{.kind = Kind::kPointer, .offset = address}, pointers().containing(address)};
  if (!slot.memory) return;
  slot.argument.id = slot.memory->id;
  slot.argument.offset -= slot.memory->record.address;
}

void KernelState::set_execution_info(cl_uint info, size_t size, const void* value) {
  const auto as_pointers = [&] {
    const auto* const first = static_cast<const uintptr_t*>(value);
    return std::vector<uintptr_t>(first, first + (value != nullptr ? size / sizeof(uintptr_t) : 0));
  };
  const auto is_on = [&] {
    return value != nullptr && size >= sizeof(cl_bool) && load<cl_bool>(value) != CL_FALSE;
  };
  const auto allow = [&](format::MemoryKind kind) {
    indirect_kinds.erase(kind);
    if (is_on()) indirect_kinds.insert(kind);
  };
  switch (info) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case kExecInfoDevicePointers:
      declared_pointers[info] = as_pointers();
      return;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      uses_system_memory = is_on();
      return;
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
      return allow(format::MemoryKind::UsmHost);
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
      return allow(format::MemoryKind::UsmDevice);
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      return allow(format::MemoryKind::UsmShared);
    default:
      if (!changes_only_speed(info)) unknown_setting = fmt::format("the execution info {:#x}", info);
  }
}

void KernelState::set_unknown(const char* function, cl_uint index) {
  const std::string_view name = function;
  const Slot unknown{.unknown_function = function};
  if (!name.starts_with("clSetKernelArg")) {
    unknown_setting = name;
  } else if (index < slots.size() && !name.starts_with("clSetKernelArgs")) {
    slots[index] = unknown;
  } else {
    std::ranges::fill(slots, unknown);
  }
}

void add_foreign_object(const void* handle, const char* function) {
  handles<Memory>().forget(handle);
  auto& foreign = per_process<ForeignObjects>();
  const std::lock_guard lock(foreign.mutex);
  foreign.makers[handle] = function;
  foreign.was_ever_used = true;
}

PackedArguments::PackedArguments(const KernelState& kernel) {
  size_t bound = 0;
  for (const Slot& slot : kernel.slots) bound += format::packed_size_bound(slot.argument);
  if (bound > usual_room_.size()) more_room_ = std::make_unique_for_overwrite<char[]>(bound);
  char* const begin = more_room_ ? more_room_.get() : usual_room_.data();
  char* end = begin;
  for (const Slot& slot : kernel.slots) end = format::pack_argument(slot.argument, end);
  bytes_ = {begin, end};
}

Kernel* Kernel::adopt(const Api& api, cl_kernel handle) {
  cl_program program =
      handle != nullptr ? query<cl_program>(api.clGetKernelInfo, handle, CL_KERNEL_PROGRAM) : nullptr;
  if (program == nullptr) return nullptr;
  auto kernel = std::make_shared<Kernel>();
  KernelState& state = kernel->state;
  state.origin = kernel->id;
  state.name = query_text(api.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
  state.slots.resize(query<cl_uint>(api.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS));
  state.program = handles<Program>().share(program);
  if (state.program) {
    const std::lock_guard lock(state.program->mutex);
    state.builds = state.program->builds;
  }
  // Asked only where it may be answered, since a refusal reaches the application's error callback.
  for (const auto& build : state.builds) {
    if (!build->has_argument_info || device_of(api, build->devices.front()).version < 120) continue;
    record_kernel_once(build.get(), state.name, ask_for_parameters(api, handle, state.slots.size()));
  }
  handles<Kernel>().add(handle, kernel);
  return kernel.get();
}

Id kernel_record_id(const std::string& name, Build* build) { return record_kernel_once(build, name, {}); }

}  // namespace clc::layer

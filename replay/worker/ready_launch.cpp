#include "replay/worker/ready_launch.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/opencl/extensions.hpp"
#include "launch/change/source_edit.hpp"
#include "replay/worker/features.hpp"

namespace clc::replay {
namespace {

const size_t* or_null(const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

// A compiler that makes its built-in functions by macros or overloads does that to a kernel of such a name
// too.
void refuse_renamed_kernel(cl_program program, const std::string& name) {
  for (const std::string& own : split(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';')) {
    if (own != "_cl_" + name && !own.starts_with(fmt::format("_Z{}{}", name.size(), name)) &&
        !own.starts_with(fmt::format("_Z{}_cl_{}", name.size() + 4, name)))
      continue;
    cannot_run_here(
        "the kernel's name clashes with this driver's built-in function {}, so it became {}; rename it in "
        "the application",
        name, own);
  }
}

void CL_CALLBACK on_kernel_started(cl_event, cl_int, void* shared) {
  auto& activity = *static_cast<Activity*>(shared);
  Stage waiting = Stage::kSpecializing;
  if (activity.stage == waiting) activity.since = seconds_now();
  activity.stage.compare_exchange_strong(waiting, Stage::kRunning);
}

WorkSize local_size(const format::Site& site, const Variant& variant, cl_kernel kernel,
                    const Device& device) {
  const size_t dimensions = site.global.size();
  if (!variant.global.empty() && variant.global.size() != dimensions)
    cannot_run_here("--global has {}, and the launch has {}", count_of(variant.global.size(), "dimension"),
                    dimensions);
  if (variant.driver_picks_local) return {};
  if (!variant.local.empty()) {
    if (variant.local.size() == dimensions) return variant.local;
    cannot_run_here("--local has {}, and the launch has {}", count_of(variant.local.size(), "dimension"),
                    dimensions);
  }
  // A changed program may require another size, as when a tile's edge is a macro.
  const auto required = query<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, kernel, device.id,
                                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] == 0 || (!variant.changes_program() && !site.local.empty())) return site.local;
  return {required.begin(), required.begin() + std::min(dimensions, required.size())};
}

}  // namespace

BuiltKernel::BuiltKernel(Session& session, const CapturedLaunch& captured, const Variant& variant,
                         const SourceEdit& source, bool anew) {
  session.activity.enter(Stage::kBuilding);
  const std::string& name = captured.kernel.name;
  const BuiltProgram& built = session.programs.get(
      {*captured.program, captured.process.device_of(captured.launch), name, variant, source}, anew);
  program = built.handle.get();
  build_ns = built.build_ns;
  const auto refuse = [](std::string reason) { throw Refusal(BuildFailure{std::move(reason)}); };
  cl_int status = CL_SUCCESS;
  handle.reset(clCreateKernel(program, name.c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) refuse_renamed_kernel(program, name);
  if (status == CL_INVALID_KERNEL_NAME && variant.changes_program())
    refuse(fmt::format("the changed program has no kernel named {}", name));
  check(status, "create the kernel");

  if (const auto edited = built.changed_types.kernels.find(name);
      edited != built.changed_types.kernels.end()) {
    if (const auto original = session.types.signature(captured.process, captured.kernel)) {
      const std::string change = signature_change(*original, edited->second);
      if (!change.empty()) refuse("the kernel's signature has changed: " + change);
    }
  }
  const auto count = query<cl_uint>(clGetKernelInfo, handle.get(), CL_KERNEL_NUM_ARGS);
  if (count != captured.arguments.size()) {
    refuse(fmt::format("the kernel takes {} here, and the launch has {}", count_of(count, "argument"),
                       captured.arguments.size()));
  }
  session.activity.enter(Stage::kPreparing);
}

BuiltKernel::BuiltKernel(cl_program probed, const std::string& name)
    : handle(create("create the instrumented kernel", clCreateKernel, probed, name.c_str())),
      program(probed) {}

void BuiltKernel::give_probe_memory(const Device& device, ByteView contents) {
  cl_mem memory = create("allocate memory for the instrumentation", clCreateBuffer, device.context.get(),
                         CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, contents.size(),
                         const_cast<std::byte*>(contents.data()));
  probe_memory.reset(memory);
  const cl_uint index = query<cl_uint>(clGetKernelInfo, handle.get(), CL_KERNEL_NUM_ARGS) - 1;
  check(clSetKernelArg(handle.get(), index, sizeof(cl_mem), &memory), "take the instrumentation's argument");
}

void BuiltKernel::read_probe_memory(const Device& device, size_t offset, std::span<std::byte> into) const {
  if (into.empty()) return;
  check(clEnqueueReadBuffer(device.queue.get(), probe_memory.get(), CL_TRUE, offset, into.size(), into.data(),
                            0, nullptr, nullptr),
        "read the instrumentation's memory");
}

ReadyLaunch::ReadyLaunch(Session& session, const CapturedLaunch& captured, const Variant& variant,
                         BuiltKernel& kernel)
    : captured(captured),
      kernel(kernel),
      global(variant.global.empty() ? captured.launch.site->global : variant.global),
      local(local_size(*captured.launch.site, variant, kernel.handle.get(), session.device)),
      session_(session) {
  try {
    edited_ = edited_arguments(captured.arguments, variant.arguments);
  } catch (const Error& error) {
    cannot_run_here("{}", error.what());
  }
  for (size_t index = 0; index < captured.arguments.size(); ++index) set_plain_argument(index);
  check_limits();
}

uint64_t ReadyLaunch::local_bytes(size_t index) const {
  const uint64_t size = argument(index).size;
  return edited_.contains(index) ? size : grown_local_bytes(size, captured.launch.site->local, local);
}

void ReadyLaunch::set_arguments() const {
  for (size_t index = 0; index < captured.arguments.size(); ++index) set_plain_argument(index);
  session_.memory.set_arguments(kernel.handle.get(), captured, kernel.declared);
}

void ReadyLaunch::set_value(size_t index, std::string bytes) const {
  const TypedArgument& argument = captured.arguments[index];
  const auto holds_it = [&](format::Id id) {
    const format::Memory& memory = captured.process.memory.at(id);
    return load<uint64_t>(bytes.data()) - memory.address <= memory.size;
  };
  // An integer is an address only if it leads to memory that the kernel was told it may reach that way.
  if (argument.type->kind != Type::Kind::kScalar || argument.type->scalar == Scalar::kPointer ||
      (bytes.size() == 8 && std::ranges::any_of(captured.launch.snapshot->inputs.indirect, holds_it)))
    session_.memory.relocate(std::as_writable_bytes(std::span(bytes)), 0);
  check(clSetKernelArg(kernel.handle.get(), index, bytes.size(), bytes.data()),
        "take argument " + argument.name);
}

void ReadyLaunch::set_plain_argument(size_t index) const {
  using Kind = TypedArgument::Kind;
  const TypedArgument& given = argument(index);
  const auto set = [&](size_t size, const void* value) {
    check(clSetKernelArg(kernel.handle.get(), index, size, value), "take argument " + given.name);
  };
  if (given.kind == Kind::kValue) {
    set_value(index, given.bytes);
  } else if (given.kind == Kind::kLocal) {
    set(local_bytes(index), nullptr);
  } else if (given.kind == Kind::kSampler) {
    const format::Sampler& like = *given.sampler;
    SamplerHandle& owned = kernel.samplers[&like];
    if (!owned) {
      owned.reset(create("create a sampler", clCreateSampler, session_.device.context.get(), like.normalized,
                         like.addressing, like.filter));
    }
    cl_sampler sampler = owned.get();
    set(sizeof sampler, &sampler);
  } else if (given.memory == nullptr) {
    set(sizeof(cl_mem), nullptr);
  }
}

// Program-scope variables that the snapshot holds have storage like other memory, and are copied between that
// and the program around each run.
void ReadyLaunch::copy_variables(bool into_program) const {
  const Device& device = session_.device;
  std::set<format::Id> copied;
  for (const MemoryRange& range : captured.ranges) {
    const format::Memory& memory = *range.memory;
    if (memory.variable.empty() || memory.build != captured.kernel.build || !copied.insert(memory.id).second)
      continue;
    size_t size = 0;
    void* address = nullptr;
    check(device.extension_function<GetVariablePointer>(kGetVariablePointer)(
              device.id, kernel.program, memory.variable.c_str(), &size, &address),
          "find the program-scope variable " + memory.variable);
    if (size != memory.size)
      cannot_run_here("the program-scope variable {} has another size here", memory.variable);
    Storage& storage = session_.memory.hand_over({memory.id}).storage;
    std::vector<std::byte> bytes(size);
    if (into_program) storage.read(0, bytes);
    check(device.extension_function<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL")(
              device.queue.get(), CL_TRUE, into_program ? address : bytes.data(),
              into_program ? bytes.data() : address, size, 0, nullptr, nullptr),
          "copy a program-scope variable");
    if (!into_program) storage.write(0, bytes);
  }
}

void ReadyLaunch::check_limits() const {
  const Device& device = session_.device;
  const auto used =
      query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.handle.get(), device.id, CL_KERNEL_LOCAL_MEM_SIZE);
  const auto available = device.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  if (used > available) {
    const bool has_local_argument =
        std::ranges::count(captured.arguments, TypedArgument::Kind::kLocal, &TypedArgument::kind) > 0;
    cannot_run_here("{} of local memory exceeds the device's CL_DEVICE_LOCAL_MEM_SIZE of {}{}",
                    format_bytes(used), format_bytes(available),
                    has_local_argument ? flags_to_fit(items_in(local) * available / used) : "");
  }
}

std::string ReadyLaunch::flags_to_fit(uint64_t most_items) const {
  const WorkSize& most_extents = session_.device.info.max_item_sizes;
  WorkSize fitting = local;
  const auto shrink = [&](size_t axis) {
    for (--fitting[axis]; global[axis] % fitting[axis] != 0;) --fitting[axis];
  };
  for (size_t axis = 0; axis < std::min(fitting.size(), most_extents.size()); ++axis) {
    while (fitting[axis] > std::max<uint64_t>(most_extents[axis], 1)) shrink(axis);
  }
  while (items_in(fitting) > std::max<uint64_t>(most_items, 1))
    shrink(std::ranges::max_element(fitting) - fitting.begin());
  if (fitting == local) return "";
  std::string flags = "; try --local " + format_work_size(fitting);
  for (const ArgumentEdit& edit :
       shrunk_local_arguments(captured.arguments, captured.launch.site->local, fitting))
    flags += " --arg " + shell_quote(edit.text());
  WorkSize spanned = global;
  for (size_t axis = 0; axis < fitting.size(); ++axis) {
    if (spanned[axis] == local[axis]) spanned[axis] = fitting[axis];
  }
  if (spanned == global) return flags;
  return fmt::format("{}, and if one work-group must span the work, --global {}", flags,
                     format_work_size(spanned));
}

// The work-group limit is no reason to hold a launch back: rusticl runs larger groups than it reports.
void ReadyLaunch::explain_refusal(cl_int status) const {
  if (is_one_of(status, {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY})) {
    uint64_t bytes = 0;
    for (const Block& block : session_.memory.layout().blocks) bytes += block.size();
    cannot_run_here("the driver lacks memory for the launch, whose arguments take {}: {}",
                    format_bytes(bytes), error_name(status));
  }
  // The errors that the specification gives for a work-group that is too large.
  const bool may_be_size =
      is_one_of(status, {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES});
  const auto most = query<size_t>(clGetKernelWorkGroupInfo, kernel.handle.get(), session_.device.id,
                                  CL_KERNEL_WORK_GROUP_SIZE);
  const std::string advice = may_be_size ? flags_to_fit(most != 0 ? most : UINT64_MAX) : "";
  if (may_be_size && most != 0 && items_in(local) > most) {
    cannot_run_here("work-groups of {} exceed the kernel's CL_KERNEL_WORK_GROUP_SIZE of {} on this device{}",
                    format_work_size(local), most, advice);
  }
  const bool is_uneven = status == CL_INVALID_WORK_GROUP_SIZE && !local.empty() && !divides(local, global);
  cannot_run_here("the driver refused to launch {} work-items in groups of {}: {}{}",
                  format_work_size(global), format_work_size(local), error_name(status),
                  is_uneven ? "; give a --local that divides the --global size" : advice);
}

void ReadyLaunch::enqueue(cl_event* event) const {
  const format::Site& site = *captured.launch.site;
  const cl_int status =
      clEnqueueNDRangeKernel(session_.device.queue.get(), kernel.handle.get(), global.size(),
                             or_null(site.offset), global.data(), or_null(local), 0, nullptr, event);
  if (status != CL_SUCCESS) explain_refusal(status);
}

RunTime ReadyLaunch::run() {
  copy_variables(true);
  // The timeout should not count the generation of code.
  const bool specializes =
      !std::exchange(has_run_, true) && session_.device.info.quirks().compiles_at_first_launch;
  session_.activity.enter(specializes ? Stage::kSpecializing : Stage::kRunning);
  const double start = seconds_now();
  cl_event event = nullptr;
  enqueue(&event);
  const EventHandle owned(event);
  if (specializes &&
      clSetEventCallback(event, CL_RUNNING, on_kernel_started, &session_.activity) != CL_SUCCESS)
    session_.activity.enter(Stage::kRunning);
  const cl_int finished = clFinish(session_.device.queue.get());
  const double host_ns = (seconds_now() - start) * 1e9;
  session_.activity.enter(Stage::kPreparing);
  const cl_int status =
      std::min(finished, query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS));
  if (status < 0) throw Refusal(DeviceFault{true, status});
  copy_variables(false);
  const auto started = query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  const auto ended = query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  return {host_ns, ended > started ? static_cast<double>(ended - started) : 0};
}

}  // namespace clc::replay

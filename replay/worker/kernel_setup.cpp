#include "replay/worker/kernel_setup.hpp"

#include <algorithm>

#include "common/base/text.hpp"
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

}  // namespace

KernelSetup::KernelSetup(Session& session, const CapturedLaunch& captured, const SourceEdit& source,
                         Relocate relocate)
    : session_(session), captured_(captured), source_(source), relocate_(std::move(relocate)) {
  require_argument_features(session_.device, captured_.process.device_of(captured_.launch),
                            captured_.arguments);
}

bool KernelSetup::has_state() const {
  return !session_.types.of(*captured_.program).program_variables.empty();
}

ReadyKernel KernelSetup::prepare(const Variant& variant, bool anew) const {
  session_.activity.enter(Stage::kBuilding);
  const BuiltProgram& program =
      session_.programs.get({*captured_.program, captured_.process.device_of(captured_.launch),
                             captured_.kernel.name, variant, source_, captured_.arguments},
                            anew && has_state());
  ReadyKernel kernel{.handle = create_kernel(program, variant),
                     .program = program.handle.get(),
                     .build_ns = program.build_ns};
  session_.activity.enter(Stage::kPreparing);
  const format::Site& site = *captured_.launch.site;
  kernel.global = variant.global.empty() ? site.global : variant.global;
  if (kernel.global.size() != site.global.size())
    cannot_run_here("--global has {}, and the launch has {}", count_of(kernel.global.size(), "dimension"),
                    site.global.size());
  kernel.local = local_size(kernel.handle.get(), variant);
  try {
    kernel.edited = edited_arguments(captured_.arguments, variant.arguments);
  } catch (const Error& error) {
    cannot_run_here("{}", error.what());
  }
  for (size_t i = 0; i < captured_.arguments.size(); ++i) {
    if (captured_.arguments[i].memory == nullptr) set_plain_argument(kernel, i);
  }
  check_limits(kernel);
  return kernel;
}

KernelHandle KernelSetup::create_kernel(const BuiltProgram& program, const Variant& variant) const {
  const auto refuse = [](std::string reason) { throw Refusal({Status::kBuildFailed, std::move(reason)}); };
  cl_int status = CL_SUCCESS;
  KernelHandle kernel(clCreateKernel(program.handle.get(), captured_.kernel.name.c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) refuse_renamed_kernel(program.handle.get(), captured_.kernel.name);
  if (status == CL_INVALID_KERNEL_NAME && variant.changes_program()) {
    refuse(fmt::format("the changed program has no kernel named {}", captured_.kernel.name));
  }
  check(status, "create the kernel");

  const auto edited = program.changed_types.kernels.find(captured_.kernel.name);
  if (edited != program.changed_types.kernels.end()) {
    if (const auto original = session_.types.signature(captured_.process, captured_.kernel)) {
      const std::string change = signature_change(*original, edited->second);
      if (!change.empty()) refuse("the kernel's signature has changed: " + change);
    }
  }
  const auto count = query<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
  if (count != captured_.arguments.size()) {
    refuse(fmt::format("the kernel takes {} here, and the launch has {}", count_of(count, "argument"),
                       captured_.arguments.size()));
  }
  return kernel;
}

std::vector<uint64_t> KernelSetup::local_size(cl_kernel kernel, const Variant& variant) const {
  const size_t dimensions = captured_.launch.site->global.size();
  if (variant.driver_picks_local) return {};
  if (!variant.local.empty()) {
    if (variant.local.size() == dimensions) return variant.local;
    cannot_run_here("--local has {}, and the launch has {}", count_of(variant.local.size(), "dimension"),
                    dimensions);
  }
  // A changed program may require another size, as when a tile's edge is a macro.
  const auto required = query<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, kernel, session_.device.id,
                                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] == 0 || (!variant.changes_program() && !captured_.launch.site->local.empty()))
    return captured_.launch.site->local;
  return {required.begin(), required.begin() + std::min(dimensions, required.size())};
}

std::string KernelSetup::relocated_value(const TypedArgument& argument, std::string bytes) const {
  // An integer is an address only if it leads to memory that the kernel was told it may reach that way.
  if (argument.type->kind == Type::Kind::kScalar && argument.type->scalar != Scalar::kPointer) {
    const auto holds_it = [&](format::Id id) {
      const format::Memory& memory = captured_.process.memory.at(id);
      return load<uint64_t>(bytes.data()) - memory.address <= memory.size;
    };
    if (bytes.size() != 8 || std::ranges::none_of(captured_.launch.snapshot->inputs.indirect, holds_it))
      return bytes;
  }
  relocate_(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void KernelSetup::set_value(const ReadyKernel& kernel, size_t index, std::string bytes) const {
  const TypedArgument& argument = captured_.arguments[index];
  bytes = relocated_value(argument, std::move(bytes));
  check(clSetKernelArg(kernel.handle.get(), index, bytes.size(), bytes.data()),
        "take argument " + argument.name);
}

const TypedArgument& KernelSetup::argument_of(const ReadyKernel& kernel, size_t index) const {
  return kernel.edited.contains(index) ? kernel.edited.at(index) : captured_.arguments[index];
}

void KernelSetup::set_plain_argument(ReadyKernel& kernel, size_t index) const {
  using Kind = TypedArgument::Kind;
  const TypedArgument& argument = argument_of(kernel, index);
  const auto set = [&](size_t size, const void* value) {
    check(clSetKernelArg(kernel.handle.get(), index, size, value), "take argument " + argument.name);
  };
  if (argument.kind == Kind::kValue) {
    set_value(kernel, index, argument.bytes);
  } else if (argument.kind == Kind::kLocal) {
    set(kernel.edited.contains(index)
            ? argument.size
            : grown_local_bytes(argument.size, captured_.launch.site->local, kernel.local),
        nullptr);
  } else if (argument.kind == Kind::kSampler) {
    const format::Sampler& like = *argument.sampler;
    cl_sampler sampler = create("create a sampler", clCreateSampler, session_.device.context.get(),
                                like.normalized, like.addressing, like.filter);
    kernel.samplers.emplace_back(sampler);
    set(sizeof sampler, &sampler);
  } else {
    set(sizeof(cl_mem), nullptr);
  }
}

void KernelSetup::check_limits(const ReadyKernel& kernel) const {
  const Device& device = session_.device;
  const auto used =
      query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.handle.get(), device.id, CL_KERNEL_LOCAL_MEM_SIZE);
  const auto available = device.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  if (used > available) {
    const bool has_local_argument =
        std::ranges::count(captured_.arguments, TypedArgument::Kind::kLocal, &TypedArgument::kind) > 0;
    cannot_run_here(
        "{} of local memory is past the device's CL_DEVICE_LOCAL_MEM_SIZE of {}{}", format_bytes(used),
        format_bytes(available),
        has_local_argument ? flags_to_fit(kernel, items_in(kernel.local) * available / used) : "");
  }
}

std::string KernelSetup::flags_to_fit(const ReadyKernel& kernel, uint64_t most_items) const {
  const WorkSize& most_extents = session_.device.info.max_item_sizes;
  WorkSize local = kernel.local;
  const auto shrink = [&](size_t axis) {
    for (--local[axis]; kernel.global[axis] % local[axis] != 0;) --local[axis];
  };
  for (size_t axis = 0; axis < std::min(local.size(), most_extents.size()); ++axis) {
    while (local[axis] > std::max<uint64_t>(most_extents[axis], 1)) shrink(axis);
  }
  while (items_in(local) > std::max<uint64_t>(most_items, 1))
    shrink(std::ranges::max_element(local) - local.begin());
  if (local == kernel.local) return "";
  std::string flags = "; try --local " + format_work_size(local);
  for (const ArgumentEdit& edit :
       shrunk_local_arguments(captured_.arguments, captured_.launch.site->local, local))
    flags += " --arg " + shell_quote(edit.text());
  WorkSize global = kernel.global;
  for (size_t axis = 0; axis < local.size(); ++axis) {
    if (global[axis] == kernel.local[axis]) global[axis] = local[axis];
  }
  if (global == kernel.global) return flags;
  return fmt::format("{}, and if one work-group must span the work, --global {}", flags,
                     format_work_size(global));
}

// The work-group limit is no reason to hold a launch back: rusticl runs larger groups than it reports.
void KernelSetup::explain_refusal(const ReadyKernel& kernel, cl_int status) const {
  const auto most = query<size_t>(clGetKernelWorkGroupInfo, kernel.handle.get(), session_.device.id,
                                  CL_KERNEL_WORK_GROUP_SIZE);
  const std::string advice = flags_to_fit(kernel, most != 0 ? most : UINT64_MAX);
  if (most != 0 && items_in(kernel.local) > most) {
    cannot_run_here(
        "work-groups of {} are past the kernel's CL_KERNEL_WORK_GROUP_SIZE of {} on this device{}",
        format_work_size(kernel.local), most, advice);
  }
  const bool is_uneven = !kernel.local.empty() && !divides(kernel.local, kernel.global);
  cannot_run_here("the driver refused to launch {} work-items in groups of {}: {}{}",
                  format_work_size(kernel.global), format_work_size(kernel.local), error_name(status),
                  is_uneven ? "; give a --local that divides the --global size" : advice);
}

void KernelSetup::enqueue(const ReadyKernel& kernel, cl_event* event) const {
  const format::Site& site = *captured_.launch.site;
  const cl_int status = clEnqueueNDRangeKernel(
      session_.device.queue.get(), kernel.handle.get(), kernel.global.size(), or_null(site.offset),
      kernel.global.data(), or_null(kernel.local), 0, nullptr, event);
  if (status != CL_SUCCESS) explain_refusal(kernel, status);
}

EventHandle KernelSetup::run(ReadyKernel& kernel) const {
  // The timeout should not count the generation of code.
  const bool specializes =
      !std::exchange(kernel.has_run, true) && session_.device.info.quirks().compiles_at_first_launch;
  session_.activity.enter(specializes ? Stage::kSpecializing : Stage::kRunning);
  cl_event event = nullptr;
  enqueue(kernel, &event);
  EventHandle owned(event);
  if (specializes &&
      clSetEventCallback(event, CL_RUNNING, on_kernel_started, &session_.activity) != CL_SUCCESS) {
    session_.activity.enter(Stage::kRunning);
  }
  const cl_int finished = clFinish(session_.device.queue.get());
  session_.activity.enter(Stage::kPreparing);
  const cl_int status =
      std::min(finished, query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS));
  if (status < 0) throw Refusal({Status::kCrashed, "the kernel failed on the device: " + error_name(status)});
  return owned;
}

}  // namespace clc::replay

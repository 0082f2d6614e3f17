#include "replay/worker/programs.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "replay/engine/build_options.hpp"
#include "replay/worker/features.hpp"
#include "replay/worker/source_edit.hpp"

namespace clc::replay {
namespace {

using format::Origin;

[[noreturn]] void refuse_binary(cl_int status) {
  cannot_run_here(
      "the program is a binary that this driver does not accept ({}); capture with --reject-binaries",
      error_name(status));
}

std::string first_error_in(const std::string& log) {
  for (const std::string& line : split(log, '\n')) {
    if (lowercase(line).find("error") != std::string::npos) return std::string(trim(line));
  }
  return "";
}

// The front end refuses an edit that is malformed, and a captured source that is past a limit.
template <typename Question>
auto ask_front_end(Status if_refused, Question question) {
  try {
    return question();
  } catch (const Error& error) {
    throw Refusal({if_refused, error.what()});
  }
}

// Runs a build step, and adds its time to the program's.
template <typename Step>
void timed_step(BuiltProgram& built, Step step) {
  const double start = seconds_now();
  step();
  built.build_ns += (seconds_now() - start) * 1e9;
}

}  // namespace

const BuiltProgram& Programs::get(const BuildOrder& order, bool anew) {
  const format::Program& program = order.program.portable();
  // In a linked program, --source replaces the part that defines the kernel.
  const std::string replaced = !order.variant.new_source ? "" : program.inputs.empty() ? "*" : order.kernel;
  const std::string edit =
      order.variant.new_source ? hash128(bytes_of(order.source.text)).hex() + order.source.path.string() : "";
  const std::string key = fmt::format("{} {} {} {}", program.key, replaced, edit, order.variant.options);
  if (anew) cache_.erase(key);
  if (!cache_.contains(key)) {
    try {
      BuiltProgram built;
      built.handle = build(order, {program, true, order.variant.new_source}, built);
      cache_.emplace(key, std::move(built));
    } catch (const Refusal& refusal) {
      cache_.emplace(key, refusal.outcome);
    }
  }
  if (const auto* failure = std::get_if<Outcome>(&cache_.at(key))) throw Refusal(*failure);
  return std::get<BuiltProgram>(cache_.at(key));
}

ProgramHandle Programs::build(const BuildOrder& order, const Unit& unit, BuiltProgram& built) {
  const Origin origin = unit.program.build.origin;
  if (origin == Origin::Linked) return link(order, unit, built);
  ProgramHandle handle;
  if (unit.replaced && frontend::is_spirv(order.source.text)) {
    handle = from_spirv(order.source.text, unit);
    built.changed_types =
        ask_front_end(Status::kBuildFailed, [&] { return frontend::types_of_spirv(order.source.text); });
  } else if (unit.replaced || origin == Origin::Source) {
    handle = from_source(order, unit, built);
  } else if (origin == Origin::Il) {
    handle = from_spirv(capture_.read_program_file(unit.program.build.files.at(0)->file), unit);
  } else if (origin == Origin::Binary) {
    handle = from_binary(order, unit);
    if (!unit.executable) return handle;
  } else {
    cannot_run_here("a built-in kernel has no code that a capture could hold");
  }
  cl_int status = CL_SUCCESS;
  // Two versions of one vendor's driver need not know the same options.
  for (const bool only_specified : {false, true}) {
    const std::string options = options_for(order, unit, only_specified);
    timed_step(built, [&] {
      status = unit.executable
                   ? clBuildProgram(handle.get(), 1, &device_.id, options.c_str(), nullptr, nullptr)
                   : clCompileProgram(handle.get(), 1, &device_.id, options.c_str(), 0, nullptr, nullptr,
                                      nullptr, nullptr);
    });
    if (status != CL_INVALID_BUILD_OPTIONS && status != CL_INVALID_COMPILER_OPTIONS) break;
  }
  check_build(status, handle.get(), order, unit);
  return handle;
}

ProgramHandle Programs::link(const BuildOrder& order, const Unit& unit, BuiltProgram& built) {
  std::vector<ProgramHandle> parts;
  std::vector<cl_program> handles;
  bool found = false;
  for (const format::Program* input : unit.program.inputs) {
    const bool replaced = unit.replaced && (unit.program.inputs.size() == 1 ||
                                            types_.of(*input).kernels.contains(order.kernel));
    found |= replaced;
    parts.push_back(build(order, {input->portable(), false, replaced}, built));
    handles.push_back(parts.back().get());
  }
  if (unit.replaced && !found)
    cannot_run_here("cannot tell which linked part of the program --source replaces");
  const std::string options = options_for(order, unit);
  cl_int status = CL_SUCCESS;
  ProgramHandle linked;
  timed_step(built, [&] {
    linked.reset(clLinkProgram(device_.context.get(), 1, &device_.id, options.c_str(), handles.size(),
                               handles.data(), nullptr, nullptr, &status));
  });
  check_build(status, linked.get(), order, unit);
  return linked;
}

ProgramHandle Programs::from_source(const BuildOrder& order, const Unit& unit, BuiltProgram& built) {
  const format::Build& record = unit.program.build;
  const SourceTree tree = record.origin == Origin::Source ? capture_.source_tree(unit.program) : SourceTree();
  const frontend::Macros& macros = order.captured_device.macros;
  const std::string options = options_for(order, unit);
  const auto flattened = [&] {
    return unit.replaced ? flatten_edit(order.source, tree, options, macros) : frontend::flatten(tree);
  };
  const std::string source =
      yield_to_options(ask_front_end(unit.replaced ? Status::kBuildFailed : Status::kSkipped, flattened),
                       order.variant.options);
  if (unit.replaced || !order.variant.options.empty()) {
    try {
      built.changed_types.kernels.merge(frontend::types_of_source(source, options, macros).kernels);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver's build log will say it better
    }
  }
  const char* text = source.c_str();
  const size_t size = source.size();
  return ProgramHandle(
      create("create a program", clCreateProgramWithSource, device_.context.get(), 1, &text, &size));
}

ProgramHandle Programs::from_spirv(const std::string& module, const Unit& unit) const {
  const bool in_core = device_.version >= 210;
  if ((!in_core && !device_.has("cl_khr_il_program")) ||
      query_text(clGetDeviceInfo, device_.id, CL_DEVICE_IL_VERSION).empty()) {
    cannot_run_here("the device lacks SPIR-V support (cl_khr_il_program)");
  }
  const auto function =
      in_core ? clCreateProgramWithIL
              : device_.extension_function<decltype(&clCreateProgramWithIL)>("clCreateProgramWithILKHR");
  ProgramHandle handle(
      create("load the SPIR-V module", function, device_.context.get(), module.data(), module.size()));
  for (const auto& constant : unit.program.build.specializations) {
    if (device_.version < 220) cannot_run_here("the device lacks specialization constants (OpenCL 2.2)");
    const cl_int status = clSetProgramSpecializationConstant(handle.get(), constant->id,
                                                             constant->value.size(), constant->value.data());
    if (status != CL_INVALID_SPEC_ID || !unit.replaced) check(status, "set a specialization constant");
  }
  return handle;
}

ProgramHandle Programs::from_binary(const BuildOrder& order, const Unit& unit) const {
  const format::Build& record = unit.program.build;
  const size_t index = std::ranges::find(record.devices, order.captured_device.id) - record.devices.begin();
  const std::string binary =
      capture_.read_program_file(record.files.at(index < record.files.size() ? index : 0)->file);
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  ProgramHandle handle(
      clCreateProgramWithBinary(device_.context.get(), 1, &device_.id, &size, &bytes, nullptr, &status));
  if (status != CL_SUCCESS) refuse_binary(status);
  return handle;
}

std::string Programs::options_for(const BuildOrder& order, const Unit& unit, bool only_specified) {
  const format::Build& record = unit.program.build;
  const bool compiles = record.origin != Origin::Linked && (record.origin != Origin::Binary || unit.replaced);
  if (!order.variant.options.empty() && record.origin == Origin::Binary && !compiles && unit.executable) {
    cannot_run_here("build options cannot change a binary; capture with --reject-binaries");
  }
  const BuildOptions options =
      replay_options(record.options, compiles ? order.variant.options : "",
                     only_specified || order.captured_device.platform != device_.info.platform);
  if (!options.dropped.empty()) {
    notes_.push_back(fmt::format("dropped vendor build options for {}: {}", device_.info.name,
                                 join(options.dropped, " ")));
  }
  return options.text;
}

void Programs::check_build(cl_int status, cl_program program, const BuildOrder& order,
                           const Unit& unit) const {
  if (status == CL_SUCCESS) return;
  if (!unit.replaced && needs_foreign_binary(unit.program)) refuse_binary(status);
  const format::Build& record = unit.program.build;
  const std::string log =
      program != nullptr ? query_text(clGetProgramBuildInfo, program, device_.id, CL_PROGRAM_BUILD_LOG) : "";
  const std::string feature = feature_behind_failure(device_, order.captured_device, record.options, log);
  if (!feature.empty() && !unit.replaced) {
    throw Refusal(
        {Status::kSkipped, fmt::format("the device lacks {}, which the program needs", feature), log});
  }
  std::string reason = first_error_in(log);
  if (reason.empty()) reason = error_name(status);
  if (!record.header_problem.empty()) reason += "; headers may be missing: " + record.header_problem;
  throw Refusal({Status::kBuildFailed, reason, log});
}

}  // namespace clc::replay

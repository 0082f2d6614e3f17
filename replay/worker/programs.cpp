#include "replay/worker/programs.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "format/schema/layout.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/added_macros.hpp"
#include "launch/change/build_options.hpp"
#include "launch/change/source_edit.hpp"
#include "replay/engine/approximations.hpp"
#include "replay/engine/linked_parts.hpp"
#include "replay/engine/oclgrind.hpp"
#include "replay/worker/features.hpp"

namespace clc::replay {
namespace {

using format::Origin;

[[noreturn]] void refuse_binary(cl_int status) {
  cannot_run_here(
      "the program is a binary that this driver does not accept ({}); capture with --reject-binaries",
      error_name(status));
}

// The front end refuses an edit that is malformed, and a captured source that is past a limit.
template <typename Question>
auto ask_front_end(bool is_of_edit, Question question) {
  try {
    return question();
  } catch (const Error& error) {
    throw is_of_edit ? Refusal(BuildFailure{error.what()}) : Refusal(Lack{error.what()});
  }
}

bool is_linked_from(const format::Program& program, const std::string& id) {
  return std::ranges::any_of(program.inputs, [&](const format::Program* input) {
    return input->portable().id() == id || is_linked_from(input->portable(), id);
  });
}

// Runs a build step, and adds its time to the program's.
template <typename Step>
void timed_step(BuiltProgram& built, Step step) {
  const double start = seconds_now();
  step();
  built.build_ns += (seconds_now() - start) * 1e9;
}

}  // namespace

std::string BuildOrder::key() const {
  // In a linked program, --source replaces the part that defines the kernel.
  const std::string replaced = !variant.new_source ? "" : program.portable().inputs.empty() ? "*" : kernel;
  const std::string edit =
      variant.new_source ? hash128(bytes_of(source.text)).hex() + source.path.string() : "";
  return fmt::format("{} {} {} {} {} {}", variant.edition, program.portable().key, replaced, edit,
                     variant.options, join(variant.without, " "));
}

const BuiltProgram& Programs::get(const BuildOrder& order, bool anew) {
  const format::Program& program = order.program.portable();
  const std::string key = order.key();
  if (order.variant.edition != 0 && std::exchange(edition_, order.variant.edition) != order.variant.edition)
    std::erase_if(cache_, [](const auto& entry) { return !entry.first.starts_with("0 "); });
  if (anew) cache_.erase(key);
  if (!cache_.contains(key)) {
    try {
      BuiltProgram built;
      built.handle = build(order, {program, true, order.variant.new_source ? &order.source : nullptr}, built);
      cache_.emplace(key, std::move(built));
    } catch (const Refusal& refusal) {
      cache_.emplace(key, refusal);
    }
  }
  if (const auto* failure = std::get_if<Refusal>(&cache_.at(key))) throw Refusal(*failure);
  return std::get<BuiltProgram>(cache_.at(key));
}

ProgramHandle Programs::build(const BuildOrder& order, const Unit& unit, BuiltProgram& built) {
  const Origin origin = unit.program.build.origin;
  if (origin == Origin::Linked) return link(order, unit, built);
  ProgramHandle handle;
  Surroundings around;
  if (const std::string module =
          ask_front_end(true, [&] { return unit.edit != nullptr ? module_in(*unit.edit) : ""; });
      !module.empty()) {
    handle = from_spirv(module, order, unit);
    built.changed_types.kernels.merge(
        ask_front_end(true, [&] { return frontend::types_of_spirv(module); }).kernels);
  } else if (unit.edit != nullptr || origin == Origin::Source) {
    handle = from_source(order, unit, built, around);
  } else if (origin == Origin::Il) {
    handle = from_spirv(capture_.read_program_file(unit.program.build.files.at(0)->file), order, unit);
  } else if (origin == Origin::Binary) {
    handle = from_binary(order, unit);
    if (!unit.executable) return handle;
  } else {
    cannot_run_here("a built-in kernel has no code that a capture could hold");
  }
  cl_int status = CL_SUCCESS;
  // Two versions of one vendor's driver need not know the same options.
  for (const bool only_specified : {false, true}) {
    std::string options = options_for(order, unit, only_specified);
    if (around.has_added_headers) options = frontend::without_include_options(options, device_.info.quirks());
    if (around.headers) options = around.headers->options_with_headers(options);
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

  const auto listed = frontend::parts_of_listing(unit.edit != nullptr ? unit.edit->text : "");
  for (const auto& [id, text] : listed) {
    if (unit.executable && !is_linked_from(unit.program, id))
      throw Refusal(BuildFailure{
          fmt::format("the edit has a part for program {}, which is not linked into this one", id)});
  }
  const auto edits = edits_of_parts(types_, unit.program, unit.edit, order.kernel);
  if (unit.edit != nullptr && listed.empty() &&
      std::ranges::none_of(edits, &std::optional<SourceEdit>::has_value))
    cannot_run_here("cannot tell which linked part of the program --source replaces");
  for (const std::optional<SourceEdit>& edit : edits) {
    parts.push_back(
        build(order, {unit.program.inputs[parts.size()]->portable(), false, edit ? &*edit : nullptr}, built));
    handles.push_back(parts.back().get());
  }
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

Programs::LaidOut Programs::lay_out(const BuildOrder& order, const Unit& unit) const {
  const format::Build& record = unit.program.build;
  SourceTree tree = record.origin == Origin::Source ? capture_.source_tree(unit.program) : SourceTree();
  const frontend::Macros& macros = order.captured_device.macros;
  const std::string& added = order.variant.options;
  const std::string options =
      with_added_options(frontend::in_common_spelling(record.options, quirks_of(unit.program)), added);
  frontend::SourceLayout layout{captured_options(unit, added, false).macros};
  for (const frontend::BuildOption& option : frontend::parse_options(added)) {
    if (option.flag == "-U" && !layout.macros.empty()) layout.macros += option.as_directive();
  }
  layout.macros += prelude_without(order.variant.without);
  bool has_added_headers = false;
  frontend::SourceFiles files = ask_front_end(unit.edit != nullptr, [&] {
    if (unit.edit != nullptr) tree = tree_of_edit(*unit.edit, tree, options, macros);
    // A header that only the driver reads could define a macro again.
    has_added_headers =
        unit.edit != nullptr || (!frontend::macros_defined_by(added).empty() &&
                                 add_found_headers(tree, record.header_problem, options, macros));
    yield_to_options(tree, added);

    return frontend::lay_out_files(tree, layout);
  });
  return {std::move(tree), std::move(files), options, has_added_headers};
}

Programs::Sources Programs::sources_of(const BuildOrder& order) {
  Sources sources;
  add_sources(order, {order.program.portable(), true, order.variant.new_source ? &order.source : nullptr},
              sources);
  return sources;
}

void Programs::add_sources(const BuildOrder& order, const Unit& unit, Sources& into) {
  const format::Build& record = unit.program.build;
  if (record.origin == Origin::Linked) {
    const auto edits = edits_of_parts(types_, unit.program, unit.edit, order.kernel);
    for (size_t index = 0; index < edits.size(); ++index)
      add_sources(order,
                  {unit.program.inputs[index]->portable(), false, edits[index] ? &*edits[index] : nullptr},
                  into);
    into.link_options = options_for(order, unit);
    return;
  }
  if (unit.edit != nullptr ? !module_in(*unit.edit).empty() : record.origin == Origin::Il)
    cannot_run_here("it is SPIR-V, and only OpenCL C can be instrumented");
  if (unit.edit == nullptr && record.origin != Origin::Source)
    cannot_run_here("it is a binary, and only OpenCL C can be instrumented; capture with --reject-binaries");
  LaidOut laid_out = lay_out(order, unit);
  const SourceLine name =
      unit.edit != nullptr
          ? SourceLine{unit.edit->path.empty() ? "source" : unit.edit->path.string()}
          : SourceLine{.file = (fs::path(format::kProgramsFolder) / record.files.at(0)->file).string(),
                       .is_stored = true};
  into.units.push_back({std::move(laid_out.files), laid_out.options, options_for(order, unit), name});
}

ProgramHandle Programs::from_source(const BuildOrder& order, const Unit& unit, BuiltProgram& built,
                                    Surroundings& around) {
  const auto [tree, files, options, has_added_headers] = lay_out(order, unit);
  around.has_added_headers = has_added_headers;
  if (unit.edit != nullptr || !order.variant.options.empty()) {
    try {
      built.changed_types.kernels.merge(
          frontend::types_of_tree(tree, options, order.captured_device.macros).kernels);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver's build log will say it better
    }
  }
  // Even with none, since a __has_include must not find what the application's did not.
  if (!files.headers.empty() || frontend::may_include(files.source, options)) around.headers.emplace(files);
  const std::string source = files.source + oclgrind_epilogue();
  const char* text = source.c_str();
  const size_t size = source.size();
  return ProgramHandle(
      create("create a program", clCreateProgramWithSource, device_.context.get(), 1, &text, &size));
}

ProgramHandle Programs::from_spirv(const std::string& given, const BuildOrder& order,
                                   const Unit& unit) const {
  const std::string module =
      ask_front_end(false, [&] { return spirv_without(given, order.variant.without); });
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
    if (status != CL_INVALID_SPEC_ID || unit.edit == nullptr) check(status, "set a specialization constant");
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

PassedOptions Programs::captured_options(const Unit& unit, std::string_view added,
                                         bool only_specified) const {
  const format::Device& captured = *unit.program.device;
  const bool is_same_platform = captured.platform == device_.info.platform;
  const Quirks driver = quirks_of(unit.program);
  return passed_options(
      without_macros(unit.program.build.options, frontend::macros_defined_by(added), driver), driver,
      {.is_same_driver = is_same_platform && captured.driver == device_.info.driver,
       .takes_vendor_options = is_same_platform && !only_specified});
}

std::string Programs::options_for(const BuildOrder& order, const Unit& unit, bool only_specified) {
  const format::Build& record = unit.program.build;
  const bool compiles =
      record.origin != Origin::Linked && (record.origin != Origin::Binary || unit.edit != nullptr);
  if ((!order.variant.options.empty() || !order.variant.without.empty()) && record.origin == Origin::Binary &&
      !compiles && unit.executable) {
    cannot_run_here("build options cannot change a binary; capture with --reject-binaries");
  }
  const std::string added = compiles ? order.variant.options : "";
  const PassedOptions passed = captured_options(unit, added, only_specified);
  if (!passed.unknown.empty()) notes_.push_back(passed.remark());
  if (!passed.of_vendor.empty()) {
    notes_.push_back(fmt::format("dropped vendor build options for {}: {}", device_.info.name,
                                 join(passed.of_vendor, " ")));
  }
  return options_without(trim(passed.text + " " + added), order.variant.without);
}

void Programs::check_build(cl_int status, cl_program program, const BuildOrder& order,
                           const Unit& unit) const {
  if (status == CL_SUCCESS) return;
  if (unit.edit == nullptr && needs_foreign_binary(unit.program)) refuse_binary(status);
  const format::Build& record = unit.program.build;
  const std::string log =
      program != nullptr ? query_text(clGetProgramBuildInfo, program, device_.id, CL_PROGRAM_BUILD_LOG) : "";
  const std::string feature = feature_behind_failure(device_, order.captured_device, record.options, log);
  if (!feature.empty() && unit.edit == nullptr) {
    throw Refusal(Lack{fmt::format("the device lacks {}, which the program needs", feature)}, log);
  }
  const std::string error = first_error_in(log);
  Refusal refusal(BuildFailure{error.empty() ? error_name(status) : error}, log);
  if (!record.header_problem.empty()) refusal.evidence.add(HeadersMissing{record.header_problem});
  throw Refusal(refusal);
}

}  // namespace clc::replay

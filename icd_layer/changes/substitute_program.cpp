#include "icd_layer/changes/substitute_program.hpp"

#include "common/base/text.hpp"
#include "format/schema/program_key.hpp"
#include "frontend/text/listing.hpp"
#include "frontend/text/options.hpp"
#include "icd_layer/changes/binary_origins.hpp"
#include "launch/change/added_macros.hpp"
#include "launch/change/build_options.hpp"
#include "launch/change/source_edit.hpp"

namespace clc::layer {
namespace {

using format::Origin;

// None where the front end fails: the driver has the last word on what builds.
frontend::ProgramTypes types_of_build(const Api& api, const Build& given) try {
  const Build& build = portable(given);
  const Recipe& recipe = *build.recipe;
  const Device& device = device_of(api, given.devices.front());
  if (build.origin == Origin::Il) return frontend::types_of_spirv(recipe.files.at(0).text);
  if (build.origin == Origin::Source) {
    return frontend::types_of_tree(recipe.files,
                                   frontend::in_common_spelling(recipe.request.options, device.quirks),
                                   device.record.macros);
  }
  frontend::ProgramTypes linked;
  for (const auto& input : recipe.request.inputs) linked.add(types_of_build(api, *input));
  return linked;
} catch (const Error&) {
  return {};
}

class SubstituteBuilder {
 public:
  struct Made {
    std::shared_ptr<_cl_program> handle;
    std::shared_ptr<Build> build;
  };

  SubstituteBuilder(const Api& api, cl_context context, const std::vector<cl_device_id>& devices,
                    const ProgramChange& change)
      : unread(frontend::macros_defined_by(change.options)),
        api_(api),
        context_(context),
        devices_(devices),
        change_(change) {}

  std::set<std::string> unread;  // of the macros that the change defines

  Made make(const Build& given, const SourceEdit* edit, bool is_executable) {
    const Build& original = portable(given);
    const auto program = std::make_shared<Program>();
    BuildRequest request{devices_, original.recipe->request.options, !is_executable};
    if (original.origin == Origin::BuiltIn) fail("it is built into the device");
    if (original.origin == Origin::Linked) return link(original, edit, program, request);
    describe(original, edit, *program, request);
    cl_program handle = create(*program, request.devices);
    const Made made{adopt(handle, program), record_build(api_, *program, request)};
    const uint64_t began_ns = recorder().now();
    const std::vector<cl_device_id>& devices = request.devices;
    const char* const flags = request.options.c_str();
    cl_int status = CL_SUCCESS;
    if (is_executable) {
      status = api_.clBuildProgram(handle, devices.size(), devices.data(), flags, nullptr, nullptr);
    } else if (program->origin != Origin::Binary) {
      status = api_.clCompileProgram(handle, devices.size(), devices.data(), flags, 0, nullptr, nullptr,
                                     nullptr, nullptr);
    }
    return finish(made, *program, status, began_ns);
  }

 private:
  void describe(const Build& original, const SourceEdit* edit, Program& program, BuildRequest& request) {
    const Recipe& recipe = *original.recipe;
    const std::string module = edit != nullptr ? module_in(*edit) : "";
    program.origin = !module.empty() ? Origin::Il : edit != nullptr ? Origin::Source : original.origin;
    if (program.origin == Origin::Binary) {
      if (!request.compile_only) fail("the program is a binary, which build options cannot change");
      program.binaries = recipe.binaries;
      return;
    }
    const Device& device = device_of(api_, request.devices.front());
    request.options = with_added_options(request.options, frontend::without_include_options(change_.options),
                                         device.quirks);
    if (program.origin == Origin::Il) {
      program.text = module.empty() ? recipe.files.at(0).text : module;
      program.specializations = recipe.specializations;
      return;
    }
    const std::string with_folders =
        frontend::in_common_spelling(recipe.request.options, device.quirks) + " " + change_.options;
    SourceTree tree =
        edit == nullptr ? recipe.files
                        : tree_of_edit(*edit, original.origin == Origin::Source ? recipe.files : SourceTree(),
                                       with_folders, device.record.macros);
    if (edit == nullptr) add_found_headers(tree, "", change_.options, device.record.macros);
    keep_common(unread,
                unread_macros(tree, frontend::in_common_spelling(recipe.request.options, device.quirks),
                              change_.options, device.record.macros));
    yield_to_options(tree, change_.options);
    program.text = tree.size() > 1 ? frontend::flatten(tree) : tree.at(0).text;
  }

  cl_program create(const Program& program, const std::vector<cl_device_id>& devices) const {
    cl_int status = CL_SUCCESS;
    const char* text = program.text.data();
    const size_t size = program.text.size();
    cl_program handle = nullptr;
    if (program.origin == Origin::Source)
      handle = api_.clCreateProgramWithSource(context_, 1, &text, &size, &status);
    if (program.origin == Origin::Il)
      handle = il_function(device_of(api_, devices.front()))(context_, text, size, &status);
    if (program.origin == Origin::Binary) {
      std::vector<cl_device_id> own;
      std::vector<size_t> sizes;
      std::vector<const unsigned char*> starts;
      for (const auto& [device, binary] : program.binaries) {
        own.push_back(device);
        sizes.push_back(binary.size());
        starts.push_back(reinterpret_cast<const unsigned char*>(binary.data()));
      }
      handle = api_.clCreateProgramWithBinary(context_, own.size(), own.data(), sizes.data(), starts.data(),
                                              nullptr, &status);
    }
    check(status, "creating its program");
    // An edit may have dropped a constant, so a refusal is no failure.
    for (const auto& [id, value] : program.specializations)
      api_.clSetProgramSpecializationConstant(handle, id, value.size(), value.data());
    return handle;
  }

  decltype(Api::clCreateProgramWithIL) il_function(const Device& device) const {
    if (device.version >= 210) return api_.clCreateProgramWithIL;
    void* const function =
        api_.clGetExtensionFunctionAddressForPlatform(device.platform, "clCreateProgramWithILKHR");
    if (function == nullptr) fail("the device lacks SPIR-V support (cl_khr_il_program)");
    return reinterpret_cast<decltype(Api::clCreateProgramWithIL)>(function);
  }

  // Where the edit is no listing of all parts.
  bool is_edited_part(const Build& part, const SourceEdit& edit) const {
    const ChangeTarget& target = change_.replacement->target;
    const auto is_in_edit = [&](const auto& kernel) {
      return matches_glob(target.kernel, kernel.first) && mentions(edit.text, kernel.first);
    };
    return is_named_by(target, part) || std::ranges::any_of(types_of_build(api_, part).kernels, is_in_edit);
  }

  Made link(const Build& original, const SourceEdit* edit, const std::shared_ptr<Program>& program,
            BuildRequest request) {
    const Builds& inputs = original.recipe->request.inputs;
    const auto listed = frontend::parts_of_listing(edit != nullptr ? edit->text : "");
    std::vector<Made> parts;
    std::vector<cl_program> handles;
    bool is_placed = false;
    for (const auto& input : inputs) {
      std::optional<SourceEdit> own;
      if (const auto text = listed.find(format::program_id(portable(*input).recipe->key));
          text != listed.end()) {
        own = {edit->path, text->second};
      } else if (edit != nullptr &&
                 (listed.empty() ? !is_placed && (inputs.size() == 1 || is_edited_part(*input, *edit))
                                 : portable(*input).origin == Origin::Linked)) {
        own = *edit;
      }
      is_placed |= own.has_value();
      parts.push_back(make(*input, own ? &*own : nullptr, false));
      handles.push_back(parts.back().handle.get());
      request.inputs.push_back(parts.back().build);
    }
    if (edit != nullptr && !is_placed && (listed.empty() || !request.compile_only))
      fail("cannot tell which linked part of the program it replaces; try --reject-binaries");
    request.compile_only = false;
    program->origin = Origin::Linked;
    const std::shared_ptr<Build> build = record_build(api_, *program, request);
    const uint64_t began_ns = recorder().now();
    cl_int status = CL_SUCCESS;
    cl_program handle =
        api_.clLinkProgram(context_, request.devices.size(), request.devices.data(), request.options.c_str(),
                           handles.size(), handles.data(), nullptr, nullptr, &status);
    return finish({handle != nullptr ? adopt(handle, program) : nullptr, build}, *program, status, began_ns);
  }

  std::shared_ptr<_cl_program> adopt(cl_program handle, const std::shared_ptr<Program>& program) const {
    handles<Program>().add(handle, program);
    return {handle, [release = api_.clReleaseProgram](cl_program own) {
              handles<Program>().release(own);
              release(own);
            }};
  }

  Made finish(Made made, Program& program, cl_int status, uint64_t began_ns) const {
    program.builds = {made.build};
    record_build_result(api_, *made.build, made.handle.get(), status, began_ns);
    if (status == CL_SUCCESS) return made;
    const std::string error =
        !made.handle ? ""
                     : first_error_in(query_text(api_.clGetProgramBuildInfo, made.handle.get(),
                                                 made.build->devices.front(), CL_PROGRAM_BUILD_LOG));
    fail("it does not build: {} (for the log: clinspect source {} {} --log)",
         error.empty() ? error_name(status) : error, shell_path(options().output),
         format::program_id(made.build->recipe->key));
  }

  const Api& api_;
  cl_context context_;
  const std::vector<cl_device_id>& devices_;
  const ProgramChange& change_;
};

SubstituteProgram build_substitute(const Api& api, cl_context context, const Build& build,
                                   const ProgramChange& change) try {
  const OwnTime own_time;
  const std::optional<SourceEdit> edit = change.replacement != nullptr
                                             ? std::optional(read_source_edit(change.replacement->text))
                                             : std::nullopt;
  frontend::ProgramTypes original_types = types_of_build(api, build);
  if (!original_types.program_variables.empty())
    fail("its program has program-scope variables, which a second build of it would not share");
  SubstituteBuilder builder(api, context, build.devices, change);
  const SubstituteBuilder::Made made = builder.make(build, edit ? &*edit : nullptr, true);
  return {made.handle, "", types_of_build(api, *made.build), std::move(original_types),
          std::move(builder.unread)};
} catch (const Error& error) {
  return {.problem = error.what()};
}

}  // namespace

std::shared_ptr<const SubstituteProgram> substitute_for(const Api& api, cl_context context, Program& program,
                                                        const Build& build, const ProgramChange& change) {
  const std::lock_guard lock(program.substitutes_mutex);
  auto& known = program.substitutes[fmt::format(
      "{}\n{}\n{}", build.id, change.replacement != nullptr ? change.replacement->text : "", change.options)];
  if (!known) known = std::make_shared<SubstituteProgram>(build_substitute(api, context, build, change));
  return known;
}

void release_substitutes(Program& program) {
  const std::lock_guard lock(program.substitutes_mutex);
  program.substitutes.clear();
}

bool is_named_by(const ChangeTarget& target, const Build& build) {
  const Recipe& code = *portable(build).recipe;
  return target.names_program(build.recipe->key) || target.names_program(code.key) ||
         std::ranges::any_of(code.request.inputs,
                             [&](const auto& input) { return is_named_by(target, *input); });
}

}  // namespace clc::layer

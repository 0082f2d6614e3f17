#include "icd_layer/objects/program.hpp"

#include "format/schema/program_key.hpp"
#include "format/write/process_writer.hpp"
#include "frontend/include_cache.hpp"
#include "frontend/text/options.hpp"
#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {
namespace {

using format::Origin;

void add_file(format::Build& record, const SourceFile& file, std::string_view extension) {
  record.files.push_back(format::program_file(file, recorder().store_program_file(file.text, extension)));
}

SourceTree add_source(format::Build& record, const Program& program, const BuildRequest& request,
                      const Device& device) {
  SourceTree tree{{.text = program.text}};
  try {
    if (frontend::may_include(program.text, request.options)) {
      tree = per_process<frontend::IncludeCache>().resolve(
          program.text, frontend::in_common_spelling(request.options, device.quirks), device.record.macros,
          request.embedded_headers, record.header_problem);
    }
  } catch (const Error& error) {
    record.header_problem = error.what();
  }
  for (const SourceFile& file : tree) add_file(record, file, &file == tree.data() ? "cl" : "h");
  return tree;
}

void add_binaries(format::Build& record, const Program& program, const BuildRequest& request) {
  for (cl_device_id device : request.devices) {
    const auto own = program.binaries.find(device);
    const std::string& binary = (own != program.binaries.end() ? own : program.binaries.begin())->second;
    if (!recorder().has_program_file(binary, "bin")) {
      recorder().notice(
          "the application loaded a program binary, which replays only on a driver that accepts it; "
          "--reject-binaries makes most applications build from source");
    }
    add_file(record, {.text = binary}, "bin");
  }
}

uint64_t identity_of(const format::Build& record, const Builds& inputs) {
  uint64_t identity = hash64(bytes_of(record.options));
  for (const auto& file : record.files) identity = hash64(bytes_of(file->file), identity);
  for (const auto& constant : record.specializations)
    identity = hash64(std::as_bytes(std::span(constant->value)), identity);
  for (const auto& input : inputs) identity = hash64(std::as_bytes(std::span(&input->identity, 1)), identity);
  return identity;
}

std::shared_ptr<const Recipe> recipe_of(const format::Build& record, Program& program,
                                        const BuildRequest& request, SourceTree files) {
  std::vector<std::string> input_keys;
  input_keys.reserve(request.inputs.size());
  for (const auto& input : request.inputs) input_keys.push_back(input->recipe->key);
  if (program.origin == Origin::Il) files = {{.text = program.text}};
  const std::lock_guard lock(program.mutex);
  return std::make_shared<Recipe>(Recipe{format::program_key(record, input_keys), request, std::move(files),
                                         program.binaries, program.specializations});
}

void save_drivers_binaries(const Api& api, cl_program handle, Build& build) {
  const auto sizes = query_list<size_t>(api.clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES);
  const auto devices = query_list<cl_device_id>(api.clGetProgramInfo, handle, CL_PROGRAM_DEVICES);
  std::vector<std::string> binaries;
  std::vector<char*> places;
  binaries.reserve(sizes.size());
  places.reserve(sizes.size());
  for (const size_t size : sizes) places.push_back(binaries.emplace_back(size, '\0').data());
  const size_t room = places.size() * sizeof(char*);
  if (sizes.size() != devices.size() ||
      api.clGetProgramInfo(handle, CL_PROGRAM_BINARIES, room, places.data(), nullptr) != CL_SUCCESS) {
    return recorder().notice("the driver did not give the binary that --binaries asks for");
  }
  for (size_t i = 0; i < devices.size(); ++i) {
    if (std::ranges::count(build.devices, devices[i]) > 0) record_binary(api, build, devices[i], binaries[i]);
  }
}

}  // namespace

std::shared_ptr<Build> build_for(const Builds& builds, cl_device_id device) {
  const auto latest = std::find_if(builds.rbegin(), builds.rend(), [&](const auto& build) {
    return std::ranges::count(build->devices, device) > 0;
  });
  if (latest != builds.rend()) return *latest;
  return builds.empty() ? nullptr : builds.back();
}

std::shared_ptr<Build> record_build(const Api& api, Program& program, const BuildRequest& request) {
  const Id stack = stack_if_wanted();
  const OwnTime own_time;
  auto build = std::make_shared<Build>();
  format::Build record;
  record.id = build->id;
  record.origin = program.origin;
  record.stack = stack;
  record.compile_only = request.compile_only;
  record.options = request.options;
  for (cl_device_id device : request.devices) record.devices.push_back(device_of(api, device).record.id);
  for (const auto& input : request.inputs) record.inputs.push_back(input->id);
  SourceTree files;
  if (program.origin == Origin::Source)
    files = add_source(record, program, request, device_of(api, request.devices.front()));
  if (program.origin == Origin::Il) add_file(record, {.text = program.text}, "spv");
  if (program.origin == Origin::Binary) add_binaries(record, program, request);
  {
    const std::lock_guard lock(program.mutex);
    for (const auto& [id, value] : program.specializations) {
      record.specializations.push_back(
          std::make_unique<format::Specialization>(format::Specialization{{}, id, value}));
    }
  }
  record.host_ns = recorder().now();
  recorder().append(record);

  if (!options().changes.empty()) build->recipe = recipe_of(record, program, request, std::move(files));
  build->origin = program.origin;
  build->identity = identity_of(record, request.inputs);
  build->devices = request.devices;
  build->header_problem = record.header_problem;
  build->has_argument_info =
      program.origin == Origin::Binary || frontend::has_option(request.options, "-cl-kernel-arg-info");
  return build;
}

void record_build_result(const Api& api, Build& build, cl_program handle, cl_int status, uint64_t began_ns) {
  if (!recorder().is_recording() || build.has_result.exchange(true)) return;
  format::BuildResult result{{}, build.id, status, recorder().now() - began_ns};
  const OwnTime own_time;
  for (cl_device_id device : build.devices) {
    const std::string log =
        handle != nullptr ? query_text(api.clGetProgramBuildInfo, handle, device, CL_PROGRAM_BUILD_LOG) : "";
    const bool is_blank = log.find_first_not_of(" \n") == std::string::npos;
    result.logs.push_back(is_blank ? "" : recorder().store_program_file(log, "log"));
  }
  recorder().append(result);
  // If the driver failed too, its log says it better.
  if (status == CL_SUCCESS && !build.header_problem.empty())
    recorder().notice("a program's headers may be missing, so it may not replay: " + build.header_problem);
  if (options().binaries && status == CL_SUCCESS && handle != nullptr)
    save_drivers_binaries(api, handle, build);
}

void record_binary(const Api& api, const Build& build, cl_device_id device, std::string_view binary) {
  if (binary.empty()) return;
  recorder().append(format::Binary{
      {}, build.id, device_of(api, device).record.id, recorder().store_program_file(binary, "bin")});
}

}  // namespace clc::layer

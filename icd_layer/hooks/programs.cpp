#include "icd_layer/changes/binary_origins.hpp"
#include "icd_layer/changes/substitute_program.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/references.hpp"
#include "icd_layer/objects/program.hpp"

namespace clc::layer {
namespace {

using format::ObjectKind;
using format::Origin;
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

template <typename Next, typename Describe>
cl_program create_program(Next& next, Origin origin, Describe describe) {
  const uint64_t began_ns = recorder().now();
  cl_program handle = next();
  if (handle == nullptr) return nullptr;
  const auto program = std::make_shared<Program>();
  program->origin = origin;
  describe(*program);
  record_creation(*program, ObjectKind::kProgram, began_ns);
  handles<Program>().add(handle, program);
  return handle;
}

constexpr auto kCreateWithSource = [](auto& next, cl_context, cl_uint count, const char** pieces,
                                      const size_t* lengths, cl_int*) {
  return create_program(next, Origin::Source, [&](Program& program) {
    for (cl_uint i = 0; i < count; ++i) {
      program.text.append(pieces[i],
                          lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(pieces[i]));
    }
  });
};

constexpr auto kCreateWithIl = [](auto& next, cl_context, const void* il, size_t length, cl_int*) {
  return create_program(next, Origin::Il,
                        [&](Program& program) { program.text.assign(static_cast<const char*>(il), length); });
};

constexpr auto kCreateWithBinary =
    [](auto& next, cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
       const unsigned char** binaries, cl_int* statuses, cl_int* status) -> cl_program {
  if (must_refuse_binary(next.api, context, count, devices, lengths, binaries)) {
    if (!options().reject_binaries)
      recorder().notice("refusing a binary from outside this run, since the change needs its source");
    if (statuses != nullptr) std::fill_n(statuses, count, CL_INVALID_BINARY);
    if (status != nullptr) *status = CL_INVALID_BINARY;
    return nullptr;
  }
  return create_program(next, Origin::Binary, [&](Program& program) {
    for (cl_uint i = 0; i < count; ++i)
      program.binaries[devices[i]].assign(reinterpret_cast<const char*>(binaries[i]), lengths[i]);
  });
};

// Those of the named devices that are valid, or all. The driver judges the list itself.
std::vector<cl_device_id> devices_to_build_for(std::vector<cl_device_id> all, cl_uint count,
                                               const cl_device_id* named) {
  std::vector<cl_device_id> chosen;
  for (cl_uint i = 0; named != nullptr && i < count; ++i) {
    if (std::ranges::count(all, named[i]) > 0) chosen.push_back(named[i]);
  }
  return chosen.empty() ? std::move(all) : chosen;
}

// One build, from before the driver's call until it returns or calls back, whichever tells the outcome first.
class BuildInProgress {
 public:
  BuildInProgress(const Api& api, std::shared_ptr<Program> program, const BuildRequest& request,
                  BuildCallback callback, void* data)
      : api_(api),
        program_(std::move(program)),
        build_(record_build(api, *program_, request)),
        callback_(callback),
        data_(data) {
    // The callback may create kernels before the driver's call returns.
    const std::lock_guard lock(program_->mutex);
    program_->builds.push_back(build_);
  }

  BuildCallback callback() const { return callback_ != nullptr ? &on_built : nullptr; }
  void* data() { return callback_ != nullptr ? this : data_; }

  // Nothing says whether a driver will still call back, or how often. So with a callback, this is leaked.
  static void returned(std::unique_ptr<BuildInProgress> owned, cl_program handle, cl_int status) {
    BuildInProgress& self = owned->callback_ != nullptr ? *owned.release() : *owned;
    const bool was_refused = status != CL_SUCCESS && status != CL_BUILD_PROGRAM_FAILURE &&
                             status != CL_COMPILE_PROGRAM_FAILURE && status != CL_LINK_PROGRAM_FAILURE;
    self.settle_builds(was_refused);
    self.enrol_linked(handle);
    if (self.callback_ == nullptr || status != CL_SUCCESS) {
      record_build_result(self.api_, *self.build_, handle, status, self.began_ns_);
    }
  }

 private:
  static void CL_CALLBACK on_built(cl_program handle, void* data) {
    auto& self = *static_cast<BuildInProgress*>(data);
    contain_failure([&] {
      self.enrol_linked(handle);
      const bool is_built =
          handle != nullptr && std::ranges::all_of(self.build_->devices, [&](cl_device_id device) {
            return query<cl_build_status>(self.api_.clGetProgramBuildInfo, handle, device,
                                          CL_PROGRAM_BUILD_STATUS) != CL_BUILD_ERROR;
          });
      record_build_result(self.api_, *self.build_, handle, is_built ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE,
                          self.began_ns_);
    });
    call_application([&self, handle] { self.callback_(handle, self.data_); });
  }

  void enrol_linked(cl_program handle) {
    if (handle == nullptr || program_->origin != Origin::Linked) return;
    std::call_once(enrolled_, [&] {
      record_creation(*program_, ObjectKind::kProgram, began_ns_);
      handles<Program>().add(handle, program_);
    });
  }

  // A refused call changes nothing. An accepted one replaces the builds for its devices.
  void settle_builds(bool was_refused) {
    const std::lock_guard lock(program_->mutex);
    std::erase_if(program_->builds, [&](const auto& build) {
      return build == build_ ? was_refused : !was_refused && build->devices == build_->devices;
    });
  }

  const Api& api_;
  const std::shared_ptr<Program> program_;
  const std::shared_ptr<Build> build_;
  const BuildCallback callback_;
  void* const data_;
  const uint64_t began_ns_ = recorder().now();
  std::once_flag enrolled_;
};

// Null where there is nothing to record.
std::unique_ptr<BuildInProgress> begin_build(const Api& api, cl_program handle, cl_uint count,
                                             const cl_device_id* devices, BuildRequest request,
                                             BuildCallback callback, void* data) {
  std::shared_ptr<Program> program = handles<Program>().share(handle);
  if (!program || !recorder().is_recording() || program->origin == Origin::Linked ||
      program->origin == Origin::BuiltIn)
    return nullptr;
  request.devices = devices_to_build_for(
      query_list<cl_device_id>(api.clGetProgramInfo, handle, CL_PROGRAM_DEVICES), count, devices);
  if (request.devices.empty()) return nullptr;
  return std::make_unique<BuildInProgress>(api, std::move(program), request, callback, data);
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

constexpr auto kBuild = [](auto& next, cl_program handle, cl_uint count, const cl_device_id* devices,
                           const char* flags, BuildCallback callback, void* data) {
  auto build =
      begin_build(next.api, handle, count, devices, {.options = text_or_empty(flags)}, callback, data);
  if (!build) return next();
  next.with(handle, count, devices, flags, build->callback(), build->data());
  BuildInProgress::returned(std::move(build), handle, next.status());
  return next.status();
};

constexpr auto kCompile = [](auto& next, cl_program handle, cl_uint count, const cl_device_id* devices,
                             const char* flags, cl_uint header_count, const cl_program* headers,
                             const char** names, BuildCallback callback, void* data) {
  BuildRequest request{.options = text_or_empty(flags), .compile_only = true};
  for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i) {
    if (const auto header = handles<Program>().share(headers[i]))
      request.embedded_headers.push_back({text_or_empty(names[i]), header->text});
  }
  auto build = begin_build(next.api, handle, count, devices, std::move(request), callback, data);
  if (!build) return next();
  next.with(handle, count, devices, flags, header_count, headers, names, build->callback(), build->data());
  BuildInProgress::returned(std::move(build), handle, next.status());
  return next.status();
};

// An input that was loaded as a binary has no build until now.
std::shared_ptr<Build> build_of_input(const Api& api, Program& input,
                                      const std::vector<cl_device_id>& devices) {
  std::unique_lock lock(input.mutex);
  if (!input.builds.empty() || input.origin != Origin::Binary)
    return build_for(input.builds, devices.front());
  lock.unlock();
  std::shared_ptr<Build> build = record_build(api, input, {.devices = devices, .compile_only = true});
  record_build_result(api, *build, nullptr, CL_SUCCESS, recorder().now());
  return build;
}

constexpr auto kLink = [](auto& next, cl_context context, cl_uint count, const cl_device_id* devices,
                          const char* flags, cl_uint input_count, const cl_program* inputs,
                          BuildCallback callback, void* data, cl_int* status) {
  if (!recorder().is_recording() || context == nullptr || inputs == nullptr) return next();
  const auto all = query_list<cl_device_id>(next.api.clGetContextInfo, context, CL_CONTEXT_DEVICES);
  BuildRequest request{devices_to_build_for(all, count, devices), text_or_empty(flags)};
  if (all.empty()) return next();
  for (cl_uint i = 0; i < input_count; ++i) {
    const auto input = handles<Program>().share(inputs[i]);
    if (!input || !request.inputs.emplace_back(build_of_input(next.api, *input, request.devices)))
      return next();
  }
  const auto program = std::make_shared<Program>();
  program->origin = Origin::Linked;
  auto build = std::make_unique<BuildInProgress>(next.api, program, request, callback, data);
  cl_program handle = next.with(context, count, devices, flags, input_count, inputs, build->callback(),
                                build->data(), status);
  BuildInProgress::returned(std::move(build), handle, next.status());
  return handle;
};

constexpr auto kCreateWithBuiltIns = [](auto& next, cl_context, cl_uint count, const cl_device_id* devices,
                                        auto...) {
  return create_program(next, Origin::BuiltIn, [&](Program& program) {
    program.builds.push_back(record_build(next.api, program, {{devices, devices + count}}));
    record_build_result(next.api, *program.builds.back(), nullptr, CL_SUCCESS, recorder().now());
  });
};

void save_binaries_given_out(const Api& api, cl_program handle, Program& program,
                             std::span<char* const> binaries) {
  const OwnTime own_time;
  std::unique_lock lock(program.mutex);
  const Builds builds = program.builds;
  std::vector<size_t> sizes = program.binary_sizes;
  lock.unlock();
  if (sizes.empty()) sizes = query_list<size_t>(api.clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES);
  const auto devices = query_list<cl_device_id>(api.clGetProgramInfo, handle, CL_PROGRAM_DEVICES);
  for (size_t i = 0; i < std::min({devices.size(), sizes.size(), binaries.size()}); ++i) {
    const auto build = build_for(builds, devices[i]);
    if (!build || binaries[i] == nullptr) continue;
    record_binary(api, *build, devices[i], {binaries[i], sizes[i]});
    note_binary_of(*build, {binaries[i], sizes[i]});
  }
}

constexpr auto kGetProgramInfo = [](auto& next, cl_program handle, cl_program_info name, size_t room,
                                    void* value, size_t*) {
  if (next() != CL_SUCCESS || value == nullptr || !recorder().is_recording()) return next.status();
  const auto program = name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES
                           ? handles<Program>().share(handle)
                           : nullptr;
  if (program && name == CL_PROGRAM_BINARY_SIZES) {
    const std::lock_guard lock(program->mutex);
    program->binary_sizes.assign(static_cast<size_t*>(value),
                                 static_cast<size_t*>(value) + room / sizeof(size_t));
  } else if (program) {
    save_binaries_given_out(next.api, handle, *program, {static_cast<char**>(value), room / sizeof(char*)});
  }
  return next.status();
};

constexpr auto kSetSpecialization = [](auto& next, cl_program handle, cl_uint id, size_t size,
                                       const void* value) {
  if (const auto program = next() == CL_SUCCESS ? handles<Program>().share(handle) : nullptr) {
    const std::lock_guard lock(program->mutex);
    program->specializations[id].assign(static_cast<const uint8_t*>(value),
                                        static_cast<const uint8_t*>(value) + size);
  }
  return next.status();
};

}  // namespace

void hook_programs() {
  hook<&Api::clCreateProgramWithSource>(kCreateWithSource);
  hook<&Api::clCreateProgramWithIL>(kCreateWithIl);
  hook_extension<decltype(Api::clCreateProgramWithIL)>("clCreateProgramWithILKHR", kCreateWithIl);
  hook<&Api::clCreateProgramWithBinary>(kCreateWithBinary);
  hook<&Api::clCreateProgramWithBuiltInKernels>(kCreateWithBuiltIns);
  hook<&Api::clSetProgramSpecializationConstant>(kSetSpecialization);
  hook<&Api::clBuildProgram>(kBuild);
  hook<&Api::clCompileProgram>(kCompile);
  hook<&Api::clLinkProgram>(kLink);
  hook<&Api::clGetProgramInfo>(kGetProgramInfo);
  hook_references<Program, ObjectKind::kProgram, &Api::clRetainProgram, &Api::clReleaseProgram>(
      [](const Api&, Program& program) {
        release_substitutes(program);
        program.destructor_callbacks.fall_due();
      });
}

}  // namespace clc::layer

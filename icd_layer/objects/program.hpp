#pragma once

#include "common/base/source_tree.hpp"
#include "icd_layer/objects/device.hpp"
#include "icd_layer/objects/memory.hpp"

namespace clc::layer {

struct Recipe;
struct SubstituteProgram;

// One build of a program, as recorded.
struct Build {
  ~Build() {
    for (const auto& variable : variables) pointers().remove(*variable);
  }

  Id id = recorder().new_id();
  format::Origin origin = format::Origin::Source;
  uint64_t identity = 0;  // equal for builds of the same files with the same options
  std::vector<cl_device_id> devices;
  bool has_argument_info = false;
  std::string header_problem;
  std::shared_ptr<const Recipe> recipe;  // only where the user asked for changes
  std::atomic<bool> has_result = false;
  std::atomic<bool> has_unread_variable = false;  // that the host wrote

  std::mutex mutex;  // for all below
  std::map<std::string, Id> kernels;
  std::vector<std::shared_ptr<Memory>> variables;  // that the host has reached
};

// A program's builds, oldest first.
using Builds = std::vector<std::shared_ptr<Build>>;

// The latest build for the device, or else the latest: a sub-device runs its parent's. Null without builds.
std::shared_ptr<Build> build_for(const Builds& builds, cl_device_id device);

struct Program : Object {
  format::Origin origin = format::Origin::Source;
  std::string text;  // the source or the IL
  std::map<cl_device_id, std::string> binaries;
  DestructorCallbacks destructor_callbacks;

  std::mutex mutex;  // for all below
  std::map<cl_uint, std::vector<uint8_t>> specializations;
  Builds builds;
  std::vector<size_t> binary_sizes;  // as last told to the application

  std::mutex substitutes_mutex;  // held while one is built
  std::map<std::string, std::shared_ptr<const SubstituteProgram>> substitutes;
};

struct BuildRequest {
  std::vector<cl_device_id> devices;
  std::string options;
  bool compile_only = false;
  std::vector<SourceFile> embedded_headers;
  Builds inputs;
};

// What it takes to make a build again.
struct Recipe {
  std::string key;  // as the capture will have it
  BuildRequest request;
  SourceTree files;  // the source and its headers, or the IL
  std::map<cl_device_id, std::string> binaries;
  std::map<cl_uint, std::vector<uint8_t>> specializations;
};

// Saves what a build is made from. Called before the driver, whose compiler may crash.
std::shared_ptr<Build> record_build(const Api& api, Program& program, const BuildRequest& request);

// Saves the status and the logs, once. `handle` is null where a link gave no program.
void record_build_result(const Api& api, Build& build, cl_program handle, cl_int status, uint64_t began_ns);

// Saves what the driver compiled, so that a later load of it can be traced back to this build.
void record_binary(const Api& api, const Build& build, cl_device_id device, std::string_view binary);

}  // namespace clc::layer

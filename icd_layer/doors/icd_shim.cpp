#include <dlfcn.h>

#include "common/opencl/icd_loader.hpp"
#include "icd_layer/core/recorder.hpp"
#include "icd_layer/hooks/driver_tables.hpp"
#include "icd_layer/hooks/loaders.hpp"

// The door for loaders without layers. They open this library as a driver, through OCL_ICD_FILENAMES. It
// hooks the real drivers' dispatch tables in place, and reports no platform of its own.
namespace clc::layer {
namespace {

std::vector<cl_platform_id> platforms_of(const std::string& library) {
  void* const driver = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const look_up = driver != nullptr ? dlsym(driver, "clGetExtensionFunctionAddress") : nullptr;
  if (look_up == nullptr) return {};
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(
      reinterpret_cast<decltype(Api::clGetExtensionFunctionAddress)>(look_up)("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

void open_icd_door(const void* caller) {
  const std::string loader = library_at(caller);
  // Such a loader may keep dispatch tables of its own, and it reads its layers after its drivers.
  if (const char* const variable = loader.empty() ? nullptr : layer_variable_of(loader)) {
    setenv(variable, list_with_our_layer(variable).c_str(), 1);
    return;
  }
  note_door(loader, "icd");
  for (const std::string& library : driver_libraries()) {
    for (cl_platform_id platform : platforms_of(library)) hook_driver(platform, library);
  }
}

}  // namespace
}  // namespace clc::layer

#pragma GCC visibility push(default)
extern "C" {

cl_int clIcdGetPlatformIDsKHR(cl_uint /*room*/, cl_platform_id* /*platforms*/, cl_uint* count) {
  const void* const caller = __builtin_return_address(0);
  clc::layer::contain_failure([&] { clc::layer::open_icd_door(caller); });
  if (count != nullptr) *count = 0;
  return CL_PLATFORM_NOT_FOUND_KHR;
}

void* clGetExtensionFunctionAddress(const char* name) {
  const bool is_listing = name != nullptr && std::string_view(name) == "clIcdGetPlatformIDsKHR";
  return is_listing ? reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR) : nullptr;
}
}
#pragma GCC visibility pop

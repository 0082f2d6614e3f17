#include "tests/wrapped_driver/wrapped_driver.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string_view>

namespace wrapped_driver {
namespace {

// The real driver's objects all point to its table, so that is changed where it stands.
void take_over_driver() {
  const char* const path = std::getenv(kVariableOfDriver);
  void* const driver = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
  if (driver == nullptr) return;
  const auto look_up =
      reinterpret_cast<void* (*)(const char*)>(dlsym(driver, "clGetExtensionFunctionAddress"));
  if (reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(look_up("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr) !=
      CL_SUCCESS)
    return;
  table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  real = *table;
  const size_t into_page = reinterpret_cast<uintptr_t>(table) % getpagesize();
  mprotect(reinterpret_cast<char*>(table) - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE);
  change_table();
}

cl_int list_platforms(cl_uint /*room*/, cl_platform_id* into, cl_uint* count) {
  static std::once_flag once;
  std::call_once(once, take_over_driver);
  if (count != nullptr) *count = table != nullptr ? 1 : 0;
  if (table == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  if (into != nullptr) *into = platform;
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id which, cl_platform_info name, size_t room, void* value, size_t* size) {
  return real.clGetPlatformInfo(which, name, room, value, size);
}

}  // namespace
}  // namespace wrapped_driver

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clGetPlatformInfo")
    return reinterpret_cast<void*>(&wrapped_driver::platform_info);
  return std::string_view(name) == "clIcdGetPlatformIDsKHR"
             ? reinterpret_cast<void*>(&wrapped_driver::list_platforms)
             : nullptr;
}

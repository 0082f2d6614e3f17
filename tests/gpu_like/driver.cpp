#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

// One line for each process, to the file that GPU_LIKE_BUS names.
[[gnu::destructor]] void report_bus() {
  const char* const path = std::getenv("GPU_LIKE_BUS");
  std::FILE* const file = path != nullptr && to_device + to_host > 0 ? std::fopen(path, "a") : nullptr;
  if (file == nullptr) return;
  std::fprintf(file, "{\"to_device\": %lu, \"to_host\": %lu}\n", to_device.load(), to_host.load());
  std::fclose(file);
}

// The CPU driver's objects all point to its table, so that is changed where it stands.
void take_over_driver() {
  const char* const path = std::getenv("GPU_LIKE_OVER");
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

  add_own_memory();
  add_maps();
  add_pointers();
  add_transfer_counts();
  add_held_submission();
  add_event_habits();
  add_vendor_functions();
  table->clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    const auto own = the<Extensions>().find(name);
    return own != the<Extensions>().end() ? own->second : real_extension<void*>(name);
  };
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
}  // namespace gpu_like

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void*>(&gpu_like::platform_info);
  return std::string_view(name) == "clIcdGetPlatformIDsKHR"
             ? reinterpret_cast<void*>(&gpu_like::list_platforms)
             : nullptr;
}

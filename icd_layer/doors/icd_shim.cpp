#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/opencl/icd_loader.hpp"
#include "common/opencl/version.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/loaders.hpp"

// The door for loaders without layers. They open this library as a driver, through OCL_ICD_FILENAMES. It
// hooks the real drivers' dispatch tables in place, and reports no platform of its own.
namespace clc::layer {
namespace {

// A driver's table may end where its version of OpenCL does.
size_t slots_of_version(int version) {
  const size_t end = version < 120   ? offsetof(Api, clCreateSubDevicesEXT)
                     : version < 200 ? offsetof(Api, clGetDeviceIDsFromD3D11KHR)
                     : version < 210 ? offsetof(Api, clGetKernelSubGroupInfoKHR)
                     : version < 220 ? offsetof(Api, clSetProgramReleaseCallback)
                     : version < 300 ? offsetof(Api, clCreateBufferWithProperties)
                                     : sizeof(Api);
  return end / sizeof(void*);
}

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

void hook_in_place(Api& table, cl_platform_id platform) {
  const size_t slots =
      slots_of_version(opencl_version(query_text(table.clGetPlatformInfo, platform, CL_PLATFORM_VERSION)));
  // It stays writable, since its pages may hold data that was.
  const auto address = reinterpret_cast<uintptr_t>(&table);
  const uintptr_t page = address - address % sysconf(_SC_PAGESIZE);
  if (mprotect(reinterpret_cast<void*>(page), address - page + slots * sizeof(void*),
               PROT_READ | PROT_WRITE) != 0) {
    fail_errno("cannot change its dispatch table");
  }
  hook_table(table, slots);
}

void hook_drivers() {
  // The drivers stay open, so their tables stay hooked from one loader to the next.
  static auto& tables = *new std::set<Api*>;
  for (const std::string& library : driver_libraries()) {
    for (cl_platform_id platform : platforms_of(library)) {
      Api* const table = platform != nullptr ? load<Api*>(platform) : nullptr;
      try {
        if (table != nullptr && tables.insert(table).second) hook_in_place(*table, platform);
      } catch (const Error& error) {
        recorder().count_unrecorded(fmt::format("{} is not captured: {}", library, error.what()), 0);
      }
    }
  }
}

void open_icd_door(const void* caller) {
  const std::string loader = library_at(caller);
  // Such a loader may keep dispatch tables of its own, and it reads its layers after its drivers.
  if (!loader.empty() && loader_has_layers(loader)) {
    setenv("OPENCL_LAYERS", list_with_our_layer("OPENCL_LAYERS").c_str(), 1);
    return;
  }
  // A driver may start a loader of its own while we open it.
  struct Opening {
    std::recursive_mutex mutex;
  };
  const std::lock_guard lock(per_process<Opening>().mutex);
  note_door(loader, "icd");
  hook_drivers();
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

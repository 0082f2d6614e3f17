#include "icd_layer/hooks/driver_tables.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/opencl/version.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/loaders.hpp"

namespace clc::layer {
namespace {

struct WatchedDriver {
  cl_platform_id platform = nullptr;
  Api* table = nullptr;
  decltype(Api::clCreateContext) create = nullptr;
  decltype(Api::clCreateContextFromType) create_from_type = nullptr;
};

// Kept across fork, as the tables are.
std::array<WatchedDriver, kMostDrivers> watched;

std::set<const Api*>& hooked_in_place() {
  static auto* const tables = new std::set<const Api*>;
  return *tables;
}

std::unique_lock<std::recursive_mutex> lock_tables() {
  struct Lock {
    std::recursive_mutex mutex;
  };
  return std::unique_lock(per_process<Lock>().mutex);
}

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

// It stays so, since its pages may hold data that was.
bool make_writable(Api& table, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(&table);
  const uintptr_t page = address - address % sysconf(_SC_PAGESIZE);
  return mprotect(reinterpret_cast<void*>(page), address - page + size, PROT_READ | PROT_WRITE) == 0;
}

void open_door_late(const WatchedDriver& driver) {
  const std::string library = library_at(reinterpret_cast<const void*>(driver.create));
  dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  note_door("", "icd");
  trust_present_loaders();
  hook_driver(driver.platform, library);
}

template <size_t Index, auto Member, auto Original, typename... Args>
cl_context create_context(Args... args) {
  const WatchedDriver& driver = watched[Index];
  if (OnSide::now() == Side::kApplication) {
    contain_failure([&] { open_door_late(driver); });
    if (driver.table->*Member != &create_context<Index, Member, Original, Args...>)
      return (driver.table->*Member)(args...);
  }
  return (driver.*Original)(args...);
}

// Returns false if this place is another driver's.
template <size_t Index>
bool watch_in_place(cl_platform_id platform, Api& table) {
  WatchedDriver& driver = watched[Index];
  if (driver.table != nullptr && driver.table != &table) return false;
  const decltype(Api::clCreateContext) ours =
      &create_context<Index, &Api::clCreateContext, &WatchedDriver::create>;
  // A driver that was loaded again has its own functions back.
  if (table.clCreateContext == ours || !make_writable(table, offsetof(Api, clRetainContext))) return true;
  driver = {platform, &table, table.clCreateContext, table.clCreateContextFromType};
  table.clCreateContext = ours;
  table.clCreateContextFromType =
      &create_context<Index, &Api::clCreateContextFromType, &WatchedDriver::create_from_type>;
  return true;
}

}  // namespace

void hook_driver(cl_platform_id platform, const std::string& name) try {
  Api* const table = platform != nullptr ? load<Api*>(platform) : nullptr;
  const auto lock = lock_tables();
  if (table == nullptr || !hooked_in_place().insert(table).second) return;
  const size_t slots =
      slots_of_version(opencl_version(query_text(table->clGetPlatformInfo, platform, CL_PLATFORM_VERSION)));
  if (!make_writable(*table, slots * sizeof(void*))) fail_errno("cannot change its dispatch table");
  hook_table(*table, slots);
} catch (const Error& error) {
  recorder().count_unrecorded(fmt::format("{} is not captured: {}", name, error.what()), 0);
}

void watch_drivers_of(const Api& api) {
  std::array<cl_platform_id, kMostDrivers> platforms{};
  if (!is_behind_layer_door(api) ||
      api.clGetPlatformIDs(platforms.size(), platforms.data(), nullptr) != CL_SUCCESS)
    return;
  const auto lock = lock_tables();
  for (cl_platform_id platform : platforms) {
    Api* const table = platform != nullptr ? load<Api*>(platform) : nullptr;
    if (table == nullptr || hooked_in_place().contains(table) || table->clCreateContext == nullptr ||
        table->clCreateContextFromType == nullptr)
      continue;
    [&]<size_t... Index>(std::index_sequence<Index...>) { (watch_in_place<Index>(platform, *table) || ...); }
    (std::make_index_sequence<kMostDrivers>());
  }
}

}  // namespace clc::layer

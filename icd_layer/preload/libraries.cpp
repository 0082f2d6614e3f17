#include "icd_layer/preload/libraries.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>

namespace clc::preload {
namespace {

Dl_info own_info() { return info_at(&libraries); }

void hook(Library& library) {
  const char* const own_path = own_info().dli_fname;
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s/../libclcapture.so",
                static_cast<int>(std::strrchr(own_path, '/') - own_path), own_path);
  void* const layer = dlopen(path.data(), RTLD_LAZY | RTLD_LOCAL);
  const auto hook_library = reinterpret_cast<void (*)(const char*, cl_icd_dispatch*)>(
      layer != nullptr ? real_dlsym()(layer, "clcapture_hook_library") : nullptr);
  if (hook_library == nullptr) dprintf(STDERR_FILENO, "clcapture: not capturing: %s\n", dlerror());

  const Locked locked;
  if (library.is_hooked) return;
  cl_icd_dispatch table{};
#define CLC_INTO_TABLE(name) std::memcpy(&table.name, &library.own[k_##name], sizeof(WordFunction));
  CLC_ALL_FUNCTIONS(CLC_INTO_TABLE)
  if (hook_library != nullptr) hook_library(library.path, &table);
#define CLC_OUT_OF_TABLE(name) std::memcpy(&library.hooked[k_##name], &table.name, sizeof(WordFunction));
  CLC_ALL_FUNCTIONS(CLC_OUT_OF_TABLE)
  library.is_hooked = true;
}

}  // namespace

WordFunction Library::function_for(Function function, const void* caller) {
  if (holds(caller)) return own[function];
  if (!is_hooked.load(std::memory_order_acquire)) hook(*this);
  return hooked[function];
}

bool is_our_own(const void* function) { return info_at(function).dli_fbase == own_info().dli_fbase; }

Library* library_with(const void* function) {
  for (Library& library : libraries) {
    if (library.holds(function)) return &library;
  }
  void* const handle = function != nullptr && !is_our_own(function) ? open_object_at(function) : nullptr;
  if (handle == nullptr) return nullptr;
  for (const char* name : kSignsOfWholeLibrary) {
    if (real_dlsym()(handle, name) != nullptr) continue;
    dlclose(handle);
    return nullptr;
  }
  std::array<WordFunction, kFunctions> own{};
  for (size_t i = 0; i < kFunctions; ++i)
    own[i] = reinterpret_cast<WordFunction>(real_dlsym()(handle, kNames[i]));
  const Extent code = extent_around(function);
  const char* const path = info_at(function).dli_fname;
  const Locked locked;
  for (Library& library : libraries) {
    if (!library.is_there) {
      library.code = code;
      library.path = path;
      library.own = own;
      library.is_there = true;
    }
    if (library.code.begin == code.begin) return &library;
  }
  dprintf(STDERR_FILENO, "clcapture: %s is not captured: only %zu OpenCL libraries are\n", path,
          kMostLibraries);
  return nullptr;
}

Dlsym real_dlsym() {
  static std::atomic<Dlsym> found;
  // Its first version on x86-64 and on aarch64, and that of glibc 2.34 on all.
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.34"}) {
    if (found == nullptr) found = reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", version));
  }
  return found;
}

}  // namespace clc::preload

#include "icd_layer/preload/libraries.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>

namespace clc::preload {
namespace {

using Path = std::array<char, PATH_MAX>;

// Never held across a call of the dynamic linker, whose lock a library's constructor may hold as it calls us.
class Locked {
 public:
  Locked() { pthread_mutex_lock(&mutex_); }
  Locked(const Locked&) = delete;
  ~Locked() { pthread_mutex_unlock(&mutex_); }

 private:
  static inline pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

Dl_info info_at(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

Dl_info own_info() { return info_at(&libraries); }

// Calls `visit` with each loaded object, until it returns true.
template <typename Visit>
void find_object(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* each) { return (*static_cast<Visit*>(each))(*object) ? 1 : 0; },
      &visit);
}

size_t size_of_object_at(uintptr_t begin) {
  size_t size = 0;
  find_object([&](const dl_phdr_info& object) {
    for (size_t i = 0; object.dlpi_addr == begin && i < object.dlpi_phnum; ++i)
      size = std::max<size_t>(size, object.dlpi_phdr[i].p_vaddr + object.dlpi_phdr[i].p_memsz);
    return size > 0;
  });
  return size;
}

// For a library that a plug-in brought, which is in no scope that we can see.
Library* any_loaded_library() {
  for (size_t wanted = 1;; ++wanted) {
    Path path{};
    size_t seen = 0;
    find_object([&](const dl_phdr_info& object) {
      if (seen++ == wanted) std::snprintf(path.data(), path.size(), "%s", object.dlpi_name);
      return seen > wanted;
    });
    if (seen <= wanted) return nullptr;
    void* const handle = dlopen(path.data(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    Library* const library = library_with(real_dlsym()(handle, kNames[k_clCreateContext]));
    dlclose(handle);
    if (library != nullptr) return library;
  }
}

void hook(Library& library) {
  const char* const own_path = own_info().dli_fname;
  Path path{};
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
  if (function == nullptr || is_our_own(function)) return nullptr;
  const Dl_info info = info_at(function);
  void* const handle = info.dli_fname != nullptr ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return nullptr;
  std::array<WordFunction, kFunctions> own{};
  for (size_t i = 0; i < kFunctions; ++i)
    own[i] = reinterpret_cast<WordFunction>(real_dlsym()(handle, kNames[i]));
  if (own[k_clCreateContext] == nullptr && own[k_clCreateContextFromType] == nullptr) {
    dlclose(handle);
    return nullptr;
  }
  const auto begin = reinterpret_cast<uintptr_t>(info.dli_fbase);
  const size_t size = size_of_object_at(begin);
  const Locked locked;
  for (Library& library : libraries) {
    if (library.begin == 0) {
      library.begin = begin;
      library.size = size;
      library.path = info.dli_fname;
      library.own = own;
    }
    if (library.begin == begin) return &library;
  }
  dprintf(STDERR_FILENO, "clcapture: %s is not captured: only %zu OpenCL libraries are\n", info.dli_fname,
          kMostLibraries);
  return nullptr;
}

Library* linked_library() {
  static std::atomic<Library*> linked;
  if (linked == nullptr) {
    Library* const next = library_with(real_dlsym()(RTLD_NEXT, kNames[k_clCreateContext]));
    linked = next != nullptr ? next : any_loaded_library();
  }
  return linked;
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

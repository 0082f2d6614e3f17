#pragma once

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <cstdint>

// What the dynamic linker knows of the program and its libraries.
namespace clc::preload {

// Never held across a call of the dynamic linker, whose lock a library's constructor may hold as it calls us.
class Locked {
 public:
  Locked() { pthread_mutex_lock(&mutex_); }
  Locked(const Locked&) = delete;
  ~Locked() { pthread_mutex_unlock(&mutex_); }

 private:
  static inline pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

inline Dl_info info_at(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

// A handle of the library around that address, to be closed; null if there is none.
inline void* open_object_at(const void* address) {
  const char* const path = info_at(address).dli_fname;
  return path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

// Calls `visit` with each loaded object, until it returns true.
template <typename Visit>
void find_object(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* each) { return (*static_cast<Visit*>(each))(*object) ? 1 : 0; },
      &visit);
}

// The addresses of one object's code.
struct Extent {
  bool holds(const void* address) const { return reinterpret_cast<uintptr_t>(address) - begin < size; }

  uintptr_t begin = 0;
  size_t size = 0;
};

// Empty for an address in no object, as of generated code.
inline Extent extent_around(const void* address) {
  Extent found;
  find_object([&](const dl_phdr_info& object) {
    for (size_t i = 0; i < object.dlpi_phnum; ++i) {
      const Extent segment{object.dlpi_addr + object.dlpi_phdr[i].p_vaddr, object.dlpi_phdr[i].p_memsz};
      if (object.dlpi_phdr[i].p_type == PT_LOAD && segment.holds(address)) found = segment;
    }
    return found.size > 0;
  });
  return found;
}

}  // namespace clc::preload

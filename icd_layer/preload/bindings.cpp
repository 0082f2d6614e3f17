#include "icd_layer/preload/bindings.hpp"

#include <unistd.h>

#include <climits>
#include <cstdio>

namespace clc::preload {
namespace {

constexpr int kSymbolLookupError = 127;

// Plug-ins may each bring an OpenCL library of their own, so each calling object has its own bindings.
struct Caller {
  Extent code;
  std::array<std::atomic<WordFunction>, kFunctions> bound{};
};

std::array<Caller, 64> callers;
std::atomic<size_t> known_callers = 0;

// Null for generated code, and past the table's end.
Caller* caller_at(const void* address) {
  for (size_t i = 0; i < known_callers; ++i) {
    if (callers[i].code.holds(address)) return &callers[i];
  }
  const Extent code = extent_around(address);
  const Locked locked;
  if (code.size == 0 || known_callers == callers.size()) return nullptr;
  callers[known_callers].code = code;
  return &callers[known_callers++];
}

void* in_any_loaded_object(const char* name) {
  for (size_t wanted = 1;; ++wanted) {
    std::array<char, PATH_MAX> path{};
    size_t seen = 0;
    find_object([&](const dl_phdr_info& object) {
      if (seen++ == wanted) std::snprintf(path.data(), path.size(), "%s", object.dlpi_name);
      return seen > wanted;
    });
    if (seen <= wanted) return nullptr;
    void* const handle = dlopen(path.data(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    void* const found = real_dlsym()(handle, name);
    dlclose(handle);
    if (found != nullptr && !is_our_own(found)) return found;
  }
}

}  // namespace

void* own_scope_definition(const char* name, const void* caller) {
  void* const scope = open_object_at(caller);
  if (scope == nullptr) return nullptr;
  void* const found = real_dlsym()(scope, name);
  dlclose(scope);
  return found != nullptr && !is_our_own(found) ? found : nullptr;
}

WordFunction linked_function(Function function, const void* caller) {
  Caller* const known = caller_at(caller);
  if (known != nullptr && known->bound[function] != nullptr) return known->bound[function];

  static thread_local const Library* latest = nullptr;
  const char* const name = kNames[function];
  void* found = real_dlsym()(RTLD_NEXT, name);
  if (found == nullptr) {
    found = own_scope_definition(name, caller);
    // It stays loaded, so that no other plug-in takes its addresses, and with them its bindings.
    if (found != nullptr) open_object_at(caller);
  }
  // After a tail call, the caller is not the object that linked the function.
  const bool is_guess = found == nullptr;
  if (is_guess && latest != nullptr) found = reinterpret_cast<void*>(latest->own[function]);
  if (found == nullptr) found = in_any_loaded_object(name);
  if (found == nullptr) {
    // As the dynamic linker would have.
    dprintf(STDERR_FILENO, "symbol lookup error: undefined symbol: %s\n", name);
    _exit(kSymbolLookupError);
  }
  Library* const library = library_with(found);
  if (library != nullptr) latest = library;
  const auto bound =
      library != nullptr ? library->function_for(function, caller) : reinterpret_cast<WordFunction>(found);
  dlerror();  // of what was tried on the way
  if (known != nullptr && !is_guess) known->bound[function] = bound;
  return bound;
}

}  // namespace clc::preload

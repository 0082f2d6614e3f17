#include <dlfcn.h>

#include <cstring>
#include <utility>

#include "icd_layer/preload/bindings.hpp"

// What LD_PRELOAD puts in front of the application: OpenCL's functions, for one that links them, and dlsym,
// for one that looks them up.
namespace clc::preload {
namespace {

// A function pointer cannot carry its library, so each gets entry points of its own.
template <size_t Entry>
uintptr_t looked_up(CLC_WORD_PARAMETERS) {
  return libraries[Entry / kFunctions].function_for(static_cast<Function>(Entry % kFunctions),
                                                    __builtin_return_address(0))(CLC_WORDS);
}

constexpr auto kLookedUp = []<size_t... Entry>(std::index_sequence<Entry...>) {
  return std::array<WordFunction, sizeof...(Entry)>{&looked_up<Entry>...};
}
(std::make_index_sequence<kMostLibraries * kFunctions>());

// Our definitions must not make OpenCL seem to be there. A plug-in sees its own libraries too.
void* without_our_own(const char* name, const void* plug_in) {
  void* const local = plug_in != nullptr ? own_scope_definition(name, plug_in) : nullptr;
  // Last, so that dlerror tells of it; and as a call, so that "next" is counted from here.
  void* const volatile global = real_dlsym()(RTLD_NEXT, name);
  return global != nullptr ? global : local;
}

[[gnu::noinline]] void* look_up(void* handle, Function function, const void* caller) {
  const char* const name = kNames[function];
  void* found = real_dlsym()(handle, name);
  if (found != nullptr && is_our_own(found))
    found = without_our_own(name, handle == RTLD_DEFAULT ? caller : nullptr);
  if (found == nullptr) return nullptr;
  // These are what a loader asks of its drivers. Stubs, which ask for all the others, need the hooks.
  bool is_for_loader = false;
  if (function == k_clGetExtensionFunctionAddress || function == k_clGetPlatformInfo) {
    for (const Library& library : libraries) is_for_loader |= library.holds(caller);
  }
  const Library* const library = is_for_loader ? nullptr : library_with(found);
  dlerror();  // of what was tried on the way
  if (library == nullptr) return found;
  return reinterpret_cast<void*>(kLookedUp[(library - libraries.data()) * kFunctions + function]);
}

[[gnu::noinline]] Function function_named(const char* name) {
  size_t index = name[0] == 'c' && name[1] == 'l' ? 0 : size_t{kFunctions};
  while (index < kFunctions && std::strcmp(name, kNames[index]) != 0) ++index;
  return static_cast<Function>(index);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// RTLD_NEXT is asked by another interposer, whose callers have passed us already.
void* dlsym(void* handle, const char* name) noexcept {
  const Function function = function_named(name);
  if (function == kFunctions || handle == RTLD_NEXT) return real_dlsym()(handle, name);
  return look_up(handle, function, __builtin_return_address(0));
}

// NOLINTBEGIN(readability-identifier-naming)
#define CLC_EXPORT(name)                                                      \
  uintptr_t name(CLC_WORD_PARAMETERS) {                                       \
    return linked_function(k_##name, __builtin_return_address(0))(CLC_WORDS); \
  }
CLC_ALL_FUNCTIONS(CLC_EXPORT)
// NOLINTEND(readability-identifier-naming)
}
#pragma GCC visibility pop

}  // namespace clc::preload

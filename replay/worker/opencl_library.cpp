#include <dlfcn.h>

#include "common/base/error.hpp"
#include "common/opencl/core_functions.hpp"
#include "common/opencl/icd_loader.hpp"

// The worker's OpenCL functions. It opens their library when it runs, so that it starts with a loader of any
// age, or with a driver in a loader's place.
namespace clc::replay {
namespace {

void* open_library() {
  std::string first_failure;
  for (const char* name : kOpenClLibraries) {
    if (void* const library = dlopen(name, RTLD_LAZY | RTLD_GLOBAL)) return library;
    if (first_failure.empty()) first_failure = dlerror();
  }
  fail("{}", first_failure);
}

WordFunction opencl_function(const char* name) {
  static void* const library = open_library();
  void* const function = dlsym(library, name);
  if (function == nullptr) fail("this machine's libOpenCL is too old to have {}", name);
  return reinterpret_cast<WordFunction>(function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#define CLC_IMPORT(name)                                         \
  extern "C" uintptr_t name(CLC_WORD_PARAMETERS) {               \
    static const WordFunction function = opencl_function(#name); \
    return function(CLC_WORDS);                                  \
  }
CLC_ALL_FUNCTIONS(CLC_IMPORT)
// NOLINTEND(readability-identifier-naming)

}  // namespace clc::replay

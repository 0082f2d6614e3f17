#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "common/opencl/core_functions.hpp"
#include "icd_layer/preload/loaded_objects.hpp"

// The libraries that the application calls OpenCL in: loaders, or drivers that it reaches without one.
namespace clc::preload {

#define CLC_ENUMERATOR(name) k_##name,
enum Function : uint8_t {
  CLC_ALL_FUNCTIONS(CLC_ENUMERATOR) kFunctions
};  // NOLINT(readability-identifier-naming)
#define CLC_QUOTED(name) #name,
inline constexpr std::array<const char*, kFunctions> kNames{CLC_ALL_FUNCTIONS(CLC_QUOTED)};

struct Library {
  bool holds(const void* address) const { return is_there && code.holds(address); }
  // The layer's hook, or for a call that the library makes itself, its own function.
  WordFunction function_for(Function function, const void* caller);

  std::atomic<bool> is_there = false;
  Extent code;
  const char* path = nullptr;
  std::array<WordFunction, kFunctions> own{};  // null where it lacks one
  std::array<WordFunction, kFunctions> hooked{};
  std::atomic<bool> is_hooked = false;
};

constexpr size_t kMostLibraries = 4;
inline std::array<Library, kMostLibraries> libraries;

// The one that has this function, which stays loaded from now on. Null if that is no whole OpenCL library.
Library* library_with(const void* function);

bool is_our_own(const void* function);

using Dlsym = void* (*)(void*, const char*);
Dlsym real_dlsym();

}  // namespace clc::preload

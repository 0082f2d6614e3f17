#include "icd_layer/tracing/itt.hpp"

#include <dlfcn.h>

#include <map>

#include "common/base/text.hpp"
#include "icd_layer/core/recorder.hpp"

// The collector's side of Intel's ITT interface. An application's static ittnotify opens the library that
// INTEL_LIBITTNOTIFY64 names, and calls whichever of its functions are there.
namespace clc::layer {

// These begin as ittnotify.h has them, since its macros read the first fields.
struct IttDomain {
  int flags = 1;  // enabled
  const char* name = nullptr;
  std::array<void*, 4> reserved{};
};

struct IttString {
  const char* text = nullptr;
  std::array<void*, 4> reserved{};
};

struct IttId {
  std::array<unsigned long long, 3> words;
};

namespace {

// Never freed, and kept across fork, since the application holds the pointers.
template <typename T>
T* intern_by_name(const char* name, const char* T::*field) {
  struct Lock {
    std::mutex mutex;
  };
  static auto* const all = new std::map<std::string, T>;
  if (name == nullptr) return nullptr;
  const std::lock_guard lock(per_process<Lock>().mutex);
  const auto entry = all->try_emplace(name).first;
  entry->second.*field = entry->first.c_str();
  return &entry->second;
}

thread_local unsigned task_depth = 0;
thread_local unsigned chosen_depth = 0;  // of the outermost task that matches --task, or 0

void begin_task(const std::string& name) {
  ++task_depth;
  if (chosen_depth == 0 && matches_glob(options().task, name)) chosen_depth = task_depth;
  recorder().append_when_open(
      format::PhaseRecord{recorder().name_id(name), this_thread_id(), recorder().now()});
}

}  // namespace

bool is_inside_chosen_task() { return chosen_depth != 0; }

#pragma GCC visibility push(default)
extern "C" {

const char* __itt_api_version() { return "clcapture"; }

void* __itt_domain_create(const char* name) {
  IttDomain* domain = nullptr;
  contain_failure([&] { domain = intern_by_name(name, &IttDomain::name); });
  // TBB marks each of its own tasks, and Intel's driver runs several for every launch.
  if (domain != nullptr && std::string_view(name).starts_with("tbb")) domain->flags = 0;
  return domain;
}

void* __itt_string_handle_create(const char* name) {
  void* handle = nullptr;
  contain_failure([&] { handle = intern_by_name(name, &IttString::text); });
  return handle;
}

void __itt_task_begin(const void* /*domain*/, IttId /*task*/, IttId /*parent*/, const IttString* handle) {
  contain_failure(
      [&] { begin_task(handle != nullptr && handle->text != nullptr ? handle->text : "(unnamed)"); });
}

void __itt_task_begin_fn(const void* /*domain*/, IttId /*task*/, IttId /*parent*/, const void* function) {
  contain_failure([&] {
    Dl_info symbol{};
    const bool is_named = dladdr(function, &symbol) != 0 && symbol.dli_sname != nullptr;
    begin_task(is_named ? demangle(symbol.dli_sname) : "(unnamed)");
  });
}

void __itt_task_end(const void* /*domain*/) {
  if (task_depth == 0) return;
  if (chosen_depth == task_depth--) chosen_depth = 0;
  contain_failure([] {
    recorder().append_when_open(format::PhaseRecord{0, this_thread_id(), recorder().now()});
  });
}

// These bring times of their own, which are left aside. Any kind of end closes any kind of beginning.
void __itt_task_begin_ex(const void* domain, void* /*clock*/, uint64_t /*time*/, IttId task, IttId parent,
                         const IttString* handle) {
  __itt_task_begin(domain, task, parent, handle);
}

void __itt_task_begin_fn_ex(const void* domain, void* /*clock*/, uint64_t /*time*/, IttId task, IttId parent,
                            const void* function) {
  __itt_task_begin_fn(domain, task, parent, function);
}

void __itt_task_end_ex(const void* domain, void* /*clock*/, uint64_t /*time*/) { __itt_task_end(domain); }
}
#pragma GCC visibility pop

}  // namespace clc::layer

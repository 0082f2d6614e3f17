#include "icd_layer/hooks/install.hpp"

#include <unwind.h>

#include "icd_layer/chain/chain.hpp"
#include "icd_layer/changes/kernel_change.hpp"
#include "icd_layer/hooks/loaders.hpp"
#include "icd_layer/host_calls/call_log.hpp"
#include "icd_layer/objects/queue.hpp"

namespace clc::layer {
namespace {

std::atomic<size_t> hooked_tables = 0;
std::atomic<bool> drivers_are_gone = false;
std::atomic<bool> has_exit_handler = false;

// Held while a thread other than the application's calls the driver.
struct Leaving {
  std::recursive_mutex mutex;
};

void build_hooks() {
  // A cancelled thread is unwound by the system's unwinder, and our frames then ask our own copy of it about
  // registers, which aborts unless it has run once.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
  name_core_functions();
  is_tracing_api = options().trace_api;
  is_watching_calls = options().sanitize;
  hook_all_plainly();
  has_changes = !options().changes.empty();
  hook_callbacks();
  hook_command_buffers();
  hook_events();
  hook_extension_lookups();
  hook_kernels();
  hook_memory();
  hook_pointers();
  hook_programs();
  hook_queues();
  hook_transfers();
  hook_unknown_extensions();
  hook_variables();
}

void harvest_last() {
  // Events can lag behind a blocking call that has returned, and another thread may be harvesting.
  contain_failure([] {
    wait_briefly_until(Queue::harvest_all, std::chrono::milliseconds(100));
    // The release that we put off might have waited for these.
    for (const Polling polling(Patience().allowance());
         Queue::is_any_release_owed() && !Hazard::any() && polling.pause();)
      Queue::harvest_all();
    chain().end_at_exit();
  });
}

// Registered after the driver's own exit handlers, so it runs while the driver still works.
void harvest_at_exit() {
  if (InHook::now()) return;
  const std::lock_guard lock(per_process<Leaving>().mutex);
  if (!drivers_are_gone.exchange(true)) harvest_last();
}

// After the application's exit handlers, which may launch more.
[[gnu::destructor]] void close_at_exit() {
  if (hooked_tables == 0 || InHook::now()) return;
  contain_failure([] {
    look_for_loaders_without_door();
    if (!recorder().is_recording()) return;
    flush_call_totals();
    flush_failure_counts();
    if (is_watching_calls) call_log().note_exit();
    recorder().close();
  });
}

}  // namespace

size_t hook_table(Api& table, size_t slot_count, std::optional<size_t> reused) {
  static std::once_flag built;
  std::call_once(built, build_hooks);
  const size_t driver = reused ? *reused : hooked_tables++;
  if (driver >= kMostDrivers) fail("only the first {} drivers and loaders are captured", kMostDrivers);
  // A driver that is loaded now will register exit handlers of its own.
  has_exit_handler = false;

  slot_count = std::min(slot_count, kDispatchSlots);
  std::memcpy(&beneath[driver], &table, slot_count * sizeof(void*));
  for (size_t index = 0; index < slot_count; ++index) {
    char* const slot = slot_in(table, index);
    const char* const ours = slot_in(hooks[driver], index);
    if (load<void*>(slot) != nullptr && load<void*>(ours) != nullptr) std::memcpy(slot, ours, sizeof(void*));
  }
  return driver;
}

void leave_drivers() {
  const std::lock_guard lock(per_process<Leaving>().mutex);
  if (drivers_are_gone || InHook::now()) return;
  harvest_last();
  forget_all_devices();
}

void harvest_in_background() {
  start_own_thread([] {
    contain_failure([] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const std::lock_guard lock(per_process<Leaving>().mutex);
        if (drivers_are_gone || Queue::harvest_all()) return;
      }
    });
  });
}

void watch_for_exit() {
  if (!has_exit_handler.exchange(true)) std::atexit(harvest_at_exit);
}

}  // namespace clc::layer

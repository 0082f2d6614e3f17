#include "icd_layer/hooks/install.hpp"

#include "icd_layer/objects/queue.hpp"

namespace clc::layer {
namespace {

std::atomic<size_t> hooked_tables = 0;
std::atomic<bool> drivers_are_gone = false;
std::atomic<bool> has_context = false;

// Held while a thread other than the application's calls the driver.
struct Leaving {
  std::recursive_mutex mutex;
};

void build_hooks() {
  is_tracing_api = options().trace_api;
  if (is_tracing_api) hook_for_tracing();
  hook_command_buffers();
  hook_events();
  hook_extension_lookups();
  hook_kernels();
  hook_memory();
  hook_pointers();
  hook_programs();
  hook_queues();
  hook_transfers();
}

// Registered after the driver's own exit handlers, so it runs while the driver still works.
void harvest_at_exit() {
  if (InHook::now()) return;
  const std::lock_guard lock(per_process<Leaving>().mutex);
  if (drivers_are_gone.exchange(true)) return;
  // Events can lag behind a blocking call that has returned, and another thread may be harvesting.
  contain_failure([] { wait_briefly_until(Queue::harvest_all, std::chrono::milliseconds(100)); });
}

// After the application's exit handlers, which may launch more.
[[gnu::destructor]] void close_at_exit() {
  if (!has_context || InHook::now()) return;
  contain_failure([] {
    flush_call_totals();
    recorder().close();
  });
}

}  // namespace

void hook_table(Api& table, size_t slot_count, const char* door) {
  static std::once_flag built;
  std::call_once(built, build_hooks);
  const size_t driver = hooked_tables++;
  if (driver >= kMostDrivers) fail("only the first {} drivers are captured", kMostDrivers);
  Recorder::set_door(door);

  const size_t size = std::min(slot_count, kDispatchSlots) * sizeof(void*);
  std::memcpy(&beneath[driver], &table, size);
  for (size_t offset = 0; offset < size; offset += sizeof(void*)) {
    char* const slot = reinterpret_cast<char*>(&table) + offset;
    const char* const ours = reinterpret_cast<const char*>(&hooks[driver]) + offset;
    if (load<void*>(slot) != nullptr && load<void*>(ours) != nullptr) std::memcpy(slot, ours, sizeof(void*));
  }
}

bool has_hooked_a_table() { return hooked_tables > 0; }

void leave_drivers() { harvest_at_exit(); }

void harvest_in_background() {
  std::thread([] {
    contain_failure([] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const std::lock_guard lock(per_process<Leaving>().mutex);
        if (drivers_are_gone || Queue::harvest_all()) return;
      }
    });
  }).detach();
}

void watch_for_exit() {
  if (!has_context.exchange(true)) std::atexit(harvest_at_exit);
}

}  // namespace clc::layer

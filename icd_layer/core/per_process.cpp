#include "icd_layer/core/per_process.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace clc::layer {
namespace {

struct Forgettable {
  std::atomic<void*>* instance;
  Forgettable* next;
};

std::atomic<Forgettable*> forgettables;
thread_local uint32_t cached_thread_id = 0;

void start_afresh() {
  for (Forgettable* each = forgettables.exchange(nullptr); each != nullptr; each = each->next) {
    *each->instance = nullptr;
  }
  ++process_generation;
  cached_thread_id = 0;
}

// Registered first, so that it runs before any other handler of ours.
[[gnu::constructor]] void watch_forks() { pthread_atfork(nullptr, nullptr, start_afresh); }

}  // namespace

void forget_at_fork(std::atomic<void*>& instance) {
  auto* const entry = new Forgettable{&instance, forgettables};
  while (!forgettables.compare_exchange_weak(entry->next, entry)) {
  }
}

uint32_t this_thread_id() {
  if (cached_thread_id == 0) cached_thread_id = syscall(SYS_gettid);
  return cached_thread_id;
}

}  // namespace clc::layer

#include "icd_layer/chain/chain.hpp"

#include "icd_layer/snapshot/memory_reader.hpp"
#include "icd_layer/snapshot/selection.hpp"

namespace clc::layer {
namespace {

constexpr const char* kDeviceHeld = "the application kept the device waiting, on a user event or a callback";

OwnQueue make_side_queue(const Api& api, const Memory& memory, cl_device_id device) {
  if (InCallback::now()) fail("a callback used memory that could not be read from there");
  cl_int status = CL_SUCCESS;
  OwnQueue made(
      api.clCreateCommandQueue(memory.context, memory.owner != nullptr ? memory.owner : device, 0, &status),
      api.clReleaseCommandQueue);
  check(status, "making a queue to read memory");
  return made;
}

// Behind the gate, nothing new can start.
bool is_device_at_rest() { return !Queue::is_any_being_called() && Queue::harvest_all(); }

bool bring_device_to_rest(const Gate::Closure& closure) {
  if (!closure.holds() || InCallback::now()) return false;
  if (Hazard::any()) return wait_briefly_until(is_device_at_rest);
  const OnSide side(Side::kLayerWaiting);
  Queue::drain_all();
  return true;
}

void store_holding(const Api& api, Memory& memory, cl_device_id device, bool is_result) {
  const OwnTime own_time;
  const SideQueue queue(api, memory, device);
  recorder().append(format::Holding{{}, memory.id, MemoryReader(queue.get()).store(memory), is_result});
}

// A buffer that the application has released cannot be read, though its sub-buffers can.
std::shared_ptr<Memory> outermost(std::shared_ptr<Memory> view) {
  while (view->parent && (!view->parent->is_released || view->record.kind == format::MemoryKind::Image))
    view = view->parent;
  return view;
}

}  // namespace

bool is_open_to_host(Memory& memory) {
  using format::MemoryKind;
  const Memory& allocation = memory.allocation();
  const MemoryKind kind = allocation.record.kind;
  if (allocation.mappings > 0 || is_one_of(kind, {MemoryKind::UsmHost, MemoryKind::UsmShared})) return true;
  if (kind == MemoryKind::Svm) return (allocation.record.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  return (allocation.flags & CL_MEM_USE_HOST_PTR) != 0;
}

SideQueue::SideQueue(const Api& api, const Memory& memory, cl_device_id device)
    : handle_(make_side_queue(api, memory, device)), queue_(api, handle_.get()) {}

void Chain::open() {
  const std::lock_guard lock(mutex_);
  members_.clear();
  ++number_;
  recorder().append(format::ChainBegin{});
  is_open_ = true;
}

void Chain::begin_with_process() {
  if (makes_chains() && chooses_every_launch()) std::call_once(first_context_, [this] { open(); });
}

void Chain::begin(const Gate::Closure& closure) {
  if (is_open_) return;
  if (!bring_device_to_rest(closure)) fail("no chain could begin here: {}", kDeviceHeld);
  open();
}

void Chain::end(const Gate::Closure& closure) {
  const NoCancellation no_cancellation;
  if (is_open_) bring_device_to_rest(closure) ? store_results() : abandon(kDeviceHeld);
}

void Chain::end_at_exit() {
  if (!is_open_) return;
  const Gate::Closure closure;
  is_device_at_rest() ? store_results() : abandon("commands were still under way at exit");
}

void Chain::abandon(const std::string& reason) {
  if (is_open_.exchange(false)) recorder().append(format::ChainEnd{{}, reason});
}

void Chain::store_results() {
  std::string problem;
  try {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, member] : members_) {
      const std::shared_ptr<Memory> memory = member.memory.lock();
      if (!is_open_ || !memory || memory->is_released || is_open_to_host(*memory)) continue;
      store_holding(*member.api, *memory, member.device, true);
    }
  } catch (const std::exception& error) {
    problem = error.what();
  }
  abandon(problem);
}

bool Chain::holds(const Memory& view) const {
  return view.chain == number_ || (view.parent && holds(*view.parent));
}

void Chain::store_first_use(const Queue& queue, const std::shared_ptr<Memory>& view, bool overwritten) {
  if (holds(*view)) return;
  const std::shared_ptr<Memory> whole = outermost(view);
  // Whoever has the lock may be waiting for the thread that calls back.
  if (InCallback::now()) fail("a callback was the first to use some memory");
  const std::lock_guard lock(mutex_);
  if (holds(*view)) return;
  if (!overwritten || whole != view) store_holding(queue.api, *whole, queue.device_handle, false);
  members_[whole->id] = {whole, &queue.api, queue.device_handle};
  whole->chain = number_.load();
}

void Chain::keep_for_members(cl_context context) {
  if (!is_open_ || InCallback::now()) return;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, member] : members_) {
    const std::shared_ptr<Memory> memory = member.memory.lock();
    if (!memory || memory->context != context || memory->is_released || kept_contexts_.contains(id)) continue;
    member.api->clRetainContext(context);
    kept_contexts_.try_emplace(id, context, member.api->clReleaseContext);
    has_kept_contexts_ = true;
  }
}

void Chain::store_before_release(Memory& memory) {
  if (is_open_ && memory.chain == number_) store_if_at_rest(memory);
  if (!has_kept_contexts_) return;
  std::unique_lock lock(mutex_);
  const auto released_after_unlocking = kept_contexts_.extract(memory.id);
  lock.unlock();
}

void Chain::store_if_at_rest(Memory& memory) {
  const Gate::Closure closure;
  if (InCallback::now()) return;
  const bool is_at_rest = is_device_at_rest();
  const std::lock_guard lock(mutex_);
  const auto member = members_.extract(memory.id);
  if (!member || !is_open_ || !is_at_rest || is_open_to_host(memory)) return;
  try {
    store_holding(*member.mapped().api, memory, member.mapped().device, true);
  } catch (const std::exception& error) {
    abandon(error.what());
  }
}

void Chain::note_launch(format::Choice choice) {
  const bool has_snapshot = choice == format::Choice::kChosen;
  if (is_after_snapshot_.load(std::memory_order_relaxed) != has_snapshot) is_after_snapshot_ = has_snapshot;
  if (is_followed()) note_command();
}

void Chain::note_wait() {
  if (is_followed() && has_commands_.exchange(false)) recorder().append(format::Wait{});
}

}  // namespace clc::layer

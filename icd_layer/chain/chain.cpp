#include "icd_layer/chain/chain.hpp"

#include "icd_layer/snapshot/memory_reader.hpp"
#include "icd_layer/snapshot/selection.hpp"

namespace clc::layer {
namespace {

constexpr const char* kDeviceHeld = "the application kept the device waiting on a user event or a callback";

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

// Returns why not, or nothing.
std::optional<std::string> bring_device_to_rest(const Gate::Closure& closure, Patience& patience) {
  if (!closure.holds() || InCallback::now()) return kDeviceHeld;
  bool is_at_rest = false;
  const auto is_safe_or_done = [&] {
    is_at_rest = Hazard::any() && is_device_at_rest();
    return is_at_rest || !Hazard::any();
  };
  if (!wait_briefly_until(is_safe_or_done)) return kDeviceHeld;
  const OnSide side(Side::kLayerWaiting);
  if (is_at_rest || Queue::drain_all(patience)) return std::nullopt;
  return outlasted_patience("a command");
}

// A kernel that waits for the host may leave the device no room for a read, and a read cannot be taken back.
// So one that needs nothing of the application's goes first, on a thread that can be left behind.
void require_room_to_read(const std::shared_ptr<SideQueue>& side, Patience& patience) {
  const auto is_read = std::make_shared<std::atomic<bool>>(false);
  start_own_thread([side = side, is_read]() mutable {
    const OnSide for_us(Side::kLayer);
    const Queue& queue = side->get();
    cl_uint word = 0;
    if (cl_mem buffer = queue.api.clCreateBuffer(queue.context, 0, sizeof word, nullptr, nullptr)) {
      queue.api.clEnqueueReadBuffer(queue.handle, buffer, CL_TRUE, 0, sizeof word, &word, 0, nullptr,
                                    nullptr);
      queue.api.clReleaseMemObject(buffer);
    }
    side.reset();
    *is_read = true;
  });
  // Even an idle device takes a while.
  constexpr Seconds kLeastAllowance(0.1);
  for (const Polling polling(std::max(patience.allowance(), kLeastAllowance)); !*is_read;) {
    if (polling.pause()) continue;
    patience.note_run_out();
    throw Error(outlasted_patience("a command"));
  }
}

void store_holding(const Api& api, Memory& memory, cl_device_id device, bool is_result, Patience& patience) {
  const OwnTime own_time;
  const auto queue = std::make_shared<SideQueue>(api, memory, device);
  if (!is_result && Queue::count_all_in_flight() > 0) require_room_to_read(queue, patience);
  recorder().append(format::Holding{{}, memory.id, MemoryReader(queue->get()).store(memory), is_result});
}

// A buffer that the application has released may go with any of its views.
std::shared_ptr<Memory> outermost(std::shared_ptr<Memory> view) {
  while (view->parent && !view->parent->is_released) view = view->parent;
  return view;
}

// Intel's driver refuses to read the released buffer beneath an image. Only padded rows need that buffer.
std::shared_ptr<Memory> to_read_last(const std::shared_ptr<Memory>& member) {
  const format::Memory& record = member->record;
  return record.row_pitch > record.width * record.pixel_size ? readable(member) : member;
}

// Whether a destructor callback may be waiting for it to go: its own, its parent's or its context's.
bool is_awaited(const Memory& memory) {
  if (memory.destructor_callbacks.were_ever_added()) return true;
  return memory.parent ? is_awaited(*memory.parent) : handles<Context>().find(memory.context) == nullptr;
}

}  // namespace

SideQueue::SideQueue(const Api& api, const Memory& memory, cl_device_id device)
    : handle_(make_side_queue(api, memory, device)), queue_(api, handle_.get()) {}

void Chain::open() {
  members_.clear();
  has_lost_memory_ = false;
  ++number_;
  recorder().append(format::ChainBegin{});
  is_open_ = true;
}

void Chain::begin_with_process() {
  if (makes_chains() && chooses_every_launch()) std::call_once(first_context_, [this] { open(); });
}

void Chain::begin(const Gate::Closure& closure) {
  if (is_open_) return;
  if (const auto obstacle = bring_device_to_rest(closure, patience_))
    fail("no chain could begin here: {}", *obstacle);
  open();
}

void Chain::end(const Gate::Closure& closure) {
  const NoCancellation no_cancellation;
  if (!is_open_) return;
  const auto obstacle = bring_device_to_rest(closure, patience_);
  obstacle ? abandon(*obstacle) : store_results();
}

void Chain::end_at_exit() {
  if (!is_open_) return;
  const Gate::Closure closure;
  is_device_at_rest() ? store_results() : abandon("commands were still under way at exit");
}

void Chain::abandon(const std::string& reason) {
  if (!is_open_.exchange(false)) return;
  recorder().append(format::ChainEnd{{}, reason});
  members_.clear();
}

void Chain::store_kept() {
  try {
    for (const Members::Member& member : members_.take_kept()) {
      if (is_open_ && !is_open_to_host(*member.memory))
        store_holding(*member.api, *to_read_last(member.memory), member.device, true, patience_);
    }
  } catch (const std::exception& error) {
    abandon(error.what());
  }
}

void Chain::store_results() {
  members_.keep_all();
  store_kept();
  abandon(has_lost_memory_ ? "some was released while the application kept the device waiting" : "");
}

bool Chain::holds(const Memory& view) const {
  return view.chain == number_ || (view.parent && holds(*view.parent));
}

void Chain::store_first_use(const Queue& queue, const std::shared_ptr<Memory>& view, bool overwritten) {
  const std::shared_ptr<Memory> whole = outermost(view);
  if (whole->chain == number_) return;
  if (const std::shared_ptr<Memory> stored = readable(whole); !holds(*stored)) {
    // Whoever has the lock may be waiting for the thread that calls back.
    if (InCallback::now()) fail("a callback was the first to use some memory");
    const std::lock_guard lock(first_use_mutex_);
    if (!holds(*stored) && (!overwritten || stored != view))
      store_holding(queue.api, *stored, queue.device_handle, false, patience_);
    stored->chain = number_.load();
  }
  members_.add(queue, whole);
  whole->chain = number_.load();
}

void Chain::before_context_goes(cl_context context) {
  members_.keep_context(context);
  store_released(true);
}

void Chain::store_before_release(Memory& memory, bool could_tell) {
  if (memory.chain == 0) return;
  const bool is_kept = members_.keep(memory);
  store_released(is_kept && (could_tell || is_awaited(memory)));
}

void Chain::store_released(bool must_go) {
  constexpr uint64_t kWorthWaiting = 64 << 20;
  constexpr uint64_t kMostKept = 1 << 30;
  const uint64_t kept = members_.kept_bytes();
  if (kept == 0) return;
  must_go |= kept > kMostKept;
  const NoCancellation no_cancellation;
  if (!InCallback::now()) {
    const bool waits = must_go || (kept > kWorthWaiting && !Hazard::any());
    Queue::harvest_all_in_turn();
    if (!waits && !Queue::are_all_idle()) return;
    const Gate::Closure closure;
    if (waits ? !bring_device_to_rest(closure, patience_) : is_device_at_rest()) return store_kept();
  }
  if (must_go && !members_.take_kept().empty()) has_lost_memory_ = true;
}

void Chain::note_launch(format::Choice choice) {
  const bool has_snapshot = choice == format::Choice::kChosen;
  if (is_after_snapshot_.load(std::memory_order_relaxed) != has_snapshot) is_after_snapshot_ = has_snapshot;
  if (is_followed()) note_command();
}

void Chain::note_wait() {
  if (is_followed() && has_commands_.exchange(false)) recorder().append(format::Wait{});
  store_released();
}

}  // namespace clc::layer

#pragma once

#include <deque>
#include <functional>

#include "icd_layer/core/gate.hpp"
#include "icd_layer/core/hazard.hpp"
#include "icd_layer/objects/device.hpp"
#include "icd_layer/objects/handle_table.hpp"

namespace clc::layer {

// What a harvest does about a command, once it has ended.
struct Watch {
  using Ending = std::function<void(const Event&, cl_int status)>;
  // Apart, because most commands have none.
  struct Sequel {
    Ending ending;
    std::vector<Hazard> hazards;  // that end with the command
  };
  static constexpr uint64_t kNotTimed = UINT64_MAX;

  static Watch timing(uint64_t command) { return {command}; }
  static Watch then(Ending ending) {
    return {kNotTimed, std::make_unique<Sequel>(Sequel{std::move(ending)})};
  }
  void hold(Hazard hazard);

  uint64_t command = kNotTimed;  // as in TimingEntry
  std::unique_ptr<Sequel> sequel;
};

inline uint64_t launch_command(uint64_t serial) { return 2 * serial; }
inline uint64_t transfer_command(uint64_t serial) { return 2 * serial + 1; }

// A command queue, and its commands in flight. Their events are polled in batches, which costs less than a
// callback on each.
class Queue : public Object, public std::enable_shared_from_this<Queue> {
 public:
  Queue(const Api& api, cl_command_queue handle);

  // Describes a queue that the layer did not see being made. Null if the handle is not one.
  static Queue* adopt(const Api& api, cl_command_queue handle);
  // Also null where nothing is being recorded.
  static Queue* to_record(const Api& api, cl_command_queue handle) {
    Queue* queue = handles<Queue>().find(handle);
    if (queue == nullptr) queue = adopt(api, handle);
    return recorder().is_recording() ? queue : nullptr;
  }
  // Records a new queue.
  static void enrol(const std::shared_ptr<Queue>& queue, cl_command_queue_properties application_properties);

  // Records the commands that have ended, and returns how many others it looked at. Never waits. A driver may
  // hold locks while it calls back, so a callback harvests only when that is due.
  size_t harvest() { return InCallback::now() ? 0 : collect(Search::kFull); }
  void harvest_when_due() {
    if (in_flight_.load(std::memory_order_relaxed) >= due_at_.load(std::memory_order_relaxed))
      collect(Search::kFull);
  }
  // Returns whether nothing is left in flight.
  static bool harvest_all();
  // The same, for calls that may come once for each command. While many commands stay unfinished, most of
  // these harvests are brief, so that their cost for a call stays constant. A brief one misses no snapshot.
  static void harvest_all_in_turn();
  // Waits until every queue is idle. Only for the holder of the gate, and with no hazard.
  static void drain_all();
  // Before the last release: another thread's drain_all may be using the handle.
  void await_flush() const;

  bool is_being_called() const { return calls_ > 0; }
  static bool is_any_being_called();
  // As the last harvest left them.
  static bool are_all_idle();
  // By the application.
  static bool is_any_held_in(cl_context context);

  // How many references to `event` are the layer's.
  static cl_uint references_to(cl_event event);

  const Api& api;
  cl_command_queue const handle;
  cl_context const context;
  cl_device_id const device_handle;
  const Device& device;
  const cl_command_queue_properties properties;  // as the driver has them

  // What the application asked for, where the layer turned profiling on.
  std::vector<cl_queue_properties> application_property_list;

 private:
  friend class Command;
  friend class QueueLists;

  // A command that the driver has accepted, and that has not been seen to end.
  struct Pending {
    Event event;
    Watch watch;
  };

  // Intel's driver slows down as we hold more of its events, and fewer would mean more polls in vain.
  static constexpr size_t kBatch = 16;

  void watch(Event&& event, Watch&& watch);
  // A brief search leaves off at the first unfinished command that has no sequel.
  enum class Search : uint8_t { kBrief, kFull, kWaiting };

  [[gnu::noinline]] size_t collect(Search search);
  void note_use() {
    if (!is_listed_ || !is_unflushed_) [[unlikely]]
      enlist();
  }
  [[gnu::noinline]] void enlist();
  bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
  void flush_unless_released();

  size_t record_ended(std::deque<Pending>& commands, Search search);

  std::atomic<uint32_t> calls_ = 0;  // Commands under way
  BriefMutex mutex_;
  std::vector<Pending> arrivals_;
  // Whoever sets the flag owns these, so that no lock is held across the driver's calls.
  std::atomic<bool> is_collecting_ = false;
  std::deque<Pending> pending_;
  std::optional<std::deque<Pending>> out_of_order_sequels_;
  std::atomic<size_t> in_flight_ = 0;  // in all three
  std::atomic<size_t> sequels_ = 0;    // of those
  std::atomic<size_t> due_at_ = kBatch;
  std::atomic<bool> is_flushing_ = false;
  // Whether it is among the busy and the unflushed queues.
  std::atomic<bool> is_listed_ = false;
  std::atomic<bool> is_unflushed_ = false;
};

// The application has set a user event to an error.
inline std::atomic<bool> has_cancelled_commands = false;

// Puts timings into as few records as it can.
class TimingLog {
 public:
  void add(const format::TimingEntry& entry) {
    batch_.add(entry);
    if (batch_.is_full()) write();
  }
  void write() {
    if (!batch_.is_empty()) recorder().append(batch_);
    batch_.clear();
  }

 private:
  format::TimingBatch batch_;
};

}  // namespace clc::layer

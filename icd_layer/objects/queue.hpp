#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <span>

#include "icd_layer/core/gate.hpp"
#include "icd_layer/core/hazard.hpp"
#include "icd_layer/core/patience.hpp"
#include "icd_layer/objects/device.hpp"
#include "icd_layer/objects/handle_table.hpp"
#include "icd_layer/objects/scout.hpp"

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

class TimingLog;

inline uint64_t launch_command(uint64_t serial) { return 2 * serial; }
inline uint64_t transfer_command(uint64_t serial) { return 2 * serial + 1; }

// A command queue, and its commands in flight. Their events are polled in batches, which costs less than a
// callback on each. A query may wait for the device, though. So unless the driver is known to answer at once,
// the application's threads ask only about commands that someone has vouched for: a wait, or a Scout.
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

  // These record the commands that have ended, and never wait for the device. A driver may hold locks while
  // it calls back, so a callback harvests only when that is due.
  using Waited = std::span<const cl_event>;  // events that the application has seen end
  void harvest(Waited waited = {}) {
    if (!InCallback::now()) collect(Search::kFull, waited);
  }
  void harvest_when_due() {
    if (in_flight_.load(std::memory_order_relaxed) >= due_at_.load(std::memory_order_relaxed))
      collect(Search::kFull);
  }
  // `finish` waits for the queue, and returns the driver's answer.
  template <typename Finish>
  void finish_and_harvest(Finish finish) {
    const uint64_t watched = watched_;
    if (finish() == CL_SUCCESS) {
      ended_before_ = std::max(ended_before_.load(), watched);
    } else {
      has_seen_failure = true;
    }
    harvest();
  }
  // Misses nothing, at any cost but a long wait. Returns whether nothing is left in flight.
  static bool harvest_all() { return collect_all(Search::kThorough, {}); }
  // For calls that may come once for each command. While many commands stay unfinished, most of these
  // harvests are brief, so that their cost for a call stays constant. A brief one misses no snapshot that was
  // waited for.
  static void harvest_all_in_turn(Waited waited = {});
  // Whether the application's wait for a marker would tell what no query may.
  bool wants_markers() const { return !*device.answers_at_once && is_in_order() && in_flight_ > 0; }

  // Waits until every queue is idle. Only for the holder of the gate, and with no hazard. Returns false if no
  // command ends for as long as `patience` allows, and at once while a queue is overdue.
  static bool drain_all(Patience& patience);
  // The same for one command, which is alone on the device.
  bool await_alone(const Event& event, Patience& patience);

  // Before the application's last release reaches the driver. Returns whether it must not: on AMD's driver
  // and clvk an event does not keep its queue alive, so it is then made once the last of ours is gone.
  bool take_over_release();
  // Whether such a release is yet to be made, of a queue that is not overdue.
  static bool is_any_release_owed();

  bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
  bool is_being_called() const { return calls_ > 0; }
  static bool is_any_being_called();
  // As the last harvest left them.
  static bool are_all_idle();
  static size_t count_all_in_flight();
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
    uint64_t number = 0;  // counted from 0 in each queue
    bool is_vouched_for = false;
  };

  // Intel's driver slows down as we hold more of its events, and fewer would mean more polls in vain.
  static constexpr size_t kBatch = 16;

  // Where a query may keep a core and the device busy, it is worth holding many more.
  static constexpr size_t kCostlyBatch = 256;

  void watch(Event&& event, Watch&& watch);
  // A brief search leaves off at the first unfinished command that has no sequel.
  enum class Search : uint8_t { kBrief, kFull, kThorough };

  // Returns how many unfinished commands it looked at.
  [[gnu::noinline]] size_t collect(Search search, Waited waited = {});
  static bool collect_all(Search search, Waited waited);
  void note_use() {
    if (!is_listed_ || !is_unflushed_) [[unlikely]]
      enlist();
  }
  [[gnu::noinline]] void enlist();
  void call_unless_released(cl_int(CL_API_CALL* function)(cl_command_queue));

  // For whoever is collecting.
  size_t count_pending() const;
  size_t batch() const { return device.quirks.queries_wait_for_device ? kCostlyBatch : kBatch; }
  size_t vouch_for(Waited events, size_t depth);
  size_t collect_with_scouts(Search search, Waited waited);
  bool is_scout_due();
  void send_scout(Search search, size_t depth);
  void hear_scout();
  size_t record_ended(Search search);
  size_t record_ended(std::deque<Pending>& commands, Search search);
  bool asks_every_status(Search search) const;
  void note_backlog_examined();
  cl_int status_of(const Pending& pending, Search search, format::TimingEntry& timing) const;
  void add_timing(TimingLog& timings, const Event& event, cl_int status, format::TimingEntry entry);

  std::atomic<uint32_t> calls_ = 0;  // Commands under way
  BriefMutex mutex_;
  std::vector<Pending> arrivals_;
  bool owes_release_ = false;
  // Whoever sets the flag owns these, so that no lock is held across the driver's calls.
  std::atomic<bool> is_collecting_ = false;
  std::deque<Pending> pending_;
  std::optional<std::deque<Pending>> out_of_order_sequels_;
  std::shared_ptr<Scout> scout_;
  std::vector<uint64_t> scouted_;  // the numbers of its commands
  std::chrono::steady_clock::time_point next_scout_;
  bool lacks_times_ = (properties & CL_QUEUE_PROFILING_ENABLE) == 0;
  bool has_left_sequels_ = false;
  size_t suspicious_backlog_ = 1024;
  format::TimingEntry latest_timing_;

  std::atomic<uint64_t> watched_ = 0;
  std::atomic<uint64_t> ended_before_ = 0;  // a number of a Pending
  // The layer has stopped waiting for it, and it has not been idle since.
  std::atomic<bool> is_overdue_ = false;
  std::atomic<size_t> in_flight_ = 0;  // the commands of all three lists, and the scout
  std::atomic<size_t> sequels_ = 0;    // of those
  std::atomic<size_t> due_at_ = batch();
  std::atomic<bool> is_in_our_call_ = false;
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

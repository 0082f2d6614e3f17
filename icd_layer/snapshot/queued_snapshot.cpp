#include "icd_layer/core/gate.hpp"
#include "icd_layer/snapshot/nonfinite_check.hpp"
#include "icd_layer/snapshot/read_back.hpp"
#include "icd_layer/snapshot/snapshot.hpp"
#include "icd_layer/snapshot/stand_ins.hpp"

namespace clc::layer {
namespace {

uint64_t size_of_regions(const SnapshotPlan& plan) {
  uint64_t size = 0;
  for (const auto& region : plan.regions) size += region->record.size;
  return size;
}

Event ended_event(const Queue& queue) {
  cl_int status = CL_SUCCESS;
  Event event(queue.api, queue.api.clCreateUserEvent(queue.context, &status));
  check(status == CL_SUCCESS ? queue.api.clSetUserEventStatus(event.get(), CL_COMPLETE) : status,
        "making an event");
  return event;
}

// A copy of every region, made by reads that each wait for the one before.
class QueuedCopy {
 public:
  // Whatever was queued before a failure must still run to its end, so last() is valid even then.
  void enqueue(const Queue& queue, const SnapshotPlan& plan, WaitList after) {
    // Intel's GPU driver ends a read that has no wait list before it returns, whatever still holds the queue.
    const Event nothing = after.count == 0 && !plan.regions.empty() ? ended_event(queue) : Event();
    cl_event handle = nothing.get();
    if (handle != nullptr) after = {1, &handle};
    for (size_t i = 0; i < plan.regions.size(); ++i) {
      cl_event previous = last_.get();
      const std::span into(copies_[i].get(), plan.regions[i]->record.size);
      last_ = enqueue_read_back(queue, queue.handle, *plan.regions[i], 0, into,
                                i == 0 ? after : WaitList{1, &previous});
      if (i == 0) first_ = last_.share();
    }
  }

  void allocate(const SnapshotPlan& plan) {
    for (const auto& region : plan.regions) {
      copies_.push_back(std::make_unique_for_overwrite<std::byte[]>(region->record.size));
      std::memcpy(copies_.back().get(), &kCanary, std::min(sizeof kCanary, region->record.size));
    }
  }

  void adopt(RegionCopies copies) { copies_ = std::move(copies); }

  // Once the reads have ended.
  RegionCopies take(const SnapshotPlan& plan) {
    for (size_t i = 0; has_cancelled_commands && i < plan.regions.size(); ++i) {
      if (std::memcmp(copies_[i].get(), &kCanary, std::min(sizeof kCanary, plan.regions[i]->record.size)) ==
          0)
        fail("the driver cancelled the launch, or the reads around it");
    }
    return std::move(copies_);
  }

  const Event& first() const { return first_; }
  const Event& last() const { return last_; }

 private:
  // Starts each copy, and is still there if a read that the driver calls complete never ran.
  static constexpr Hash kCanary{0x8f3c61d2a97be405, 0x5d10c7e94b26f38a};

  RegionCopies copies_;
  Event first_;
  Event last_;
};

// Kept alive by the queue's watches, until the driver has finished with its copies.
class QueuedSnapshot : public std::enable_shared_from_this<QueuedSnapshot> {
 public:
  QueuedSnapshot(uint64_t serial, SnapshotPlan plan) : serial_(serial), plan_(std::move(plan)) {}

  cl_int run(const Launch& launch) {
    const Queue& queue = launch.queue;
    Command command(launch.queue, Command::Writes::kAnyMemory);
    attempt([&] {
      prepare_outputs(queue);
      inputs_.allocate(plan_);
      inputs_.enqueue(queue, plan_, launch.wait_list);
    });
    if (is_over_) {
      watch_inputs(command);
      return submit_launch(command, launch, serial_);
    }

    // The application's own list stays, so that the driver judges it as it would have.
    std::vector<cl_event> waits(launch.wait_list.events, launch.wait_list.events + launch.wait_list.count);
    if (inputs_.last().get() != nullptr) waits.push_back(inputs_.last().get());
    Launch behind_reads = launch;
    behind_reads.wait_list = {static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data()};
    behind_reads.event = nullptr;
    const cl_int status = submit_launch(command, behind_reads, serial_, [&](const Event& event) {
      kernel_ = event.share();
      watch_inputs(command);
    });
    if (status != CL_SUCCESS) {
      is_over_ = true;
      watch_inputs(command);
      return status;
    }

    enqueue_outputs(command, launch);
    return CL_SUCCESS;
  }

  void take_over(Command& command, const Launch& launch, Event kernel, RegionCopies unstored_inputs) {
    kernel_ = std::move(kernel);
    has_inputs_ = true;
    if (plan_.check) inputs_.adopt(std::move(unstored_inputs));
    attempt([&] { prepare_outputs(launch.queue); });
    enqueue_outputs(command, launch);
  }

 private:
  void prepare_outputs(const Queue& queue) {
    StagedBytes::check();
    if (std::ranges::any_of(plan_.regions,
                            [&](const auto& region) { return is_another_devices(queue, *region); }))
      fail(
          "it accesses another device's USM, which cannot be read while the application keeps the device "
          "waiting");
    outputs_.allocate(plan_);
  }

  void enqueue_outputs(Command& command, const Launch& launch) {
    cl_event handle = kernel_.get();
    attempt([&] { outputs_.enqueue(launch.queue, plan_, {1, &handle}); });
    const bool has_reads = outputs_.last().get() != nullptr;
    for (const auto& lease : plan_.leases)
      lease->add_reader({shared_from_this(), has_reads ? &outputs_.last() : &kernel_});
    if (launch.event != nullptr) {
      *launch.event = (has_reads ? outputs_.last() : kernel_).share().release();
      if (has_reads) stand_ins().add(*launch.event, kernel_.share());
    }
    command.watch_read(
        has_reads ? outputs_.last() : kernel_,
        [self = shared_from_this()](const Event&, cl_int outcome) { self->store_outputs(outcome); });
  }

  template <typename Step>
  void attempt(Step step) {
    try {
      if (!is_over_) step();
    } catch (const std::exception& error) {
      if (!is_over_.exchange(true)) omit(error);
    }
  }

  // The reason of an overdue launch stands, since it also tells the reader to distrust the inputs.
  void omit(const std::exception& cause) const {
    if (plan_.overdue.empty() || plan_.check) omit_snapshot(serial_, cause);
  }

  void watch_inputs(Command& command) {
    if (inputs_.last().get() == nullptr) return;
    command.watch_read(inputs_.last(), [self = shared_from_this()](const Event&, cl_int outcome) {
      self->store_inputs(outcome);
    });
  }

  // Either watch may be harvested first, and by any thread.
  void store_inputs(cl_int outcome) {
    const std::lock_guard lock(inputs_mutex_);
    if (std::exchange(has_inputs_, true)) return;
    attempt([&] {
      check(outcome, "an event that the launch waits for");
      if (plan_.check) return;
      const OwnTime own_time;
      record_inputs(plan_, serial_, store_copies(plan_, inputs_.take(plan_)));
    });
  }

  void store_outputs(cl_int outcome) {
    // What has ended is waited for all the same: that makes its bytes visible, and waits for nothing else.
    const auto status_of = [&](const Event& earlier) {
      return outcome == CL_COMPLETE && earlier.wait() == CL_SUCCESS ? CL_COMPLETE : earlier.status();
    };
    const bool has_input_reads = inputs_.last().get() != nullptr;
    store_inputs(has_input_reads ? status_of(inputs_.last()) : CL_COMPLETE);
    attempt([&] {
      check(status_of(kernel_), "the launch");
      check(outcome, "reading the memory back");
      // It may have been mapped since.
      if (!plan_.overdue.empty() && plan_.is_open_to_host()) throw Error(plan_.overdue);
      cl_ulong began = 0;
      cl_ulong ended = 0;
      if (outputs_.last().get() != nullptr) {
        // A command buffer's event may start only as its kernel ends.
        has_input_reads ? inputs_.first().timestamp(CL_PROFILING_COMMAND_START, &began)
                        : kernel_.timestamp(CL_PROFILING_COMMAND_QUEUED, &began);
        outputs_.last().timestamp(CL_PROFILING_COMMAND_END, &ended);
      }
      const OwnTime own_time;
      if (plan_.check)
        return plan_.check->keep_if_first(plan_, serial_, inputs_.take(plan_), outputs_.take(plan_), began,
                                          ended);
      record_outputs(plan_, serial_, store_copies(plan_, outputs_.take(plan_)), began, ended);
    });
  }

  const uint64_t serial_;
  const SnapshotPlan plan_;
  const StagedBytes staged_{2 * size_of_regions(plan_)};
  QueuedCopy inputs_;
  QueuedCopy outputs_;
  Event kernel_;
  std::atomic<bool> is_over_ = false;  // omitted or refused
  std::mutex inputs_mutex_;
  bool has_inputs_ = false;
};

}  // namespace

cl_int launch_with_queued_snapshot(const Launch& launch, uint64_t serial, SnapshotPlan plan) {
  return std::make_shared<QueuedSnapshot>(serial, std::move(plan))->run(launch);
}

void queue_outputs(Command& command, const Launch& launch, uint64_t serial, SnapshotPlan plan, Event kernel,
                   RegionCopies unstored_inputs) {
  std::make_shared<QueuedSnapshot>(serial, std::move(plan))
      ->take_over(command, launch, std::move(kernel), std::move(unstored_inputs));
}

}  // namespace clc::layer

#include "icd_layer/launches/command_buffer.hpp"

#include "icd_layer/chain/chain.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/launches/run_launch.hpp"
#include "icd_layer/snapshot/stand_ins.hpp"

namespace clc::layer {
namespace {

cl_version command_buffer_version(const Queue& queue) {
  for (const auto& extension : query_list<cl_name_version>(queue.api.clGetDeviceInfo, queue.device_handle,
                                                           CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    if (std::string_view(extension.name) == "cl_khr_command_buffer") return extension.version;
  }
  return 0;
}

template <typename Function>
Function drivers_function(const Queue& queue, const char* name) {
  return reinterpret_cast<Function>(
      queue.api.clGetExtensionFunctionAddressForPlatform(queue.device.platform, name));
}

// One event cannot time several commands.
Watch watch_together(const std::vector<uint64_t>& serials, bool is_alone) {
  if (is_alone && !serials.empty()) return Watch::timing(launch_command(serials[0]));
  return Watch::then([serials](const Event&, cl_int outcome) {
    TimingLog timings;
    for (const uint64_t serial : serials) {
      timings.add({launch_command(serial), outcome < 0 ? outcome : format::TimingEntry::kUntimed});
    }
    timings.write();
  });
}

// The events of a buffer's pieces, which may be stand-ins.
class PieceEvents {
 public:
  explicit PieceEvents(const Api& api) : api_(api) {}
  PieceEvents(const PieceEvents&) = delete;
  PieceEvents& operator=(const PieceEvents&) = delete;
  ~PieceEvents() {
    for (const Event& event : events_) stand_ins().release(event.get());
  }

  void add(cl_event adopted) { events_.emplace_back(api_, adopted); }
  cl_event take_last() { return events_.back().release(); }
  std::vector<cl_event> of(const auto& indices) const {
    std::vector<cl_event> handles;
    handles.reserve(indices.size());
    for (const size_t index : indices) handles.push_back(events_[index].get());
    return handles;
  }

 private:
  const Api& api_;
  std::vector<Event> events_;
};

}  // namespace

CommandBuffer::CommandBuffer(std::vector<std::shared_ptr<Queue>> queues,
                             const cl_command_buffer_properties_khr* properties)
    : queues_(std::move(queues)),
      version_(command_buffer_version(*queues_[0])),
      create_(drivers_function<decltype(create_)>(*queues_[0], "clCreateCommandBufferKHR")),
      finalize_(drivers_function<decltype(finalize_)>(*queues_[0], "clFinalizeCommandBufferKHR")),
      enqueue_(drivers_function<decltype(enqueue_)>(*queues_[0], "clEnqueueCommandBufferKHR")),
      release_(drivers_function<decltype(release_)>(*queues_[0], "clReleaseCommandBufferKHR")) {
  for (; properties != nullptr && *properties != 0; properties += 2)
    properties_.insert(properties_.end(), properties, properties + 2);
  if (!properties_.empty()) properties_.push_back(0);
  if (queues_.size() > 1) why_no_pieces_ = "it spans several queues";
  if (options().snapshots == Options::Snapshots::kNone) why_no_pieces_ = "snapshots are off";
}

// Pieces get no more order than their commands had, since kernels may need to run side by side.
std::vector<size_t> CommandBuffer::place_next(const Order& order) {
  const size_t index = commands_.size();
  std::set<size_t> after;
  if (queues_[0]->is_in_order() || (order.is_barrier && order.waits.empty())) after = loose_ends_;
  if (last_barrier_) after.insert(*last_barrier_);
  for (const cl_sync_point_khr point : order.waits) {
    if (const auto found = sync_points_.find(point); found != sync_points_.end()) after.insert(found->second);
  }
  for (const size_t earlier : after) loose_ends_.erase(earlier);
  loose_ends_.insert(index);
  if (order.own != nullptr) sync_points_[*order.own] = index;
  if (order.is_barrier) last_barrier_ = index;
  return {after.begin(), after.end()};
}

CommandBuffer::Entry& CommandBuffer::add_command(const Order& order,
                                                 const std::function<cl_int(cl_command_buffer_khr)>& record) {
  std::vector<size_t> after = place_next(order);
  Entry& command = commands_.emplace_back();
  command.after = std::move(after);
  if (!why_no_pieces_.empty()) return command;
  command.piece =
      create_(1, &queues_[0]->handle, properties_.empty() ? nullptr : properties_.data(), nullptr);
  if (command.piece == nullptr || record(command.piece) != CL_SUCCESS ||
      finalize_(command.piece) != CL_SUCCESS) {
    give_up_pieces("the driver would not record its commands one by one");
  }
  return command;
}

void CommandBuffer::add_kernel(Entry& command, cl_command_queue queue, cl_kernel kernel, const Range& range) {
  ++kernel_count_;
  const Kernel* const known = Kernel::find_or_adopt(queues_[0]->api, kernel);
  if (known == nullptr) return;
  command.kernel = known->state;
  command.range = range;
  if (queues_.size() > 1) command.queue = handles<Queue>().share(queue);
  if (queues_[0]->device.quirks.rereads_recorded_arguments) {
    command.live_kernel = handles<Kernel>().share(kernel);
  }
}

CommandBuffer::Entry* CommandBuffer::find_command(cl_mutable_command_khr handle) {
  const auto found = std::ranges::find(commands_, handle, &Entry::mutable_handle);
  return handle != nullptr && found != commands_.end() && found->kernel ? &*found : nullptr;
}

void CommandBuffer::give_up_pieces(const std::string& reason) {
  why_no_pieces_ = reason;
  release_pieces();
}

void CommandBuffer::release_pieces() {
  for (Entry& command : commands_) {
    if (command.piece != nullptr) release_(std::exchange(command.piece, nullptr));
  }
}

std::shared_ptr<CommandBuffer> CommandBuffer::remapped() const {
  auto copy = std::make_shared<CommandBuffer>(queues_, nullptr);
  copy->give_up_pieces("it is remapped");
  copy->is_remapped = true;
  copy->kernel_count_ = kernel_count_;
  return copy;
}

Launch CommandBuffer::launch_of(const Entry& command, Queue& queue) const {
  return {command.queue ? *command.queue : queue,
          command.live_kernel ? command.live_kernel->state : *command.kernel, command.range,
          format::LaunchCall::CommandBuffer};
}

cl_int CommandBuffer::enqueue(cl_uint queue_count, cl_command_queue* queues, WaitList wait_list,
                              cl_event* event, const std::function<cl_int(cl_event*)>& whole) {
  const bool names_queues = queues != nullptr && queue_count == queues_.size();
  Queue* const queue = names_queues ? Queue::to_record(queues_[0]->api, queues[0]) : queues_[0].get();
  const bool is_plausible =
      is_finalized_ && queue != nullptr && (names_queues || (queues == nullptr && queue_count == 0));
  if (!is_plausible) return whole(event);
  if (why_no_pieces_.empty()) {
    uint64_t ahead = 0;
    for (const Entry& command : commands_) {
      if (command.kernel && is_chosen(launch_of(command, *queue), ahead++))
        return enqueue_pieces(*queue, wait_list, event);
    }
  }
  const cl_int status = enqueue_whole(*queue, event, whole);
  queue->harvest_when_due();
  return status;
}

cl_int CommandBuffer::enqueue_whole(Queue& queue, cl_event* event,
                                    const std::function<cl_int(cl_event*)>& whole) {
  chain().end();
  Command all(queue, Command::Writes::kAnyMemory);
  chain().abandon("a command buffer ran, which could not be split into its commands");
  std::vector<uint64_t> serials;
  for (const Entry& command : commands_) {
    if (!command.kernel) continue;
    serials.push_back(record_without_snapshot(
        launch_of(command, queue),
        "its command buffer could not be split into its commands: " + why_no_pieces_));
  }
  const cl_int status =
      all.submit(event, whole, [&](const Event&) { return watch_together(serials, commands_.size() == 1); });
  if (status != CL_SUCCESS) {
    for (const uint64_t serial : serials) recorder().append_refusal(serial, status);
  }
  return status;
}

// Commands can only wait for earlier ones, so the order of recording is a valid one.
cl_int CommandBuffer::enqueue_pieces(Queue& queue, WaitList wait_list, cl_event* event) {
  PieceEvents ends(queue.api);
  for (const Entry& command : commands_) {
    const auto submit = [&](WaitList waits, cl_event* done) {
      cl_command_queue handle = queue.handle;
      const bool is_other = &queue != queues_[0].get();
      return enqueue_(is_other ? 1 : 0, is_other ? &handle : nullptr, command.piece, waits.count,
                      waits.events, done);
    };
    const std::vector<cl_event> after = ends.of(command.after);
    const WaitList waits =
        after.empty() ? wait_list : WaitList{static_cast<cl_uint>(after.size()), after.data()};
    cl_event done = nullptr;
    cl_int status = CL_SUCCESS;
    if (command.kernel) {
      Launch launch = launch_of(command, queue);
      launch.wait_list = waits;
      launch.event = &done;
      launch.submit = submit;
      status = run_launch(launch);
    } else {
      chain().end();
      Command piece(queue, Command::Writes::kAnyMemory);
      chain().abandon("a command buffer holds a command that is not a launch, and is not recorded");
      status = piece.submit(
          &done, [&](cl_event* slot) { return submit(waits, slot); }, [](const Event&) { return Watch(); });
    }
    if (status != CL_SUCCESS) return status;
    ends.add(done);
  }
  if (event == nullptr) return CL_SUCCESS;
  if (loose_ends_.size() == 1) {
    *event = ends.take_last();
    return CL_SUCCESS;
  }
  const std::vector<cl_event> all = ends.of(loose_ends_);
  const Command marker(queue, Command::Writes::kNamedMemory);
  const cl_int status = queue.api.clEnqueueMarkerWithWaitList(queue.handle, all.size(), all.data(), event);
  if (status != CL_SUCCESS) return status;
  const auto kernel = stand_ins().find(all.back()).kernel;
  stand_ins().add(*event, kernel ? kernel->share() : Event::retain(queue.api, all.back()));
  return CL_SUCCESS;
}

}  // namespace clc::layer

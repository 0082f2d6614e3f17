#pragma once

#include <map>
#include <set>
#include <span>

#include "icd_layer/objects/launch.hpp"

namespace clc::layer {

// cl_khr_command_buffer. A command buffer runs as a whole, with no place for a snapshot between its kernels.
// So each command is also recorded into a buffer of its own, a piece, and when one of the kernels is chosen,
// the pieces are enqueued one by one in its stead.
class CommandBuffer : public Object {
 public:
  // One recorded command.
  struct Entry {
    cl_command_buffer_khr piece = nullptr;
    std::vector<size_t> after;            // the commands that it waits for
    std::optional<KernelState> kernel;    // none for a copy, a fill or a barrier
    std::shared_ptr<Kernel> live_kernel;  // set where the driver reads the arguments at each enqueue
    Range range;
    std::shared_ptr<Queue> queue;
    cl_mutable_command_khr mutable_handle = nullptr;
    cl_mutable_command_khr piece_mutable_handle = nullptr;
  };

  CommandBuffer(std::vector<std::shared_ptr<Queue>> queues,
                const cl_command_buffer_properties_khr* properties);

  // From version 0.9.5, every command takes a property list.
  bool commands_take_properties() const { return version_ >= CL_MAKE_VERSION(0, 9, 5); }

  // How a command was tied to the others.
  struct Order {
    std::span<const cl_sync_point_khr> waits;
    const cl_sync_point_khr* own = nullptr;
    bool is_barrier = false;
  };

  // Adds a command that the driver has accepted. `record` repeats it into the piece that it is given.
  Entry& add_command(const Order& order, const std::function<cl_int(cl_command_buffer_khr)>& record);
  void add_kernel(Entry& command, cl_command_queue queue, cl_kernel kernel, const Range& range);
  Entry* find_command(cl_mutable_command_khr handle);
  // Its kernels can no longer be snapshotted.
  void give_up_pieces(const std::string& reason);
  void note_finalized() { is_finalized_ = true; }
  void release_pieces();

  // What clRemapCommandBufferKHR makes of it. Its kernels are only counted.
  std::shared_ptr<CommandBuffer> remapped() const;
  uint64_t kernel_count() const { return kernel_count_; }
  cl_command_queue first_queue() const { return queues_[0]->handle; }
  bool is_remapped = false;

  // `whole` enqueues the application's own buffer, with a place for the event.
  cl_int enqueue(cl_uint queue_count, cl_command_queue* queues, WaitList wait_list, cl_event* event,
                 const std::function<cl_int(cl_event*)>& whole);

 private:
  Launch launch_of(const Entry& command, Queue& queue) const;
  std::vector<size_t> place_next(const Order& order);
  cl_int enqueue_whole(Queue& queue, cl_event* event, const std::function<cl_int(cl_event*)>& whole);
  cl_int enqueue_pieces(Queue& queue, WaitList wait_list, cl_event* event);

  const std::vector<std::shared_ptr<Queue>> queues_;
  std::vector<cl_command_buffer_properties_khr> properties_;
  cl_version version_ = 0;
  clCreateCommandBufferKHR_fn create_;
  clFinalizeCommandBufferKHR_fn finalize_;
  clEnqueueCommandBufferKHR_fn enqueue_;
  clReleaseCommandBufferKHR_fn release_;
  std::deque<Entry> commands_;
  std::map<cl_sync_point_khr, size_t> sync_points_;
  std::optional<size_t> last_barrier_;
  std::set<size_t> loose_ends_;  // commands that no other waits for
  std::string why_no_pieces_;
  uint64_t kernel_count_ = 0;
  bool is_finalized_ = false;
};

}  // namespace clc::layer

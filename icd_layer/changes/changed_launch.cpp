#include "common/base/text.hpp"
#include "icd_layer/changes/kernel_change.hpp"

// The part of KernelChange that is about a launch's sizes.
namespace clc::layer {
namespace {

// Enlarges a kernel's local-memory arguments for its lifetime.
class GrownArguments {
 public:
  GrownArguments(const Api& api, cl_kernel handle, const WorkSize& own_group, const WorkSize& group)
      : api_(api), handle_(handle), state_(handles<Kernel>().find(handle)->state) {
    for (cl_uint index = 0; index < state_.slots.size(); ++index) {
      const format::Argument& argument = state_.slots[index].argument;
      const uint64_t size = argument.size;
      const uint64_t grown = grown_local_bytes(size, own_group, group);
      // A null buffer looks the same, and the driver refuses another size for it.
      if (argument.kind == format::Argument::Kind::kEmpty && grown > size && set(index, grown))
        own_sizes_[index] = size;
    }
  }
  GrownArguments(const GrownArguments&) = delete;
  ~GrownArguments() {
    for (const auto& [index, size] : own_sizes_) set(index, size);
  }

 private:
  bool set(cl_uint index, uint64_t size) {
    if (api_.clSetKernelArg(handle_, index, size, nullptr) != CL_SUCCESS) return false;
    state_.set_argument(index, size, nullptr);
    return true;
  }

  const Api& api_;
  cl_kernel handle_;
  KernelState& state_;
  std::map<cl_uint, uint64_t> own_sizes_;
};

// Empty unless the kernel has a reqd_work_group_size.
WorkSize required_group(const Api& api, cl_kernel handle, cl_command_queue queue, cl_uint dimensions) {
  auto* const device = query<cl_device_id>(api.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto required = query<std::array<size_t, 3>>(api.clGetKernelWorkGroupInfo, handle, device,
                                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  return required[0] != 0 ? WorkSize(required.begin(), required.begin() + dimensions) : WorkSize();
}

}  // namespace

cl_int KernelChange::launch(cl_kernel handle, cl_command_queue queue, cl_uint dimensions,
                            const size_t* global, const size_t* local, const Enqueue& enqueue) {
  announce();
  // The arguments were set on the substitute alone, so the original cannot take its place any more.
  const auto as_asked = [&] {
    const cl_int status = enqueue(global, local);
    if (status != CL_SUCCESS && code_change_ != nullptr)
      recorder().notice(not_applied(
          *code_change_, "the driver refused to launch the changed kernel: " + error_name(status)));
    return status;
  };
  if (global == nullptr || dimensions < 1 || dimensions > 3) return as_asked();
  const WorkSize own_group = local != nullptr ? WorkSize(local, local + dimensions) : WorkSize();
  const WorkSize items = global_ != nullptr ? global_->size : WorkSize(global, global + dimensions);
  WorkSize group = local_ != nullptr         ? local_->size
                   : code_change_ != nullptr ? required_group(api_, handle, queue, dimensions)
                                             : own_group;
  if (local_ == nullptr && group.empty()) group = own_group;
  if (local_ == nullptr && global_ == nullptr && group == own_group) return as_asked();
  if (items.size() != dimensions || (!group.empty() && group.size() != dimensions)) {
    report_sizes(fmt::format("a launch has {}", count_of(dimensions, "dimension")));
    return as_asked();
  }

  cl_int status = CL_SUCCESS;
  {
    std::unique_lock lock(growth_mutex_, std::defer_lock);
    if (!own_group.empty() && items_in(group) > items_in(own_group)) lock.lock();
    const GrownArguments grown(api_, handle, own_group, group);
    status = enqueue(items.data(), group.empty() ? nullptr : group.data());
  }
  if (status == CL_SUCCESS) {
    std::call_once(resized_, [this] { report_sizes(""); });
    return status;
  }
  report_sizes(fmt::format("the driver refused {} work-items in groups of {}: {}", format_work_size(items),
                           format_work_size(group), error_name(status)));
  return as_asked();
}

void KernelChange::note_fixed_launch(const std::string& why) {
  announce();
  report_sizes(why);
}

void KernelChange::report_sizes(const std::string& obstacle) {
  for (const Change* change : {local_, global_}) {
    if (change != nullptr)
      recorder().notice(obstacle.empty() ? change->subject() + format::kChangeInEffect
                                         : not_applied(*change, obstacle + ", so it kept its own sizes"));
  }
}

}  // namespace clc::layer

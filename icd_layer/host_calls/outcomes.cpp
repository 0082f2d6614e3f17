#include "icd_layer/host_calls/outcomes.hpp"

#include "common/base/text.hpp"

namespace clc::layer {
namespace {

using format::CallRole;
using format::TransferKind;

uint64_t hash_of_memory(const KernelState& kernel) {
  uint64_t hash = 0;
  for (const Slot& slot : kernel.slots) hash = hash * 1'000'003 + (slot.memory ? slot.memory->id : 0);
  return hash;
}

std::string why_size_is_refused(const Queue& queue, cl_kernel kernel, const Range& range) {
  const Api& api = queue.api;
  const auto listed = [&](const Range::Extent& sizes) {
    return format_work_size({sizes.data(), range.dimensions});
  };
  const auto about_kernel = [&]<typename T>(T, cl_kernel_work_group_info name) {
    return query<T>(api.clGetKernelWorkGroupInfo, kernel, queue.device_handle, name);
  };
  const auto most_items =
      query_list<size_t>(api.clGetDeviceInfo, queue.device_handle, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const std::array<size_t, 3> fixed =
      about_kernel(std::array<size_t, 3>(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  const Range::Extent required{fixed[0], fixed[1], fixed[2]};
  const bool has_local = std::ranges::any_of(range.local, [](auto size) { return size != 0; });
  uint64_t items = 1;
  for (size_t axis = 0; axis < range.dimensions; ++axis) {
    if (range.global[axis] == 0) return fmt::format("the global size is {}", listed(range.global));
    if (required[0] != 0 && range.local[axis] != required[axis])
      return fmt::format("the kernel requires the local size {}, and got {}", listed(required),
                         has_local ? listed(range.local) : "none");
    items *= range.local[axis];
  }
  if (const size_t most = about_kernel(size_t(), CL_KERNEL_WORK_GROUP_SIZE); most != 0 && items > most)
    return fmt::format("local size {} is more than the {} work-items that this kernel can have in a group",
                       listed(range.local), most);
  const auto local_memory =
      query<cl_ulong>(api.clGetDeviceInfo, queue.device_handle, CL_DEVICE_LOCAL_MEM_SIZE);
  if (const cl_ulong needed = about_kernel(cl_ulong(), CL_KERNEL_LOCAL_MEM_SIZE); needed > local_memory)
    return fmt::format("it needs {} of local memory, and the device has {}", format_bytes(needed),
                       format_bytes(local_memory));
  for (size_t axis = 0; has_local && axis < std::min(range.dimensions, most_items.size()); ++axis) {
    if (range.local[axis] > most_items[axis])
      return fmt::format("local size {} exceeds the device's limit of {} in dimension {}",
                         listed(range.local), most_items[axis], axis);
    if (range.local[axis] == 0 || range.global[axis] % range.local[axis] != 0)
      return fmt::format("local size {} does not divide {}", listed(range.local), listed(range.global));
  }
  return "";
}

std::string why_launch_is_refused(cl_int status, const LaunchArguments& launch, const Queue* queue) {
  const std::optional<Range> range = Range::of(launch.dimensions, nullptr, launch.global, launch.local);
  if (!range) return fmt::format("it has {} dimensions, and may have 1 to 3", launch.dimensions);
  if (launch.global == nullptr) return "the global size is null";

  const bool may_be_size = is_one_of(status, {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE,
                                              CL_INVALID_GLOBAL_WORK_SIZE, CL_OUT_OF_RESOURCES});
  return may_be_size && queue != nullptr ? why_size_is_refused(*queue, launch.kernel, *range) : "";
}

std::string why_end_is_refused(const Transfer& transfer, const Place& end) {
  const format::Memory& memory = end.memory->record;
  const size_t* const box = transfer.amount.box;
  if (memory.kind == format::MemoryKind::Image) {
    if (box == nullptr || end.origin == nullptr) return "";
    const std::array<uint64_t, 3> extent{memory.width,
                                         memory.height * (memory.height == 1 ? memory.layers : 1),
                                         memory.depth * (memory.height == 1 ? 1 : memory.layers)};
    for (size_t axis = 0; axis < extent.size(); ++axis) {
      if (box[axis] > extent[axis] || end.origin[axis] > extent[axis] - box[axis])
        return fmt::format("a region of {} from {} passes the image's {} in dimension {}", box[axis],
                           end.origin[axis], extent[axis], axis);
    }
  } else if (const format::Area area = transfer.area_of(end);
             area.end() > memory.size || area.end() < area.offset) {
    return fmt::format("{} from offset {} pass the end of a buffer of {}",
                       count_of(area.end() - area.offset, "byte"), format_count(area.offset),
                       count_of(memory.size, "byte"));
  }
  const bool is_mapped = transfer.kind == TransferKind::kMap;
  const bool reads =
      transfer.kind == TransferKind::kRead || (is_mapped && (transfer.map_flags & CL_MAP_READ) != 0);
  const bool writes =
      transfer.kind == TransferKind::kWrite || (is_mapped && transfer.map_flags != CL_MAP_READ);
  const cl_mem_flags forbidding =
      end.memory->flags & ((reads ? CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS : 0) |
                           (writes ? CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS : 0));
  return forbidding != 0 ? "the memory was created with " + memory_flag_names(forbidding) : "";
}

std::string why_transfer_is_refused(cl_int status, const Transfer& transfer) {
  if (!is_one_of(status, {CL_INVALID_VALUE, CL_INVALID_OPERATION})) return "";
  if (transfer.kind == TransferKind::kUnmap) return "that pointer is not from a map of this memory";
  if (transfer.bytes() == 0) return "its size is 0";
  for (const Place* end : {&transfer.source, &transfer.target}) {
    if (std::string reason = end->memory ? why_end_is_refused(transfer, *end) : ""; !reason.empty())
      return reason;
    if (!end->memory && !end->is_foreign && end->host == nullptr &&
        is_one_of(transfer.kind, {TransferKind::kRead, TransferKind::kWrite}))
      return "the host's pointer is null";
  }
  if (const size_t pattern = transfer.pattern_size;
      pattern != 0 && (transfer.amount.bytes % pattern != 0 || transfer.target.offset % pattern != 0))
    return fmt::format("its offset and size must be multiples of the pattern's {}",
                       count_of(pattern, "byte"));
  return "";
}

}  // namespace

Outcome outcome_of_launch(cl_int status, const LaunchArguments& launch) {
  Outcome outcome{{CallRole::Launch}};
  const Kernel* const known = handles<Kernel>().find(launch.kernel);
  if (known == nullptr) return outcome;
  const KernelState& kernel = known->state;
  outcome.purpose.kernel = kernel.name;
  outcome.purpose.memory = hash_of_memory(kernel);
  outcome.purpose.values = format::hash_of_values(kernel.slots, &Slot::argument);
  if (const std::optional<Range> range = Range::of(launch.dimensions, nullptr, nullptr, launch.local))
    outcome.purpose.local_size = hash64(std::as_bytes(std::span(range->local)));
  if (status == CL_SUCCESS) return outcome;

  const Queue* const queue = handles<Queue>().find(launch.queue);
  outcome.details.kernel = kernel_record_id(
      kernel.name, build_for(kernel.builds, queue != nullptr ? queue->device_handle : nullptr).get());
  const auto unset = std::ranges::find(kernel.slots, format::Argument::Kind::kUnset,
                                       [](const Slot& each) { return each.argument.kind; });
  const auto released = std::ranges::find_if(
      kernel.slots, [](const Slot& each) { return each.memory && each.memory->is_released; });
  if (released != kernel.slots.end()) {
    outcome.details.argument = static_cast<int>(released - kernel.slots.begin());
    outcome.details.released = released->memory->id;
  } else if (status == CL_INVALID_KERNEL_ARGS && unset != kernel.slots.end()) {
    outcome.details.argument = static_cast<int>(unset - kernel.slots.begin());
  } else {
    outcome.details.reason = why_launch_is_refused(status, launch, queue);
  }
  return outcome;
}

Outcome outcome_of_argument(cl_int status, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const Kernel* const known = handles<Kernel>().find(kernel);
  Outcome outcome{{CallRole::Argument, known != nullptr ? known->state.name : "", index}};
  if (status == CL_SUCCESS || known == nullptr) return outcome;
  format::FailedCall& call = outcome.details;
  call.kernel = kernel_record_id(known->state.name, build_for(known->state.builds, nullptr).get());
  call.argument = static_cast<int>(std::min<cl_uint>(index, INT32_MAX));
  call.size = size;
  call.is_null = value == nullptr;
  if (index >= known->state.slots.size())
    call.reason = fmt::format("the kernel has {}", count_of(known->state.slots.size(), "argument"));
  return outcome;
}

Outcome outcome_of_transfer(cl_int status, const Transfer& transfer) {
  const auto allocation_of = [](const Place& end) { return end.memory ? end.memory->allocation().id : 0; };
  // A migration is only a hint.
  Outcome outcome{{.role = transfer.kind == TransferKind::kMigrate ? CallRole::Other : CallRole::Transfer,
                   .source = allocation_of(transfer.source),
                   .target = allocation_of(transfer.target)}};
  // Such a map takes the place of a write.
  if (transfer.kind == TransferKind::kMap && (transfer.map_flags & CL_MAP_READ) == 0)
    std::swap(outcome.purpose.source, outcome.purpose.target);
  if (status != CL_SUCCESS) outcome.details.reason = why_transfer_is_refused(status, transfer);
  return outcome;
}

Outcome outcome_of_buffer(cl_int status, const Api& api, cl_context context, size_t size) {
  Outcome outcome;
  if (status != CL_INVALID_BUFFER_SIZE || handles<Context>().find(context) == nullptr) return outcome;
  cl_ulong most = 0;
  for (cl_device_id device : query_list<cl_device_id>(api.clGetContextInfo, context, CL_CONTEXT_DEVICES))
    most = std::max(most, query<cl_ulong>(api.clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  outcome.details.reason = size == 0 ? "its size is 0"
                                     : fmt::format("{} is more than the {} that a buffer may have",
                                                   format_bytes(size), format_bytes(most));
  return outcome;
}

}  // namespace clc::layer

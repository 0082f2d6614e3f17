#include "icd_layer/changes/kernel_change.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/launches/command_buffer.hpp"
#include "icd_layer/snapshot/leftovers.hpp"

namespace clc::layer {
namespace {

// The commands' signatures change between versions of the extension, but they end alike. So one hook serves
// them all.
using AnyCommand = AnyFunction<cl_int, cl_command_buffer_khr>;
constexpr size_t kCommandWords = 15;
constexpr size_t kSyncWords = 4;  // the count and list of sync points, the new one, the mutable handle

// Parameters after the command buffer, without the property list of later versions; 0 if unknown.
size_t word_count(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, size_t>, 10> kCounts{{
      {"clCommandBarrierWithWaitListKHR", 5},
      {"clCommandCopyBufferKHR", 10},
      {"clCommandCopyBufferRectKHR", 14},
      {"clCommandCopyBufferToImageKHR", 10},
      {"clCommandCopyImageKHR", 10},
      {"clCommandCopyImageToBufferKHR", 10},
      {"clCommandFillBufferKHR", 10},
      {"clCommandFillImageKHR", 9},
      {"clCommandSVMMemcpyKHR", 8},
      {"clCommandSVMMemFillKHR", 9},
  }};
  const auto found = std::ranges::find(kCounts, name, &decltype(kCounts)::value_type::first);
  return found != kCounts.end() ? found->second : 0;
}

constexpr auto kRecordCommand = [](auto& next, cl_command_buffer_khr handle, auto... rest) {
  CommandBuffer* const buffer = next() == CL_SUCCESS ? handles<CommandBuffer>().find(handle) : nullptr;
  if (buffer == nullptr) return next.status();
  const size_t count = word_count(next.name);
  if (count == 0) buffer->give_up_pieces(fmt::format("clcapture does not know {}", next.name));
  std::array<Word, kCommandWords> words{rest...};
  CommandBuffer::Order order{.is_barrier = std::string_view(next.name) == "clCommandBarrierWithWaitListKHR"};
  if (count != 0) {
    Word* const sync = &words[count + (buffer->commands_take_properties() ? 1 : 0) - kSyncWords];
    order.waits = {reinterpret_cast<const cl_sync_point_khr*>(sync[1]), static_cast<cl_uint>(sync[0])};
    order.own = reinterpret_cast<const cl_sync_point_khr*>(sync[2]);
    std::fill_n(sync, kSyncWords, 0);
  }
  buffer->add_command(order, [&](cl_command_buffer_khr piece) {
    return std::apply([&](auto... changed) { return next.function(piece, changed...); }, words);
  });
  return next.status();
};

constexpr auto kRecordKernel = [](auto& next, cl_command_buffer_khr handle, cl_command_queue queue,
                                  auto properties, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                  const size_t* global, const size_t* local, cl_uint wait_count,
                                  const cl_sync_point_khr* waits, cl_sync_point_khr* own,
                                  cl_mutable_command_khr* mutable_handle) {
  CommandBuffer* const buffer = next() == CL_SUCCESS ? handles<CommandBuffer>().find(handle) : nullptr;
  const auto range = buffer != nullptr ? Range::of(dimensions, offset, global, local) : std::nullopt;
  if (!range) return next.status();
  if (KernelChange* const change = KernelChange::of(kernel))
    change->note_fixed_launch("it is in a command buffer");
  cl_mutable_command_khr piece_handle = nullptr;
  CommandBuffer::Entry& command =
      buffer->add_command({{waits, wait_count}, own}, [&](cl_command_buffer_khr piece) {
        return next.function(piece, queue, properties, kernel, dimensions, offset, global, local, 0, nullptr,
                             nullptr, mutable_handle != nullptr ? &piece_handle : nullptr);
      });
  buffer->add_kernel(command, queue, kernel, *range);
  command.mutable_handle = mutable_handle != nullptr ? *mutable_handle : nullptr;
  command.piece_mutable_handle = piece_handle;
  return next.status();
};

// cl_mutable_dispatch_config_khr from version 0.9.2 of the extension, which Debian's headers predate.
struct DispatchUpdate {
  cl_mutable_command_khr command;
  cl_uint argument_count;
  cl_uint pointer_count;
  cl_uint info_count;
  cl_uint dimensions;
  const cl_mutable_dispatch_arg_khr* arguments;
  const cl_mutable_dispatch_arg_khr* pointers;
  const cl_mutable_dispatch_exec_info_khr* infos;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};
using UpdateCommands = cl_int (*)(cl_command_buffer_khr, cl_uint, const cl_uint*, const void**);

void apply_update(CommandBuffer::Entry& command, const DispatchUpdate& update) {
  KernelState& kernel = *command.kernel;
  for (const auto& argument : std::span(update.arguments, update.argument_count)) {
    kernel.set_argument(argument.arg_index, argument.arg_size, argument.arg_value);
  }
  for (const auto& pointer : std::span(update.pointers, update.pointer_count))
    kernel.set_pointer(pointer.arg_index, pointer.arg_value);
  for (const auto& info : std::span(update.infos, update.info_count)) {
    kernel.set_execution_info(info.param_name, info.param_value_size, info.param_value);
  }
  Range& range = command.range;
  if (update.offset != nullptr) std::copy_n(update.offset, range.dimensions, range.offset.begin());
  if (update.global != nullptr) std::copy_n(update.global, range.dimensions, range.global.begin());
  if (update.local != nullptr) std::copy_n(update.local, range.dimensions, range.local.begin());
}

constexpr auto kUpdateCommands = [](auto& next, cl_command_buffer_khr handle, cl_uint count,
                                    const cl_uint* types, const void** updates) {
  CommandBuffer* const buffer = next() == CL_SUCCESS ? handles<CommandBuffer>().find(handle) : nullptr;
  if (buffer == nullptr) return next.status();
  if (!buffer->commands_take_properties()) {
    buffer->give_up_pieces("it was updated through an early version of mutable dispatch");
    recorder().notice(
        "a command buffer was updated through an early version of mutable dispatch; its launches show their "
        "first arguments");
    return next.status();
  }
  for (cl_uint i = 0; i < count; ++i) {
    auto update = load<DispatchUpdate>(updates[i]);
    CommandBuffer::Entry* const command = buffer->find_command(update.command);
    if (command == nullptr) continue;
    apply_update(*command, update);
    update.command = command->piece_mutable_handle;
    const void* for_piece = &update;
    if (command->piece != nullptr && next.function(command->piece, 1, &types[i], &for_piece) != CL_SUCCESS) {
      buffer->give_up_pieces("the driver would not update its commands one by one");
    }
  }
  return next.status();
};

constexpr auto kCreateCommandBuffer = [](auto& next, cl_uint count, const cl_command_queue* named,
                                         auto properties, cl_int*) {
  cl_command_buffer_khr handle = next();
  if (handle == nullptr) return handle;
  std::vector<std::shared_ptr<Queue>> queues;
  for (cl_command_queue queue : std::span(named, count)) {
    Queue::to_record(next.api, queue);
    if (!queues.emplace_back(handles<Queue>().share(queue))) return handle;
  }
  handles<CommandBuffer>().add(handle, std::make_shared<CommandBuffer>(std::move(queues), properties));
  return handle;
};

constexpr auto kEnqueueCommandBuffer = [](auto& next, cl_uint queue_count, cl_command_queue* queues,
                                          cl_command_buffer_khr handle, cl_uint count, const cl_event* events,
                                          cl_event* event) {
  before_unseen_use();
  CommandBuffer* const buffer = handles<CommandBuffer>().find(handle);
  if (buffer != nullptr && !buffer->is_remapped && recorder().is_recording()) {
    return watching(next, queue_count > 0 && queues != nullptr ? queues[0] : buffer->first_queue(),
                    kAsUnknownWork, [&] {
                      return buffer->enqueue(queue_count, queues, {count, events}, event, next.submitter());
                    });
  }
  gate().expect_unseen_writes_for_ever();
  if (is_watching_calls) call_log().learn_all(next.name);
  if (next() != CL_SUCCESS) return next.status();
  if (buffer == nullptr) {
    recorder().count_unrecorded("a command buffer was made before a fork, or by an unknown extension", 0);
  } else if (const uint64_t launches = buffer->kernel_count(); launches > 0) {
    recorder().count_unrecorded("they are in a remapped command buffer", launches);
  }
  return next.status();
};

constexpr auto kRemapCommandBuffer = [](auto& next, cl_command_buffer_khr original, auto...) {
  const Word handle = next();
  if (const CommandBuffer* const buffer = handle != 0 ? handles<CommandBuffer>().find(original) : nullptr)
    handles<CommandBuffer>().add(reinterpret_cast<void*>(handle), buffer->remapped());
  return handle;
};

}  // namespace

void hook_command_buffers() {
  hook_extension<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR", kCreateCommandBuffer);
  hook_extension<clCommandNDRangeKernelKHR_fn>("clCommandNDRangeKernelKHR", kRecordKernel);
  hook_extension<AnyCommand, 64>("clCommand*", kRecordCommand);
  hook_extension<UpdateCommands>("clUpdateMutableCommandsKHR", kUpdateCommands);
  hook_extension<clEnqueueCommandBufferKHR_fn>("clEnqueueCommandBufferKHR", kEnqueueCommandBuffer);
  hook_extension<AnyFunction<Word, cl_command_buffer_khr>>("clRemapCommandBufferKHR", kRemapCommandBuffer);
  hook_extension<clFinalizeCommandBufferKHR_fn>(
      "clFinalizeCommandBufferKHR", [](auto& next, cl_command_buffer_khr handle) {
        if (auto* const buffer = next() == CL_SUCCESS ? handles<CommandBuffer>().find(handle) : nullptr)
          buffer->note_finalized();
        return next.status();
      });
  hook_extension<clRetainCommandBufferKHR_fn>("clRetainCommandBufferKHR",
                                              [](auto& next, cl_command_buffer_khr handle) {
                                                if (next() == CL_SUCCESS)
                                                  handles<CommandBuffer>().retain(handle);
                                                return next.status();
                                              });
  hook_extension<clReleaseCommandBufferKHR_fn>(
      "clReleaseCommandBufferKHR", [](auto& next, cl_command_buffer_khr handle) {
        if (const auto buffer = handles<CommandBuffer>().release(handle)) buffer->release_pieces();
        return next();
      });
}

}  // namespace clc::layer

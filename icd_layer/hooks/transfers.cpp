#include "icd_layer/hooks/transfers.hpp"

#include "icd_layer/hooks/install.hpp"
#include "icd_layer/objects/command.hpp"

// Every command that moves or changes memory. Each is timed, and ends the trust in earlier snapshots of what
// it writes.
namespace clc::layer {
namespace {

using format::TransferKind;
using MemoryRef = std::shared_ptr<Memory>;

Watch record_transfer(const Queue& queue, const Transfer& transfer, uint64_t began_ns) {
  if (const MemoryRef& target = transfer.target.memory) ++target->allocation().writes;
  if (transfer.kind == TransferKind::kMap && transfer.source.memory)
    ++transfer.source.memory->allocation().mappings;
  if (transfer.kind == TransferKind::kUnmap && transfer.target.memory)
    --transfer.target.memory->allocation().mappings;
  const uint64_t serial = recorder().append_transfer(
      {0, transfer.kind, queue.id, this_thread_id(), transfer.source.id(), transfer.target.id(),
       transfer.bytes(), began_ns, recorder().now() - began_ns});
  return Watch::timing(transfer_command(serial));
}

// `Describe` turns the call's arguments after the queue into a Transfer.
template <typename Describe>
constexpr auto as_transfer(Describe /*describe*/) {
  return [](auto& next, cl_command_queue queue, auto... rest) {
    run_transfer(next.api, queue, Describe{}(rest...), next.template argument<cl_event*>(), next.submitter());
    return next.answer();
  };
}

constexpr auto kRead = as_transfer([](cl_mem from, cl_bool blocking, auto, auto amount, auto...) {
  return Transfer{TransferKind::kRead, from, {}, amount, blocking};
});
constexpr auto kWrite = as_transfer([](cl_mem to, cl_bool blocking, auto, auto amount, auto...) {
  return Transfer{TransferKind::kWrite, {}, to, amount, blocking};
});
constexpr auto kCopy = as_transfer([](cl_mem from, cl_mem to, auto, auto, auto amount, auto...) {
  return Transfer{TransferKind::kCopy, from, to, amount};
});
constexpr auto kMap =
    as_transfer([](cl_mem from, cl_bool blocking, cl_map_flags, auto, auto amount, auto...) {
      return Transfer{TransferKind::kMap, from, {}, amount, blocking};
    });
constexpr auto kCopyPointers =
    as_transfer([](cl_bool blocking, const void* to, const void* from, size_t size, auto...) {
      Transfer transfer{TransferKind::kCopy, from, to, size, blocking};
      if (transfer.source.memory && !transfer.target.memory) transfer.kind = TransferKind::kRead;
      if (transfer.target.memory && !transfer.source.memory) transfer.kind = TransferKind::kWrite;
      return transfer;
    });
constexpr auto kFillPointer = as_transfer([](const void* to, const void*, size_t, size_t size, auto...) {
  return Transfer{TransferKind::kFill, {}, to, size};
});

constexpr auto kMigrate =
    as_transfer([](cl_uint count, const cl_mem* objects, cl_mem_migration_flags flags, auto...) {
      uint64_t bytes = 0;
      for (cl_uint i = 0; objects != nullptr && i < count; ++i) {
        const MemoryRef memory = handles<Memory>().share(objects[i]);
        if (memory) bytes += memory->record.size;
        if (memory && (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) ++memory->allocation().writes;
      }
      return Transfer{TransferKind::kMigrate, {}, {}, bytes};
    });

void hook_buffer_and_image_transfers() {
  hook<&Api::clEnqueueReadBuffer>(kRead);
  hook<&Api::clEnqueueReadImage>(kRead);
  hook<&Api::clEnqueueReadBufferRect>(
      as_transfer([](cl_mem from, cl_bool blocking, auto, auto, const size_t* box, auto...) {
        return Transfer{TransferKind::kRead, from, {}, box, blocking};
      }));
  hook<&Api::clEnqueueWriteBuffer>(kWrite);
  hook<&Api::clEnqueueWriteImage>(kWrite);
  hook<&Api::clEnqueueWriteBufferRect>(
      as_transfer([](cl_mem to, cl_bool blocking, auto, auto, const size_t* box, auto...) {
        return Transfer{TransferKind::kWrite, {}, to, box, blocking};
      }));
  hook<&Api::clEnqueueCopyBuffer>(kCopy);
  hook<&Api::clEnqueueCopyBufferRect>(kCopy);
  hook<&Api::clEnqueueCopyImage>(kCopy);
  hook<&Api::clEnqueueCopyBufferToImage>(kCopy);
  hook<&Api::clEnqueueCopyImageToBuffer>(
      as_transfer([](cl_mem from, cl_mem to, auto, const size_t* box, auto...) {
        return Transfer{TransferKind::kCopy, from, to, box};
      }));
  hook<&Api::clEnqueueFillBuffer>(
      as_transfer([](cl_mem to, const void*, size_t, size_t, size_t size, auto...) {
        return Transfer{TransferKind::kFill, {}, to, size};
      }));
  hook<&Api::clEnqueueFillImage>(as_transfer([](cl_mem to, const void*, auto, const size_t* box, auto...) {
    return Transfer{TransferKind::kFill, {}, to, box};
  }));
  hook<&Api::clEnqueueMapBuffer>(kMap);
  hook<&Api::clEnqueueMapImage>(kMap);
  hook<&Api::clEnqueueUnmapMemObject>(as_transfer([](cl_mem to, auto...) {
    return Transfer{TransferKind::kUnmap, {}, to, uint64_t{0}};
  }));
  hook<&Api::clEnqueueMigrateMemObjects>(kMigrate);
}

void hook_pointer_transfers() {
  hook<&Api::clEnqueueSVMMemcpy>(kCopyPointers);
  hook<&Api::clEnqueueSVMMemFill>(kFillPointer);
  hook<&Api::clEnqueueSVMMap>(
      as_transfer([](cl_bool blocking, cl_map_flags, const void* from, size_t size, auto...) {
        return Transfer{TransferKind::kMap, from, {}, size, blocking};
      }));
  hook<&Api::clEnqueueSVMUnmap>(as_transfer([](const void* to, auto...) {
    return Transfer{TransferKind::kUnmap, {}, to, uint64_t{0}};
  }));
  hook_extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL", kCopyPointers);
  hook_extension<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL", kFillPointer);
  hook_extension<clEnqueueMemsetINTEL_fn>("clEnqueueMemsetINTEL",
                                          as_transfer([](const void* to, cl_int, size_t size, auto...) {
                                            return Transfer{TransferKind::kFill, {}, to, size};
                                          }));
  hook_extension<clEnqueueMigrateMemINTEL_fn>("clEnqueueMigrateMemINTEL",
                                              as_transfer([](const void* moved, size_t size, auto...) {
                                                return Transfer{TransferKind::kMigrate, moved, {}, size};
                                              }));
}

}  // namespace

void run_transfer(const Api& api, cl_command_queue handle, const Transfer& transfer, cl_event* event,
                  const std::function<cl_int(cl_event*)>& submit) {
  Queue* const queue = Queue::to_record(api, handle);
  if (queue == nullptr) {
    submit(event);
    return;
  }
  {
    // Memory with a limit may share its bytes with any other.
    const MemoryRef& target = transfer.target.memory;
    const bool is_unbounded =
        transfer.target.is_foreign || (target && (target->limit || target->allocation().limit));
    Command command(*queue, is_unbounded ? Command::Writes::kAnyMemory : Command::Writes::kNamedMemory);
    const uint64_t began_ns = recorder().now();
    command.submit(event, submit, [&](const Event&) { return record_transfer(*queue, transfer, began_ns); });
  }
  transfer.is_blocking != CL_FALSE ? queue->harvest() : queue->harvest_when_due();
}

void hook_transfers() {
  hook_buffer_and_image_transfers();
  hook_pointer_transfers();
}

}  // namespace clc::layer

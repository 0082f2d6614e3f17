#include "icd_layer/hooks/transfers.hpp"

#include <numeric>

#include "icd_layer/chain/chain.hpp"
#include "icd_layer/chain/followed_transfer.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/new_memory.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/host_calls/outcomes.hpp"
#include "icd_layer/snapshot/poison.hpp"

// Every command that moves or changes memory. Each is timed, and ends the trust in earlier snapshots of what
// it writes.
namespace clc::layer {
namespace {

using format::TransferKind;
using MemoryRef = std::shared_ptr<Memory>;

uint64_t record_transfer(const Queue& queue, const Transfer& transfer, uint64_t began_ns) {
  if (const MemoryRef& target = transfer.target.memory) ++target->allocation().writes;
  if (transfer.kind == TransferKind::kMap && transfer.source.memory)
    ++transfer.source.memory->allocation().mappings;
  if (transfer.kind == TransferKind::kUnmap && transfer.target.memory)
    --transfer.target.memory->allocation().mappings;
  if (transfer.kind == TransferKind::kUnmap) forget_mapping(transfer);
  const uint64_t serial = recorder().append_transfer(
      {0, transfer.kind, queue.id, this_thread_id(), transfer.source.id(), transfer.target.id(),
       transfer.bytes(), began_ns, recorder().now() - began_ns, transfer.is_blocking != CL_FALSE});
  if (WatchedCommand* const watched = is_watching_calls ? WatchedCommand::current() : nullptr)
    watched->note_transfer(serial);
  return serial;
}

// `Describe` turns the call's arguments after the queue into a Transfer.
template <typename Describe>
constexpr auto as_transfer(Describe /*describe*/) {
  return [](auto& next, cl_command_queue queue, auto... rest) {
    const Transfer transfer = Describe{}(rest...);
    watching(
        next, queue, [&](WatchedCommand& command) { command.add_transfer(transfer); },
        [&] {
          run_transfer(next.api, queue, transfer, next.event(), next.submitter());
          return next.answer();
        });
    next.tell(next.status(), [&] { return outcome_of_transfer(next.status(), transfer); });
    if (transfer.kind == TransferKind::kMap && next.status() == CL_SUCCESS) {
      if constexpr (std::is_pointer_v<decltype(next.answer())>) {
        remember_mapping(transfer, next.answer());
      } else {
        remember_mapping(transfer, transfer.host);
      }
    }
    return next.answer();
  };
}

// It takes a place as an offset or as an origin, and an amount as bytes or as a box.
constexpr auto kCopy =
    as_transfer([](cl_mem from, cl_mem to, auto source, auto target, auto amount, auto...) {
      return Transfer{TransferKind::kCopy, {from, source}, {to, target}, amount};
    });
constexpr auto kMapBuffer =
    as_transfer([](cl_mem from, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size, auto...) {
      return Transfer{TransferKind::kMap, {from, offset}, {}, size, blocking, nullptr, 0, flags};
    });
constexpr auto kMapImage =
    as_transfer([](cl_mem from, cl_bool blocking, cl_map_flags flags, const size_t* origin, const size_t* box,
                   const size_t* row, const size_t* slice, auto...) {
      return Transfer{TransferKind::kMap, {from, origin}, {}, box, blocking, nullptr, 0, flags, row, slice};
    });

constexpr auto kCopyPointers =
    as_transfer([](cl_bool blocking, const void* to, const void* from, size_t size, auto...) {
      Transfer transfer{TransferKind::kCopy, from, to, size, blocking};
      if (transfer.source.memory && !transfer.target.memory) transfer.kind = TransferKind::kRead;
      if (transfer.target.memory && !transfer.source.memory) transfer.kind = TransferKind::kWrite;
      transfer.host = transfer.target.memory ? from : to;
      return transfer;
    });
constexpr auto kFillPointer =
    as_transfer([](const void* to, const void* pattern, size_t pattern_size, size_t size, auto...) {
      return Transfer{TransferKind::kFill, {}, to, size, CL_FALSE, pattern, pattern_size};
    });

constexpr auto kEveryByte = [] {
  std::array<uint8_t, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}();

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
  hook<&Api::clEnqueueReadBuffer>(
      as_transfer([](cl_mem from, cl_bool blocking, size_t offset, size_t size, const void* to, auto...) {
        return Transfer{TransferKind::kRead, {from, offset}, Place::on_host(to), size, blocking, to};
      }));
  hook<&Api::clEnqueueReadImage>(
      as_transfer([](cl_mem from, cl_bool blocking, const size_t* origin, const size_t* box, size_t row,
                     size_t slice, const void* to, auto...) {
        return Transfer{
            TransferKind::kRead, {from, origin}, Place::on_host(to, nullptr, row, slice), box, blocking};
      }));
  hook<&Api::clEnqueueReadBufferRect>(as_transfer(
      [](cl_mem from, cl_bool blocking, const size_t* origin, const size_t* host_origin, const size_t* box,
         size_t row, size_t slice, size_t host_row, size_t host_slice, const void* to, auto...) {
        return Transfer{TransferKind::kRead,
                        {from, origin, row, slice},
                        Place::on_host(to, host_origin, host_row, host_slice),
                        box,
                        blocking};
      }));
  hook<&Api::clEnqueueWriteBuffer>(
      as_transfer([](cl_mem to, cl_bool blocking, size_t offset, size_t size, const void* from, auto...) {
        return Transfer{TransferKind::kWrite, Place::on_host(from), {to, offset}, size, blocking, from};
      }));
  hook<&Api::clEnqueueWriteImage>(
      as_transfer([](cl_mem to, cl_bool blocking, const size_t* origin, const size_t* box, size_t row,
                     size_t slice, const void* from, auto...) {
        return Transfer{
            TransferKind::kWrite, Place::on_host(from, nullptr, row, slice), {to, origin}, box, blocking};
      }));
  hook<&Api::clEnqueueWriteBufferRect>(as_transfer(
      [](cl_mem to, cl_bool blocking, const size_t* origin, const size_t* host_origin, const size_t* box,
         size_t row, size_t slice, size_t host_row, size_t host_slice, const void* from, auto...) {
        return Transfer{TransferKind::kWrite,
                        Place::on_host(from, host_origin, host_row, host_slice),
                        {to, origin, row, slice},
                        box,
                        blocking};
      }));
  hook<&Api::clEnqueueCopyBuffer>(kCopy);
  hook<&Api::clEnqueueCopyBufferRect>(as_transfer(
      [](cl_mem from, cl_mem to, const size_t* source, const size_t* target, const size_t* box,
         size_t source_row, size_t source_slice, size_t target_row, size_t target_slice, auto...) {
        return Transfer{TransferKind::kCopy,
                        {from, source, source_row, source_slice},
                        {to, target, target_row, target_slice},
                        box};
      }));
  hook<&Api::clEnqueueCopyImage>(kCopy);
  hook<&Api::clEnqueueCopyBufferToImage>(kCopy);
  hook<&Api::clEnqueueCopyImageToBuffer>(as_transfer(
      [](cl_mem from, cl_mem to, const size_t* origin, const size_t* box, size_t offset, auto...) {
        return Transfer{TransferKind::kCopy, {from, origin}, {to, offset}, box};
      }));
  hook<&Api::clEnqueueFillBuffer>(as_transfer(
      [](cl_mem to, const void* pattern, size_t pattern_size, size_t offset, size_t size, auto...) {
        return Transfer{TransferKind::kFill, {}, {to, offset}, size, CL_FALSE, pattern, pattern_size};
      }));
  hook<&Api::clEnqueueFillImage>(
      as_transfer([](cl_mem to, const void*, const size_t* origin, const size_t* box, auto...) {
        return Transfer{TransferKind::kFill, {}, {to, origin}, box};
      }));
  hook<&Api::clEnqueueMapBuffer>(kMapBuffer);
  hook<&Api::clEnqueueMapImage>(kMapImage);
  hook<&Api::clEnqueueUnmapMemObject>(as_transfer([](cl_mem to, const void* mapped, auto...) {
    return Transfer{TransferKind::kUnmap, {}, to, uint64_t{0}, CL_FALSE, mapped};
  }));
  hook<&Api::clEnqueueMigrateMemObjects>(kMigrate);
}

void hook_pointer_transfers() {
  hook<&Api::clEnqueueSVMMemcpy>(kCopyPointers);
  hook<&Api::clEnqueueSVMMemFill>(kFillPointer);
  hook<&Api::clEnqueueSVMMap>(
      as_transfer([](cl_bool blocking, cl_map_flags flags, const void* from, size_t size, auto...) {
        return Transfer{TransferKind::kMap, from, {}, size, blocking, from, 0, flags};
      }));
  hook<&Api::clEnqueueSVMUnmap>(as_transfer([](const void* to, auto...) {
    return Transfer{TransferKind::kUnmap, {}, to, uint64_t{0}, CL_FALSE, to};
  }));
  hook_extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL", kCopyPointers);
  hook_extension<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL", kFillPointer);
  hook_extension<clEnqueueMemsetINTEL_fn>(
      "clEnqueueMemsetINTEL", as_transfer([](const void* to, cl_int value, size_t size, auto...) {
        return Transfer{TransferKind::kFill, {}, to, size, CL_FALSE, &kEveryByte[value & 0xff], 1};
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
  if (is_poison_put_off) {
    for (const Place* end : {&transfer.source, &transfer.target})
      poison_before_use(*queue, end->memory.get());
  }
  cl_event submitted = nullptr;
  {
    // Memory with a limit may share its bytes with any other.
    const MemoryRef& target = transfer.target.memory;
    const bool is_unbounded =
        transfer.target.is_foreign || (target && (target->limit || target->allocation().limit));
    // Another thread's command must not land between the transfer and our read behind it.
    std::optional<Gate::Closure> closure;
    if (chain().is_open() && transfer.is_blocking == CL_FALSE) closure.emplace();
    Command command(*queue, is_unbounded ? Command::Writes::kAnyMemory : Command::Writes::kNamedMemory);
    before_transfer(command, *queue, transfer);
    std::optional<FollowedTransfer> followed;
    if (chain().is_followed() || needs_place(transfer)) followed.emplace(*queue, transfer);
    const uint64_t began_ns = recorder().now();
    const cl_int status =
        command.submit(followed && followed->hides_event() ? nullptr : event, submit, [&](const Event& own) {
          submitted = own.get();
          const uint64_t serial = record_transfer(*queue, transfer, began_ns);
          if (followed) followed->accepted(serial, own);
          return Watch::timing(transfer_command(serial));
        });
    if (followed && status == CL_SUCCESS) followed->finish(command, event);
  }
  if (transfer.is_blocking == CL_FALSE) return queue->harvest_when_due();
  queue->harvest({&submitted, 1});
}

void hook_transfers() {
  hook_buffer_and_image_transfers();
  hook_pointer_transfers();
}

}  // namespace clc::layer

#include "icd_layer/hooks/new_memory.hpp"

#include <algorithm>

#include "icd_layer/chain/chain.hpp"
#include "icd_layer/objects/device.hpp"
#include "icd_layer/snapshot/leftovers.hpp"
#include "icd_layer/snapshot/memory_reader.hpp"
#include "icd_layer/snapshot/poison.hpp"

namespace clc::layer {
namespace {

// Beyond these, memory is read only where its first command needs that.
constexpr int64_t kMostNewAllocationsRead = 512;
constexpr int64_t kMostNewBytesRead = 128 << 20;
// From this size on, glibc takes new pages from the system.
constexpr uint64_t kLargestFromHeap = 32 << 20;
constexpr int64_t kMostPlacesKept = 4096;

struct NewMemoryBudget {
  std::atomic<int64_t> allocations = kMostNewAllocationsRead;
  std::atomic<int64_t> bytes = kMostNewBytesRead;
  std::atomic<int64_t> places = kMostPlacesKept;
};

bool may_share_leftovers() { return !options().poison && options().snapshots != Options::Snapshots::kNone; }

bool puts_bytes(const Transfer& transfer) {
  using format::TransferKind;
  return is_one_of(transfer.kind, {TransferKind::kWrite, TransferKind::kFill, TransferKind::kCopy});
}

bool spans_all_of(const Transfer& transfer, const Memory& memory) {
  return transfer.amount.box == nullptr && transfer.amount.bytes == memory.record.size;
}

void remember_leftovers(const Api& api, Memory& memory) {
  auto& budget = per_process<NewMemoryBudget>();
  const uint64_t size = memory.record.size;
  if (memory.parent || memory.limit || (memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0 ||
      size == 0 || size > kLargestFromHeap)
    return;
  const auto devices = query_list<cl_device_id>(api.clGetContextInfo, memory.context, CL_CONTEXT_DEVICES);
  const auto is_cpu = [&](cl_device_id each) {
    return device_of(api, each).record.type == CL_DEVICE_TYPE_CPU;
  };
  if (devices.empty() || !std::ranges::all_of(devices, is_cpu)) return;
  // A read could wait behind a kernel, and that kernel for this thread.
  const bool could_wait =
      InCallback::now() || Hazard::any() || Queue::is_any_being_called() || !Queue::are_all_idle();
  if (could_wait || budget.allocations <= 0 || budget.bytes < static_cast<int64_t>(size)) {
    // Memory with an address can be written by a kernel that does not name it.
    if (!format::is_pointer_memory(memory.record.kind)) read_leftovers_later(memory);
    return;
  }
  --budget.allocations;
  budget.bytes -= static_cast<int64_t>(size);

  const OwnTime own_time;
  const SideQueue queue(api, memory, devices.front());
  // Some drivers allocate at the first use. They must get the memory that they would have got, and not our
  // copy.
  if (std::byte first{}; memory.record.kind != format::MemoryKind::Image)
    MemoryReader(queue.get()).read_piece(memory, 0, {&first, 1});
  std::vector<std::byte> held(size);
  MemoryReader(queue.get()).read_piece(memory, 0, held);
  keep_leftovers(memory, std::move(held));
}

}  // namespace

void meet_new_memory(const Api& api, Memory& memory, cl_device_id device) try {
  poison(api, memory, device);
  if (may_share_leftovers()) remember_leftovers(api, memory);
} catch (const Error&) {
  return;  // the tools say what they cannot tell
}

void before_transfer(Command& command, const Queue& queue, const Transfer& transfer) {
  if (!are_leftovers_unread) return;
  const auto& target = transfer.target.memory;
  const bool is_overwritten =
      target && !target->parent && puts_bytes(transfer) && spans_all_of(transfer, *target);
  read_leftovers_before(command, queue, transfer.source.memory);
  is_overwritten ? forget_leftovers(target) : read_leftovers_before(command, queue, target);
}

bool needs_place(const Transfer& transfer) {
  if (!may_share_leftovers() || !transfer.target.memory || transfer.target.memory->limit ||
      !puts_bytes(transfer))
    return false;
  const auto is_filled = [&](const Place& end) { return !end.memory || spans_all_of(transfer, *end.memory); };
  std::atomic<int64_t>& places = per_process<NewMemoryBudget>().places;
  return places > 0 && !(is_filled(transfer.source) && is_filled(transfer.target)) && --places >= 0;
}

}  // namespace clc::layer

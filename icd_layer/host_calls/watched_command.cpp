#include "icd_layer/host_calls/watched_command.hpp"

#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {
namespace {

using format::Area;
using format::HostCallRecord;
using format::MemoryUse;
using format::TransferKind;

struct TransferPatience : Patience {};

bool is_on_host(const Place& end) { return !end.memory && end.host != nullptr; }

// The end that the application can see, of a transfer that takes bytes to or from it.
const Place* host_end_of(const Transfer& transfer) {
  if (!is_one_of(transfer.kind, {TransferKind::kRead, TransferKind::kWrite, TransferKind::kCopy}))
    return nullptr;
  const auto is_visible = [](const Place& end) {
    if (!end.memory) return end.host != nullptr;
    const format::Memory& record = end.memory->record;
    return is_one_of(record.kind, {format::MemoryKind::UsmHost, format::MemoryKind::UsmShared}) ||
           (record.kind == format::MemoryKind::Svm && (record.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 &&
            (record.flags & CL_MEM_SVM_ATOMICS) == 0);
  };
  if (is_on_host(transfer.target)) return &transfer.target;
  return is_visible(transfer.source)   ? &transfer.source
         : is_visible(transfer.target) ? &transfer.target
                                       : nullptr;
}

// A pointer that is given as plain host memory may be one into SVM or USM.
MemoryUse use_of_host(Area bytes, uint8_t mode) {
  const std::shared_ptr<Memory> known =
      pointers().was_ever_used() ? pointers().containing(bytes.offset) : nullptr;
  if (known && bytes.end() <= known->record.address + known->record.size) {
    bytes.memory = known->id;
    bytes.offset -= known->record.address;
  }
  return {bytes, mode};
}

}  // namespace

WatchedCommand::WatchedCommand(const char* function, Queue& queue, WaitList waits, const cl_event* event)
    : function_(function), queue_(queue), waits_(waits), event_(event), record_{.queue = queue.id} {}

WatchedCommand::~WatchedCommand() {
  current_ = outer_;
  if (!is_counted_) return;
  const std::lock_guard lock(log_.mutex_);
  --log_.being_enqueued_;
}

// With the log's mutex.
void WatchedCommand::prepare_memory(Memory& memory, bool may_write, bool is_overwritten) {
  Memory& allocation = memory.allocation();
  if (!std::exchange(is_counted_, true)) ++log_.being_enqueued_;
  if (!is_overwritten) log_.guards_.check_buffer(allocation);
  // A device with memory of its own may bring the host's copy up to date at any later time.
  const bool is_unmap = transfer_ != nullptr && transfer_->kind == TransferKind::kUnmap;
  if (may_write)
    log_.guards_.expect_writes(allocation, is_unmap || queue_.device.record.type == CL_DEVICE_TYPE_CPU);
  std::ranges::move(std::exchange(log_.guards_.breaches, {}), std::back_inserter(breaches_));
}

void WatchedCommand::add_launch(const Launch& launch, uint64_t serial, Id stack) {
  record_.stack = stack;
  if (launch_count_ == 1) launches_.push_back(only_launch_);
  launch_count_++ == 0 ? void(only_launch_ = serial) : launches_.push_back(serial);
  for (const Slot& slot : launch.kernel.slots) {
    if (!slot.memory || (slot.memory->host_address == 0 && slot.memory->allocation().mappings == 0)) continue;
    const std::lock_guard lock(log_.mutex_);
    prepare_memory(*slot.memory,
                   ((slot.memory->flags | slot.memory->allocation().flags) & CL_MEM_READ_ONLY) == 0);
  }
  if (pointers().was_ever_used()) add_reached(launch.kernel);
}

// The allocations that it can reach other than through its arguments.
void WatchedCommand::add_reached(const KernelState& kernel) {
  std::map<std::shared_ptr<Memory>, uint8_t> reached;
  for (const Slot& slot : kernel.slots) {
    for (auto& memory : slot.pointers_in_value()) {
      if (!kernel.indirect_kinds.contains(memory->record.kind))
        reached[std::move(memory)] = MemoryUse::kIsUndeclared;
    }
  }
  for (const auto& [info, list] : kernel.declared_pointers) {
    for (const uintptr_t pointer : list) reached[pointers().containing(pointer)] = 0;
  }
  // SYCL allows this for every kernel, and no probe can tell what SPIR-V makes of it.
  const bool has_source = kernel.program && kernel.program->origin != format::Origin::Il;
  for (const format::MemoryKind kind : has_source ? kernel.indirect_kinds : std::set<format::MemoryKind>()) {
    for (auto& memory : pointers().all_of(queue_.context, kind)) reached[std::move(memory)] = 0;
  }
  for (const Slot& slot : kernel.slots) reached.erase(slot.memory);
  reached.erase(nullptr);

  const std::lock_guard lock(log_.mutex_);
  if (!has_source && !kernel.indirect_kinds.empty()) log_.guards_.expect_writes_to_pointers();
  for (const auto& [memory, mode] : reached) {
    uses_.push_back({{memory->id, 0, memory->record.size},
                     static_cast<uint8_t>(mode | MemoryUse::kReads | MemoryUse::kWrites)});
    prepare_memory(*memory, true);
  }
}

void WatchedCommand::add_transfer(const Transfer& transfer) {
  transfer_ = &transfer;
  if (transfer.is_blocking != CL_FALSE) record_.flags |= HostCallRecord::kIsBlocking;
  if (transfer.kind == TransferKind::kMigrate) return add_unknown_work();
  const std::lock_guard lock(log_.mutex_);
  if (transfer.kind == TransferKind::kUnmap && transfer.target.memory) {
    if (const auto map = log_.guards_.take_map(transfer.target.id(), transfer.host)) {
      record_.map = map->command;
      uses_.push_back(map->use);
    }
  }
  const Place& target = transfer.target;
  if (is_on_host(target) && transfer.bytes() > 0) {
    if (transfer.source.memory) prepare_memory(*transfer.source.memory, false);
    log_.guards_.expect_writes(transfer.host_area(target));
  }
  // Even a read may make the driver update the memory behind CL_MEM_USE_HOST_PTR.
  if (const auto& source = transfer.source.memory) {
    prepare_memory(*source, (source->handle != nullptr && source->host_address != 0) ||
                                (transfer.kind == TransferKind::kMap && transfer.map_flags != CL_MAP_READ));
  }
  if (target.memory) {
    // OpenCL allows a write from the buffer's own host memory, as a way to say that it has changed.
    const Memory& whole = target.memory->allocation();
    const bool is_told =
        is_on_host(transfer.source) &&
        reinterpret_cast<uintptr_t>(transfer.source.host) - whole.host_address < whole.record.size;
    prepare_memory(*target.memory, true, is_told || transfer.bytes() == whole.record.size);
  }
}

void WatchedCommand::add_free(const Memory& allocation) {
  uses_.push_back({{allocation.id, 0, allocation.record.size}, MemoryUse::kWrites | MemoryUse::kFrees});
  const std::lock_guard lock(log_.mutex_);
  log_.guards_.forget(allocation);
  log_.guards_.expect_writes({0, allocation.record.address, allocation.record.size});
}

void WatchedCommand::add_unknown_work() {
  record_.flags |= HostCallRecord::kWritesUnseen;
  const std::lock_guard lock(log_.mutex_);
  if (!std::exchange(is_counted_, true)) ++log_.being_enqueued_;
  log_.guards_.expect_any_writes();
}

void WatchedCommand::add_unknown_order() {
  add_unknown_work();
  log_.learn_all(function_);
  record_.flags |= HostCallRecord::kIsBlocking;
}

void WatchedCommand::add_transfer_uses(const Transfer& transfer) {
  if (is_one_of(transfer.kind, {TransferKind::kMigrate, TransferKind::kUnmap}) || transfer.bytes() == 0)
    return;
  const uint8_t source_mode = transfer.kind == TransferKind::kMap && transfer.map_flags != CL_MAP_READ
                                  ? MemoryUse::kWrites
                                  : MemoryUse::kReads;
  for (const auto& [end, mode] :
       {std::pair(&transfer.source, source_mode), std::pair(&transfer.target, uint8_t{MemoryUse::kWrites})}) {
    if (is_on_host(*end) && transfer.kind != TransferKind::kMap)
      uses_.push_back(use_of_host(transfer.host_area(*end), mode));
    if (!end->memory) continue;
    // No driver checks the size of a copy between pointers.
    if (const Area area = transfer.area_of(*end);
        area.end() <= end->memory->record.size && area.offset < area.end())
      uses_.push_back({area, mode});
  }
}

// Whatever the host then does to the bytes comes after the device's turn, and shows in every run.
bool WatchedCommand::bring_to_end() {
  if (InCallback::now() || Hazard::any()) return false;
  const Gate::Closure closure;
  const OnSide side(Side::kLayerWaiting);
  return closure.holds() && !Hazard::any() && Queue::drain_all(per_process<TransferPatience>());
}

void WatchedCommand::finish(const void* mapped) {
  const NoCancellation no_cancellation;
  if (record_.stack == 0) record_.stack = current_stack();
  const bool is_blocking = (record_.flags & HostCallRecord::kIsBlocking) != 0;
  const Place* const host_end =
      transfer_ != nullptr && transfer_->bytes() > 0 ? host_end_of(*transfer_) : nullptr;
  const bool is_map = transfer_ != nullptr && transfer_->kind == TransferKind::kMap;
  const bool has_ended =
      is_blocking ||
      ((host_end != nullptr || (is_map && transfer_->map_flags == CL_MAP_READ)) && bring_to_end());
  if (transfer_ != nullptr) add_transfer_uses(*transfer_);
  std::optional<uint64_t> hash;
  if (host_end != nullptr && has_ended)
    record_.hash = hash.emplace(hash_of_bytes(transfer_->host_area(*host_end)));

  const std::lock_guard lock(log_.mutex_);
  std::vector<CommandRef> waits;
  for (cl_event event : std::span(waits_.events, waits_.is_well_formed() ? waits_.count : 0)) {
    const CommandRef* const known = log_.order_.find(event);
    known != nullptr ? waits.push_back(*known) : log_.learn_all_locked(function_, record_.stack);
  }

  const auto [command, is_after_queue] = log_.order_.add_command(log_.last_ + 1, queue_, fence, waits);
  if (is_after_queue) record_.flags |= HostCallRecord::kAfterQueue;
  std::vector<CallNumber> numbers;
  std::ranges::transform(waits, std::back_inserter(numbers), &CommandRef::number);
  log_.write(record_, function_,
             {numbers, launch_count_ == 1 ? std::span(&only_launch_, 1) : launches_, uses_});
  if (event_ != nullptr) log_.order_.name(*event_, command);

  if (is_blocking) {
    log_.order_.complete(command);
    log_.guards_.check_completed(log_.order_);
  } else if (host_end != nullptr) {
    guard_transfer(command, has_ended, hash);
  }
  if (is_map && !uses_.empty()) guard_map(command, mapped != nullptr ? mapped : transfer_->host, has_ended);
  if (std::exchange(is_counted_, false)) --log_.being_enqueued_;
  std::ranges::move(breaches_, std::back_inserter(log_.guards_.breaches));
  log_.check_guards(function_, record_.stack, command.number);
}

void WatchedCommand::guard_transfer(const CommandRef& command, bool has_ended, std::optional<uint64_t> hash) {
  const Place& end = *host_end_of(*transfer_);
  const bool is_read = &end == &transfer_->target;
  const Area bytes = transfer_->host_area(end);
  // One that has not ended can be watched until it begins, or if the device only reads those bytes.
  if (!has_ended && !log_.guards_.may_change(bytes) && !end.memory &&
      use_of_host(bytes, 0).area.memory == 0 && (!is_read || log_.order_.is_held(command)))
    hash = hash_if_mapped(bytes);
  const Place& other = is_read ? transfer_->source : transfer_->target;
  log_.guards_.add_transfer({command, bytes, other.memory ? other.memory->allocation().id : 0, is_read,
                             end.memory != nullptr || use_of_host(bytes, 0).area.memory != 0, has_ended,
                             hash});
}

void WatchedCommand::guard_map(const CommandRef& command, const void* mapped, bool has_ended) {
  const Place& source = transfer_->source;
  const Memory& allocation = source.memory->allocation();
  Place on_host = Place::on_host(mapped, nullptr, uses_[0].area.row_pitch, uses_[0].area.slice_pitch);
  if (transfer_->mapped_row_pitch != nullptr) on_host.row_pitch = *transfer_->mapped_row_pitch;
  if (transfer_->mapped_slice_pitch != nullptr) on_host.slice_pitch = *transfer_->mapped_slice_pitch;
  MemoryGuards::OfMap map{command.number, uses_[0], allocation.id, transfer_->host_area(on_host)};
  const bool is_fine_grained = allocation.record.kind == format::MemoryKind::Svm &&
                               (allocation.record.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  if (transfer_->map_flags == CL_MAP_READ && has_ended && !is_fine_grained &&
      !log_.guards_.is_mapped_for_writing(map.bytes))
    map.hash = hash_if_mapped(map.bytes);
  log_.guards_.add_map(source.id(), mapped, map);
}

}  // namespace clc::layer

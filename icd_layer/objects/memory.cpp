#include "icd_layer/objects/memory.hpp"

#include "common/opencl/extensions.hpp"
#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {

std::shared_ptr<Memory> readable(std::shared_ptr<Memory> view) {
  while (view->record.kind == format::MemoryKind::Image && view->parent) view = view->parent;
  return view;
}

void record_memory(Memory& memory, uint64_t call_began_ns) {
  memory.record.id = memory.id;
  memory.record.allocation = memory.allocation().id;
  if (!format::is_pointer_memory(memory.record.kind))
    memory.record.address = reinterpret_cast<uintptr_t>(memory.handle);
  const uint64_t call_ended_ns = recorder().now();
  memory.record.stack = stack_if_wanted();
  recorder().append(memory.record);
  record_creation(memory, format::ObjectKind::kMemory, call_began_ns, call_ended_ns);
}

bool is_plain_property(cl_mem_properties name) {
  constexpr cl_mem_properties kMemDeviceIdIntel = 0x10011;
  return is_one_of(name, {CL_MEM_FLAGS, kMemFlagsIntel, CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_CHANNEL_INTEL,
                          kMemDeviceIdIntel, kMemDevicePrivateAddress});
}

cl_mem_flags flags_among(const cl_mem_properties* properties) {
  cl_mem_flags flags = 0;
  for (; properties != nullptr && is_plain_property(*properties); properties += 2) {
    if (*properties == CL_MEM_FLAGS || *properties == kMemFlagsIntel) flags |= properties[1];
  }
  return flags;
}

void Lease::add_reader(const std::shared_ptr<const Event>& last_read) {
  const std::lock_guard lock(mutex_);
  std::erase_if(readers_, [](const auto& reader) { return reader.expired(); });
  readers_.push_back(last_read);
}

void Lease::wait_for_readers() {
  std::unique_lock lock(mutex_);
  const auto readers = readers_;
  lock.unlock();
  for (const auto& reader : readers) {
    if (const auto event = reader.lock()) event->wait();
  }
}

void PointerTable::add(std::shared_ptr<Memory> memory) {
  const uintptr_t base = memory->record.address;
  auto lease = std::make_shared<Lease>(std::move(memory));
  const std::lock_guard lock(mutex_);
  leases_[base] = std::move(lease);
  was_ever_used_ = true;
}

void PointerTable::remove(const Memory& memory) {
  const std::lock_guard lock(mutex_);
  const auto entry = leases_.find(memory.record.address);
  if (entry != leases_.end() && entry->second->memory.get() == &memory) leases_.erase(entry);
}

std::shared_ptr<Memory> PointerTable::containing(uintptr_t pointer) {
  const std::lock_guard lock(mutex_);
  const auto above = leases_.upper_bound(pointer);
  if (above == leases_.begin()) return nullptr;
  const auto& [base, lease] = *std::prev(above);
  return pointer - base <= lease->memory->record.size ? lease->memory : nullptr;
}

std::shared_ptr<Lease> PointerTable::lease(const Memory& memory) {
  const std::lock_guard lock(mutex_);
  const auto entry = leases_.find(memory.record.address);
  return entry != leases_.end() && entry->second->memory.get() == &memory ? entry->second : nullptr;
}

std::vector<std::shared_ptr<Memory>> PointerTable::all_of(cl_context context, format::MemoryKind kind) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Memory>> found;
  for (const auto& [base, lease] : leases_) {
    const format::Memory& record = lease->memory->record;
    if (lease->memory->context == context && record.kind == kind && record.variable.empty())
      found.push_back(lease->memory);
  }
  return found;
}

}  // namespace clc::layer

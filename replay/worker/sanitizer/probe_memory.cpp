#include "replay/worker/sanitizer/probe_memory.hpp"

namespace clc::replay {

ProbeMemory::ProbeMemory(const Device& device, const probe::Probed& probed, const Reach& reach)
    : device_(device) {
  for (const probe::Region& region : probed.regions) {
    const auto given = region.parameter ? reach.arguments.find(*region.parameter) : reach.arguments.end();
    Reachable& own = regions_.emplace_back(
        given != reach.arguments.end() ? given->second : Reachable{"", {0, 0, region.size}});
    own.name = region.name;
    own.may_write &= region.space != CLC_CONSTANT;
  }
  first_allocation_ = regions_.size();
  if (probed.follows_untraced)
    regions_.insert(regions_.end(), reach.allocations.begin(), reach.allocations.end());
  const clc_log empty{};
  log_ = allocate(sizeof empty, &empty);
}

std::vector<clc_row> ProbeMemory::rows() const {
  std::vector<clc_row> all;
  all.reserve(regions_.size());
  for (const Reachable& each : regions_)
    all.push_back(
        {each.address, each.lead, each.may_read ? each.size() : 0, each.may_write ? each.size() : 0});
  return all;
}

MemoryHandle ProbeMemory::allocate(uint64_t size, const void* contents) const {
  return MemoryHandle(create("allocate shadow memory", clCreateBuffer, device_.context.get(),
                             CL_MEM_READ_WRITE | (contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0), size,
                             const_cast<void*>(contents)));
}

void ProbeMemory::fill_shadow(uint64_t offset, uint64_t size, cl_ushort pattern) const {
  if (size == 0) return;
  check(clEnqueueFillBuffer(device_.queue.get(), shadow_.get(), &pattern, sizeof pattern, offset, size, 0,
                            nullptr, nullptr),
        "fill shadow memory");
}

void ProbeMemory::read_shadow(uint64_t offset, std::span<std::byte> into) const {
  check(clEnqueueReadBuffer(device_.queue.get(), shadow_.get(), CL_TRUE, offset, into.size(), into.data(), 0,
                            nullptr, nullptr),
        "read shadow memory");
}

void ProbeMemory::hand_to(cl_kernel kernel, clc_table head, std::span<const clc_row> rows) {
  head.first_allocation = first_allocation_;
  head.rows = rows.size();
  const std::string table =
      std::string(text_of(std::as_bytes(std::span(&head, 1)))).append(text_of(std::as_bytes(rows)));
  table_ = allocate(table.size(), table.data());
  check(clFinish(device_.queue.get()), "fill shadow memory");
  cl_uint index = query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) - 3;
  for (cl_mem memory : {table_.get(), log_.get(), shadow_.get()})
    check(clSetKernelArg(kernel, index++, sizeof memory, &memory), "take the instrumentation's arguments");
}

clc_log ProbeMemory::read_log() const {
  clc_log log{};
  check(
      clEnqueueReadBuffer(device_.queue.get(), log_.get(), CL_TRUE, 0, sizeof log, &log, 0, nullptr, nullptr),
      "read the instrumentation's log");
  return log;
}

}  // namespace clc::replay

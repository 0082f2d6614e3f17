#include <CL/cl.h>

#include "common/base/text.hpp"
#include "host/waste/waste.hpp"

namespace clc::host {
namespace {

// Fewer are no loop.
constexpr uint64_t kLeastReallocations = 2;

Finding describe_reallocation(Subject& subject, const format::Memory& memory, uint64_t count) {
  const char* const call = memory.kind == format::MemoryKind::Image ? "clCreateImage"
                           : memory.kind == format::MemoryKind::Svm ? "clSVMAlloc"
                           : format::is_usm(memory.kind)            ? "a USM allocation"
                                                                    : "clCreateBuffer";
  Finding found = subject.finding(FindingKind::kReallocation, call_site(subject.process, call, memory.stack));
  found.variable = subject.variable_of(memory.id);
  found.message = fmt::format("{}{} is released and allocated again {}", subject.memory_name(memory.id),
                              found.variable.empty() ? "" : " (" + format_bytes(memory.size) + ")",
                              count_of(count, "time"));
  found.advice = "allocate it once, and reuse it";
  return found;
}

}  // namespace

void tally_reallocations(Subject& subject, WasteTally& into) {
  // Memory that could stand in for each other.
  struct Pool {
    std::vector<uint64_t> releases_ns;  // what each that could have been kept took to release
    const format::Memory* first_anew = nullptr;
    Waste waste;
  };
  std::map<std::tuple<format::MemoryKind, uint64_t, uint64_t, uint64_t>, Pool> pools;
  for (const format::LifetimeRecord& record : subject.process.lifetimes) {
    if (record.kind != format::ObjectKind::kMemory) continue;
    const format::Memory& memory = subject.process.memory.at(record.id);
    if (memory.allocation != memory.id || (memory.flags & CL_MEM_USE_HOST_PTR) != 0) continue;
    Pool& pool = pools[{memory.kind, memory.size, memory.flags, memory.width}];
    if (record.released) {
      pool.releases_ns.push_back(record.duration_ns);
    } else if (!pool.releases_ns.empty()) {
      if (pool.waste.count++ == 0) pool.first_anew = &memory;
      pool.waste.cost_ns += static_cast<double>(record.duration_ns + pool.releases_ns.back());
      pool.releases_ns.pop_back();
    }
  }
  for (auto& [key, pool] : pools) {
    if (pool.waste.count < kLeastReallocations) continue;
    const format::Memory& memory = *pool.first_anew;
    pool.waste.describe = [&](uint64_t count) { return describe_reallocation(subject, memory, count); };
    add_waste(into, FindingKind::kReallocation,
              fmt::format("{} {} {}", memory.size, memory.flags, memory.width), pool.waste);
  }
}

}  // namespace clc::host

#pragma once

#include <optional>

#include "format/write/content_history.hpp"
#include "icd_layer/core/driver.hpp"
#include "icd_layer/core/hazard.hpp"
#include "icd_layer/objects/handle_table.hpp"

namespace clc::layer {

struct DeviceFingerprints;

// A buffer, an image, a pipe, or an allocation that has an address.
struct Memory : Object, std::enable_shared_from_this<Memory> {
  format::Memory record;
  cl_mem handle = nullptr;
  cl_context context = nullptr;
  cl_device_id owner = nullptr;         // of USM that belongs to one device
  std::shared_ptr<Memory> parent;       // of a view
  cl_mem_flags flags = 0;               // with those that a view inherits
  uintptr_t host_address = 0;           // of the host memory that it may live in
  bool is_shared_with_host = false;     // at an address that may be unknown
  std::optional<format::Caveat> limit;  // why launches that reach it cannot be verified

  Hazard atomics;  // until it is freed

  // Kept on the allocation, for all its views.
  std::atomic<uint64_t> writes = 0;  // a count of the commands that may have changed it
  std::atomic<int> mappings = 0;

  std::atomic<uint64_t> chain = 0;  // the number of the latest chain that stored it

  // What it held after the last snapshot. Only the holder of the gate uses this.
  struct Known {
    Id content = 0;
    uint64_t writes = 0;
    uint64_t epoch = 0;
  } known;

  std::mutex history_mutex;
  format::ContentHistory history;
  // What it was created with, until a snapshot needs that. Under `history_mutex` too.
  std::vector<std::byte> leftovers;
  std::atomic<uint64_t> unread_in_era = 0;           // not 0 until its first use, if that is to read them
  std::shared_ptr<DeviceFingerprints> fingerprints;  // only the holder of the gate uses this

  DestructorCallbacks destructor_callbacks;

  Memory& allocation() { return parent ? parent->allocation() : *this; }
  void* pointer() const { return reinterpret_cast<void*>(record.address); }
};

// An image over a buffer or over another image is saved as what lies beneath it.
std::shared_ptr<Memory> readable(std::shared_ptr<Memory> view);

// Completes the record from `memory`'s other fields, and writes it.
void record_memory(Memory& memory, uint64_t call_began_ns);

// Whether a memory property has one value, and leaves what the memory holds to OpenCL alone.
bool is_plain_property(cl_mem_properties name);
// The flags that a property list holds, as Intel's extensions allow. The list may be null.
cl_mem_flags flags_among(const cl_mem_properties* properties);

struct Sampler : Object {};

// Keeps an allocation that has an address from being freed while a snapshot reads it.
struct Lease {
  explicit Lease(std::shared_ptr<Memory> memory) : memory(std::move(memory)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    if (postponed_free) postponed_free();
  }

  // `last_read` ends a queued snapshot of the allocation.
  void add_reader(const std::shared_ptr<const Event>& last_read);
  void wait_for_readers();

  const std::shared_ptr<Memory> memory;
  std::function<void()> postponed_free;

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<const Event>> readers_;
};

// The live allocations that have an address.
class PointerTable {
 public:
  void add(std::shared_ptr<Memory> memory);
  void remove(const Memory& memory);
  // The allocation that `pointer` is in, or just past the end of.
  std::shared_ptr<Memory> containing(uintptr_t pointer);
  // Null if it has been freed.
  std::shared_ptr<Lease> lease(const Memory& memory);
  // Less program-scope variables.
  std::vector<std::shared_ptr<Memory>> all_of(cl_context context, format::MemoryKind kind);
  bool was_ever_used() const { return was_ever_used_; }

 private:
  std::mutex mutex_;
  std::map<uintptr_t, std::shared_ptr<Lease>> leases_;
  std::atomic<bool> was_ever_used_ = false;
};

inline PointerTable& pointers() { return per_process<PointerTable>(); }

}  // namespace clc::layer

#pragma once

#include <span>

#include "format/schema/area.hpp"
#include "format/schema/packed.hpp"

// What --sanitize records of the host's calls: what orders commands, and which bytes they use.
namespace clc::format {

// Counts from 1 in each process; 0 is none.
using CallNumber = uint32_t;

enum class HostCallKind : uint8_t {
  kCommand = 0,
  kUserEvent = 1,  // is created
  kSignal = 2,     // sets the user event that it waits for
  kWait = 3,       // the host learns that those commands are complete, and all of its queue if it has one
  kFree = 4,       // of the memory that it uses, by the host
  // What the layer saw become of host memory. Each waits for the command that it is about.
  kBytesChanged = 5,  // before that transfer was known to be complete
  kNeverAwaited = 6,  // a read, by the end of the process
  kNotWatched = 7,
  kChangedWithoutMap = 8,  // before that command used the buffer
  kReadMapChanged = 9,
};

struct MemoryUse {
  enum Mode : uint8_t { kReads = 1, kWrites = 2, kIsUndeclared = 4, kFrees = 8 };

  Area area;  // of no memory for the host's own, whose offset is its address
  uint8_t mode = 0;
  auto fields() {
    return std::tie(mode, area.memory, area.offset, area.width, area.rows, area.slices, area.row_pitch,
                    area.slice_pitch);
  }
};

// Three lists follow its fields, each after its length: the calls that it waits for, as steps back from its
// own number; the serials of its launches; and what it uses, other than through their arguments.
struct HostCallRecord {
  static constexpr RecordType kType = RecordType::kHostCall;
  enum Flag : uint8_t {
    kAfterQueue = 1,       // it follows all earlier commands of its queue
    kAfterEverything = 2,  // a wait whose reach the layer cannot tell
    kIsBlocking = 4,
    kWritesUnseen = 8,  // it may write memory that is not listed
    kIsUnmapped = 16,   // changed bytes, from the address space
  };

  CallNumber number = 0;
  HostCallKind kind = HostCallKind::kCommand;
  uint8_t flags = 0;
  Id queue = 0;
  Id function = 0;  // a name
  Id stack = 0;
  uint64_t transfer = 0;  // 1 + its serial
  CallNumber map = 0;     // that an unmap ends
  uint64_t hash = 0;      // of the bytes that a transfer took to or from the host, if they are known
  auto fields() { return std::tie(number, kind, flags, queue, function, stack, transfer, map, hash); }
};

struct HostCallLists {
  std::span<const CallNumber> waits;
  std::span<const uint64_t> launches;
  std::span<const MemoryUse> uses;
};

// Replaces `into` with the record's body.
inline void pack_host_call(const HostCallRecord& record, const HostCallLists& lists, std::string& into) {
  into.resize(kMaxNumberSize * (kFieldCount<HostCallRecord> + 3 + lists.waits.size() + lists.launches.size() +
                                kFieldCount<MemoryUse> * lists.uses.size()));
  char* at = put_number(put_fields(into.data(), record), lists.waits.size());
  for (const CallNumber waited : lists.waits) at = put_number(at, record.number - waited);
  at = put_number(at, lists.launches.size());
  for (const uint64_t serial : lists.launches) at = put_number(at, serial);
  at = put_number(at, lists.uses.size());
  for (const MemoryUse& use : lists.uses) at = put_fields(at, use);
  into.resize(at - into.data());
}

}  // namespace clc::format

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "common/base/bytes.hpp"
#include "common/base/hash.hpp"
#include "format/schema/encoding.hpp"

// The journal's frequent records: a type byte, then each field as a LEB128 number, in the order of
// fields(). Fields are only ever added, at the end. An enum gains values below 255; their order means
// nothing.
namespace clc::format {

enum class RecordType : uint8_t {
  kTable = 1,  // a FlatBuffer of journal.fbs
  kLaunch = 2,
  kRefusal = 3,
  kTransfer = 4,
  kTimings = 5,
  kLifetime = 6,
  kOverhead = 7,
  kCall = 8,
  kPhase = 9,
  kIndexPlace = 10,  // the offset of an Index in eight bytes, so that it can be found from the journal's end
  kWait = 11,
  kHostCall = 12,
};

// Whether a launch was chosen for a snapshot, or what ruled it out.
enum class Choice : uint8_t {
  kChosen = 0,
  kSnapshotsOff = 1,
  kAutoLimit = 2,
  kKernel = 3,
  kLaunches = 4,
  kRanks = 5,
  kTask = 6,
  kMaxSize = 7,
  kNoRoom = 8,
  kSameValues = 9,
  kDistinctLimit = 10,
  kFilesClosed = 11,
  // By --snapshot nonfinite. It has a snapshot if it was a first, or an omission if the check had a gap.
  kChecked = 12,
  kPastFirstNan = 13,
  kChained = 14,  // it has a Reach, and no snapshot
  kBeforeTrigger = 15,
  kSteps = 16,
  kSkip = 17,
  kCount = 18,
};

inline bool may_have_snapshot(Choice choice) {
  return choice == Choice::kChosen || choice == Choice::kChecked;
}

// How the omission of a checked launch begins, where it was a first and could not be stored.
constexpr std::string_view kNonfiniteNotKept = "it writes a NaN or an infinity, but ";

// Under --snapshot distinct.
constexpr size_t kMostDistinctSnapshots = 256;

// Why launches with this choice have no snapshot, with the flag that would give them one.
std::string describe(Choice choice);

struct Argument {
  enum class Kind : uint8_t {
    kUnset = 0,
    kValue = 1,    // `bytes`, which may be a null handle
    kEmpty = 2,    // `size` and a null value: local memory, or a null buffer
    kMemory = 3,   // the bytes were the handle of memory `id`
    kSampler = 4,  // the bytes were the handle of sampler `id`
    kPointer = 5,  // `offset` into allocation `id`, which has an address; with no id, the raw pointer
    // Never written. A kind from a later version has no known length, so the arguments end with it.
    kUnknown = 255,
  };

  Kind kind = Kind::kUnset;
  uint32_t id = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
  std::string bytes;

  bool names_memory() const { return (kind == Kind::kMemory || kind == Kind::kPointer) && id != 0; }
};

constexpr size_t kMaxArguments = 1 << 16;

inline size_t packed_size_bound(const Argument& argument) { return 16 + argument.bytes.size(); }
// Returns the end of what it wrote.
inline char* pack_argument(const Argument& argument, char* at) {
  using enum Argument::Kind;
  at = put_number(at, argument.kind);
  switch (argument.kind) {
    case kValue:
      return std::ranges::copy(argument.bytes, put_number(at, argument.bytes.size())).out;
    case kEmpty:
      return put_number(at, argument.size);
    case kMemory:
    case kSampler:
      return put_number(at, argument.id);
    case kPointer:
      return put_number(put_number(at, argument.id), argument.offset);
    case kUnset:
    case kUnknown:
      break;
  }
  return at;
}

std::string packed_arguments(const std::vector<Argument>& arguments);
std::vector<Argument> unpack_arguments(std::string_view packed);
// Reuses the vector's storage, for passes over many launches.
void unpack_arguments(std::string_view packed, std::vector<Argument>& into);

// Equal for launches that pass the same values. `argument_of` gives each item's Argument.
template <typename Items, typename ArgumentOf = std::identity>
uint64_t hash_of_values(const Items& items, ArgumentOf argument_of = {}) {
  uint64_t hash = 0;
  for (const auto& item : items) {
    const Argument& argument = std::invoke(argument_of, item);
    hash = argument.kind == Argument::Kind::kValue ? hash64(bytes_of(argument.bytes), hash) : hash + 1;
  }
  return hash;
}

// Written before the driver is called, so that a launch which kills the process is there. The packed
// arguments follow its fields, after their length, unless they repeat those of an earlier launch.
struct LaunchRecord {
  static constexpr RecordType kType = RecordType::kLaunch;
  uint64_t serial = 0;  // counts refused launches too
  uint32_t site = 0;
  uint64_t host_ns = 0;
  Choice choice = Choice::kChosen;
  uint64_t arguments_back = 0;  // how many serials back the same arguments stand, or 0
  auto fields() { return std::tie(serial, site, host_ns, choice, arguments_back); }
};

// The driver refused that launch, so it never was.
struct RefusalRecord {
  static constexpr RecordType kType = RecordType::kRefusal;
  uint64_t serial = 0;
  int64_t status = 0;
  auto fields() { return std::tie(serial, status); }
};

enum class TransferKind : uint8_t {
  kRead = 0,
  kWrite = 1,
  kCopy = 2,
  kFill = 3,
  kMap = 4,
  kUnmap = 5,
  kMigrate = 6,
  kUnknown = 255,  // never written: any kind from a later version
};

bool is_known(TransferKind kind);

struct TransferRecord {
  static constexpr RecordType kType = RecordType::kTransfer;
  uint64_t serial = 0;  // counted apart from launches
  TransferKind kind = TransferKind::kRead;
  uint32_t queue = 0;
  uint32_t thread = 0;
  uint32_t source = 0;  // memory ids; 0 for the host
  uint32_t target = 0;
  uint64_t bytes = 0;
  uint64_t host_ns = 0;
  uint64_t host_duration_ns = 0;
  bool is_blocking = false;
  static constexpr size_t kFirstFields = 9;
  auto fields() {
    return std::tie(serial, kind, queue, thread, source, target, bytes, host_ns, host_duration_ns,
                    is_blocking);
  }
};

// One entry of a batch, which starts with its number of fields an entry. Times are the device's, each as the
// step from the one before; the first is the step from the previous entry's first.
struct TimingEntry {
  uint64_t command = 0;  // twice the serial, plus one for a transfer
  int64_t status = 0;    // 0, kUntimed, or the event's error
  int64_t queued = 0;
  int64_t submitted = 0;
  int64_t started = 0;
  int64_t ended = 0;
  auto fields() { return std::tie(command, status, queued, submitted, started, ended); }

  static constexpr int64_t kUntimed = 1;  // complete, but the driver gave no times of its own
};

enum class ObjectKind : uint8_t {
  kContext = 0,
  kQueue = 1,
  kMemory = 2,
  kSampler = 3,
  kProgram = 4,
  kKernel = 5
};

bool is_known(ObjectKind kind);

// An object was created, or the application gave up its last reference.
struct LifetimeRecord {
  static constexpr RecordType kType = RecordType::kLifetime;
  uint32_t id = 0;
  ObjectKind kind = ObjectKind::kContext;
  bool released = false;
  uint64_t host_ns = 0;
  uint64_t duration_ns = 0;  // of the call
  uint32_t stack = 0;        // of the release of memory, with call stacks
  static constexpr size_t kFirstFields = 5;
  auto fields() { return std::tie(id, kind, released, host_ns, duration_ns, stack); }
};

// Time that a thread spent on capture's own work. Waiting for the application's commands is not part of it.
struct OverheadRecord {
  static constexpr RecordType kType = RecordType::kOverhead;
  uint32_t thread = 0;
  uint64_t host_ns = 0;
  uint64_t duration_ns = 0;
  auto fields() { return std::tie(thread, host_ns, duration_ns); }
};

// A call of clFinish or clWaitForEvents.
struct WaitRecord {
  static constexpr RecordType kType = RecordType::kWait;
  uint32_t queue = 0;  // 0 for events
  uint64_t host_ns = 0;
  uint64_t duration_ns = 0;
  bool follows_profiling = false;  // the application has asked for a command's times since its last wait
  uint32_t stack = 0;
  auto fields() { return std::tie(queue, host_ns, duration_ns, follows_profiling, stack); }
};

// An API call, under --trace-api. Its duration is the driver's alone.
struct CallRecord {
  static constexpr RecordType kType = RecordType::kCall;
  uint32_t name = 0;
  uint32_t thread = 0;
  uint64_t host_ns = 0;
  uint64_t duration_ns = 0;
  int64_t status = 0;
  auto fields() { return std::tie(name, thread, host_ns, duration_ns, status); }
};

// An ITT task begins, or with no name, the thread's innermost one ends.
struct PhaseRecord {
  static constexpr RecordType kType = RecordType::kPhase;
  uint32_t name = 0;
  uint32_t thread = 0;
  uint64_t host_ns = 0;
  auto fields() { return std::tie(name, thread, host_ns); }
};

}  // namespace clc::format

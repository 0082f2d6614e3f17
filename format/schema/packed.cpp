#include "format/schema/packed.hpp"

#include <algorithm>

#include "common/base/one_of.hpp"

namespace clc::format {
namespace {

// Returns false for a kind that it does not know.
bool unpack_fields(Decoder& decoder, Argument& argument) {
  using enum Argument::Kind;
  switch (argument.kind) {
    case kUnset:
      return true;
    case kValue:
      argument.bytes = decoder.bytes();
      argument.size = argument.bytes.size();
      return true;
    case kEmpty:
      argument.size = decoder.number();
      return true;
    case kMemory:
    case kSampler:
      argument.id = decoder.number<uint32_t>();
      return true;
    case kPointer:
      argument.id = decoder.number<uint32_t>();
      argument.offset = decoder.number();
      return true;
    case kUnknown:
      break;
  }
  return false;
}

}  // namespace

std::string describe(Choice choice) {
  switch (choice) {
    case Choice::kChosen:
      return "the process ended before the snapshot was stored";
    case Choice::kSnapshotsOff:
      return "snapshots were off (capture again with --snapshot auto or all)";
    case Choice::kAutoLimit:
      return "by default only a few launches of each kernel get a snapshot (capture again with --snapshot "
             "all or "
             "--launches A-B)";
    case Choice::kSameValues:
      return "the kernel had a snapshot with the same by-value arguments (capture again with --snapshot all)";
    case Choice::kDistinctLimit:
      return fmt::format(
          "over the limit of {} sets of by-value arguments for a kernel (capture again with --snapshot all)",
          kMostDistinctSnapshots);
    case Choice::kKernel:
      return "left out by --kernel";
    case Choice::kLaunches:
      return "left out by --launches";
    case Choice::kRanks:
      return "left out by --ranks";
    case Choice::kTask:
      return "left out by --task";
    case Choice::kMaxSize:
      return "the capture had reached its size limit (raise --max-size)";
    case Choice::kNoRoom:
      return "snapshots could no longer be written (free some disk, raise ulimit -f, or choose another "
             "folder with -o)";
    case Choice::kFilesClosed:
      return "the application had closed descriptors that it did not open, the capture's among them";
    case Choice::kChecked:
      return "checked by --snapshot nonfinite, and not the first to write a NaN or an infinity";
    case Choice::kPastFirstNan:
      return "--snapshot nonfinite had found the first NaN, and checked no further";
    case Choice::kChained:
      return "part of a chain, which holds no memory between its launches (clreplay --save makes it)";
    case Choice::kBeforeTrigger:
      return "before the trigger of --after or --on-demand";
    case Choice::kSteps:
      return "left out by --steps";
    case Choice::kSkip:
      return "left out by --skip";
    case Choice::kCount:
      return "past --count";
  }
  return "left out by a later version of clcapture";
}

bool is_known(TransferKind kind) {
  using enum TransferKind;
  return is_one_of(kind, {kRead, kWrite, kCopy, kFill, kMap, kUnmap, kMigrate});
}

bool is_known(ObjectKind kind) {
  using enum ObjectKind;
  return is_one_of(kind, {kContext, kQueue, kMemory, kSampler, kProgram, kKernel});
}

void unpack_arguments(std::string_view packed, std::vector<Argument>& into) {
  using Kind = Argument::Kind;
  into.clear();
  for (Decoder decoder(packed); !decoder.done();) {
    if (into.size() == kMaxArguments) fail("a launch has more than {} arguments", kMaxArguments);
    Argument& argument = into.emplace_back();
    argument.kind = decoder.number<Kind>();
    if (!unpack_fields(decoder, argument)) {
      argument.kind = Kind::kUnknown;
      return;
    }
  }
}

std::string packed_arguments(const std::vector<Argument>& arguments) {
  std::string packed;
  for (const Argument& argument : arguments) {
    std::string room(packed_size_bound(argument), '\0');
    packed.append(room.data(), pack_argument(argument, room.data()));
  }
  return packed;
}

std::vector<Argument> unpack_arguments(std::string_view packed) {
  std::vector<Argument> arguments;
  unpack_arguments(packed, arguments);
  return arguments;
}

}  // namespace clc::format

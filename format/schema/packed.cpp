#include "format/schema/packed.hpp"

#include <algorithm>

#include "format/schema/encoding.hpp"

namespace clc::format {

std::string describe(Choice choice) {
  switch (choice) {
    case Choice::kChosen:
      return "the process ended before the snapshot was stored";
    case Choice::kSnapshotsOff:
      return "snapshots were off (--snapshot auto or all takes them)";
    case Choice::kAutoLimit:
      return "past the automatic limit (--snapshot all, or --launches A-B, takes them)";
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
      return "snapshots could no longer be written (free some disk, or choose another folder with -o)";
  }
  return "left out by a later version of clcapture";
}

char* pack_argument(const Argument& argument, char* at) {
  using Kind = Argument::Kind;
  at = put_number(at, argument.kind);
  if (argument.kind == Kind::kValue)
    at = std::ranges::copy(argument.bytes, put_number(at, argument.bytes.size())).out;
  if (argument.kind == Kind::kEmpty) at = put_number(at, argument.size);
  if (argument.kind >= Kind::kMemory) at = put_number(at, argument.id);
  if (argument.kind == Kind::kPointer) at = put_number(at, argument.offset);
  return at;
}

void pack_argument(const Argument& argument, std::string& into) {
  const size_t start = into.size();
  into.resize(start + packed_size_bound(argument));
  into.resize(pack_argument(argument, &into[start]) - into.data());
}

void unpack_arguments(std::string_view packed, std::vector<Argument>& into) {
  using Kind = Argument::Kind;
  into.clear();
  for (Decoder decoder(packed); !decoder.done();) {
    if (into.size() == kMaxArguments) fail("a launch has more than {} arguments", kMaxArguments);
    Argument& argument = into.emplace_back();
    argument.kind = decoder.number<Kind>();
    if (argument.kind > Kind::kPointer) fail("an argument is of an unknown kind");
    if (argument.kind == Kind::kValue) argument.bytes = decoder.bytes();
    argument.size = argument.kind == Kind::kEmpty ? decoder.number() : argument.bytes.size();
    if (argument.kind >= Kind::kMemory) argument.id = decoder.number<uint32_t>();
    if (argument.kind == Kind::kPointer) argument.offset = decoder.number();
  }
}

std::vector<Argument> unpack_arguments(std::string_view packed) {
  std::vector<Argument> arguments;
  unpack_arguments(packed, arguments);
  return arguments;
}

}  // namespace clc::format

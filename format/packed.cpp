#include "format/packed.hpp"

#include <algorithm>

#include "format/encoding.hpp"

namespace clc::format {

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

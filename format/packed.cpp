#include "format/packed.hpp"

#include <array>

#include "format/encoding.hpp"

namespace clc::format {

void pack_argument(const Argument& argument, std::string& into) {
  using Kind = Argument::Kind;
  std::array<char, 3 * kMaxNumberSize> head;
  char* end = put_number(head.data(), argument.kind);
  if (argument.kind == Kind::kValue) end = put_number(end, argument.bytes.size());
  if (argument.kind == Kind::kEmpty) end = put_number(end, argument.size);
  if (argument.kind >= Kind::kMemory) end = put_number(end, argument.id);
  if (argument.kind == Kind::kPointer) end = put_number(end, argument.offset);
  into.append(head.data(), end - head.data());
  if (argument.kind == Kind::kValue) into += argument.bytes;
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

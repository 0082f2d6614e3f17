#pragma once

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/values/types.hpp"

namespace clc {

namespace scalar_walk {

template <typename Visit>
void value(const Type& type, uint64_t offset, Visit& visit) {
  for (const Field& member : type.fields) value(*member.type, offset + member.offset, visit);
  if (type.kind == Type::Kind::kArray) {
    for (uint64_t index = 0; index < type.count; ++index)
      value(*type.element, offset + index * type.element->size, visit);
  } else if (type.kind == Type::Kind::kBytes) {
    for (uint64_t at = 0; at < type.size; ++at) visit(Scalar::kU8, offset + at);
  } else if (type.kind != Type::Kind::kStruct) {
    const uint64_t step = size_of(type.scalar);
    for (uint64_t lane = 0; lane < type.count; ++lane) visit(type.scalar, offset + lane * step);
  }
}

}  // namespace scalar_walk

// Calls visit(scalar, offset) for each number in the bytes [begin, end) of an array, in order, and never for
// padding. Bytes after the last whole element are untyped.
template <typename Visit>
void for_each_scalar(const Type& type, uint64_t begin, uint64_t end, Visit visit) {
  for (; end - begin >= type.size; begin += type.size) scalar_walk::value(type, begin, visit);
  for (; begin < end; ++begin) visit(Scalar::kU8, begin);
}

// Likewise, for those whose bytes differ between two arrays of one length.
template <typename Visit>
void for_each_unequal_scalar(const Type& type, ByteView a, ByteView b, Visit visit) {
  const uint64_t block = std::max<uint64_t>(1, 1024 / type.size) * type.size;
  for (uint64_t begin = 0; begin < a.size(); begin += block) {
    const uint64_t end = std::min<uint64_t>(begin + block, a.size());
    if (std::memcmp(&a[begin], &b[begin], end - begin) == 0) continue;
    for_each_scalar(type, begin, end, [&](Scalar scalar, uint64_t at) {
      if (std::memcmp(&a[at], &b[at], size_of(scalar)) != 0) visit(scalar, at);
    });
  }
}

}  // namespace clc

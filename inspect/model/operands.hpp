#pragma once

#include "format/read/content_reader.hpp"
#include "inspect/model/arguments.hpp"
#include "launch/compare.hpp"

namespace clc::inspect {

// Part of a snapshot, read on demand. Damage throws Error.
struct StoredBytes {
  const format::ContentReader* reader = nullptr;
  Id content = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  // Cut short at the end.
  std::vector<std::byte> read(uint64_t from, uint64_t count) const;
};

// Memory that a snapshotted launch can reach.
struct Operand {
  std::string name;
  std::optional<size_t> argument;  // the argument whose own memory this is
  TypeRef type;
  const format::Memory* memory = nullptr;
  StoredBytes before;
  std::optional<StoredBytes> after;
};

// The memory arguments, what lies ahead of interior pointers, and allocations reached indirectly.
// Empty without a snapshot.
std::vector<Operand> operands_of(const format::ContentReader& reader, const Process& process,
                                 const Launch& launch, const std::vector<TypedArgument>& arguments);

// Two runs of bytes that start at `offset`, at the boundary of an element.
using BlockVisitor = std::function<void(uint64_t offset, ByteView a, std::span<std::byte> b)>;

// Visits the blocks that may differ, so that memory of any size takes little room, and equal chunks are not
// read at all. Both have the same size.
void for_each_unequal_block(const StoredBytes& a, const StoredBytes& b, uint64_t element_size,
                            const BlockVisitor& visit);

// `prepare`, if given, may edit each block of `b` before it is compared.
Comparison compare_stored(const Type& type, const StoredBytes& a, const StoredBytes& b,
                          const Tolerance& tolerance, const BlockVisitor& prepare = {});

}  // namespace clc::inspect

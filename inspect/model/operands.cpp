#include "inspect/model/operands.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clc::inspect {
namespace {

constexpr uint64_t kBlockSize = 4 << 20;

// Whether the hashes alone show that both hold the same bytes in [from, from + count).
bool same_chunks(const StoredBytes& a, std::span<const format::ChunkRef> a_chunks, const StoredBytes& b,
                 std::span<const format::ChunkRef> b_chunks, uint64_t from, uint64_t count) {
  using format::kChunkSize;
  if (a.offset % kChunkSize != b.offset % kChunkSize) return false;
  const uint64_t last = (a.offset + from + count - 1) / kChunkSize;
  for (uint64_t i = (a.offset + from) / kChunkSize, j = (b.offset + from) / kChunkSize; i <= last; ++i, ++j) {
    if (i >= a_chunks.size() || j >= b_chunks.size()) return false;
    if (format::hash_of(a_chunks[i]) != format::hash_of(b_chunks[j])) return false;
  }
  return true;
}

}  // namespace

std::vector<std::byte> StoredBytes::read(uint64_t from, uint64_t count) const {
  if (from >= size || count == 0) return {};
  return reader->read(content, offset + from, std::min(count, size - from));
}

std::vector<Operand> operands_of(const format::ContentReader& reader, const Process& process,
                                 const Launch& launch, const std::vector<TypedArgument>& arguments) {
  std::vector<Operand> operands;
  if (launch.snapshot == nullptr) return operands;
  const format::Snapshot& snapshot = *launch.snapshot;
  const auto add = [&](Operand operand, uint64_t begin, uint64_t end) {
    const auto place = process.locate(snapshot, *operand.memory);
    if (!place) return;
    const auto [region, offset] = *place;
    operand.before = {&reader, snapshot.inputs.regions.at(region).content(), offset + begin, end - begin};
    if (snapshot.outputs) {
      operand.after = {&reader, snapshot.outputs->regions.at(region).content(), offset + begin, end - begin};
    }
    operands.push_back(std::move(operand));
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    const TypedArgument& argument = arguments[i];
    if (argument.memory == nullptr) continue;
    const uint64_t start = std::min(argument.offset, argument.memory->size);
    add({argument.name, i, argument.type, argument.memory}, start, argument.memory->size);
    if (start == 0) continue;
    const TypeRef type = start % argument.type->size == 0 ? argument.type : untyped_bytes();
    add({"memory before " + argument.name, std::nullopt, type, argument.memory}, 0, start);
  }
  for (size_t i = 0; i < snapshot.inputs.indirect.size(); ++i) {
    const format::Memory& memory = process.memory.at(snapshot.inputs.indirect[i]);
    add({fmt::format("indirect allocation {}", i), std::nullopt, untyped_bytes(), &memory}, 0, memory.size);
  }
  return operands;
}

void for_each_unequal_block(const StoredBytes& a, const StoredBytes& b, uint64_t element_size,
                            const BlockVisitor& visit) {
  const std::vector<format::ChunkRef> a_chunks = a.reader->chunks(a.content);
  const std::vector<format::ChunkRef> b_chunks = b.reader->chunks(b.content);
  // Eight elements at a time, so that no pointer straddles two blocks either.
  const uint64_t step = std::max<uint64_t>(kBlockSize / element_size / 8, 1) * 8 * element_size;
  for (uint64_t from = 0; from < a.size; from += step) {
    const uint64_t count = std::min(step, a.size - from);
    if (same_chunks(a, a_chunks, b, b_chunks, from, count)) continue;
    std::vector<std::byte> b_block = b.read(from, count);
    visit(from, a.read(from, count), b_block);
  }
}

Comparison compare_stored(const Type& type, const StoredBytes& a, const StoredBytes& b,
                          const Tolerance& tolerance, const BlockVisitor& prepare) {
  Comparison whole{.elements = a.size / type.size + a.size % type.size};
  for_each_unequal_block(a, b, type.size, [&](uint64_t from, ByteView a_block, std::span<std::byte> b_block) {
    if (prepare) prepare(from, a_block, b_block);
    add_piece(whole, compare(type, a_block, b_block, tolerance), from / type.size);
  });
  return whole;
}

}  // namespace clc::inspect

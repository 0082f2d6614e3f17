#include "inspect/diff/fingerprints.hpp"

#include <unordered_map>

namespace clc::inspect {
namespace {

using RawKind = format::Argument::Kind;

uint64_t hash_numbers(std::initializer_list<uint64_t> numbers, uint64_t seed = 0) {
  return hash64(std::as_bytes(std::span(numbers)), seed);
}

const format::Memory* memory_named(const Process& process, const format::Argument& argument) {
  return argument.names_memory() ? &process.memory.at(argument.id) : nullptr;
}

uint64_t hash_inputs(const format::ContentReader& reader, const format::Snapshot& snapshot, uint64_t hash) {
  for (const format::Region& region : snapshot.inputs.regions) {
    for (const format::ChunkRef& chunk : reader.chunks(region.content())) {
      hash = hash_numbers({chunk.hash_low()}, hash);
    }
  }
  return hash;
}

struct SiteHashes {
  uint64_t name = 0;
  uint64_t shape = 0;
};

SiteHashes hash_site(const Process& process, const Launch& launch,
                     const std::set<std::string>& shared_builds) {
  const format::Kernel& kernel = process.kernel_of(launch);
  SiteHashes hashes{.name = hash64(bytes_of(kernel.name))};
  hashes.shape = hash64(std::as_bytes(std::span(launch.site->global)), hashes.name);
  const format::Program* program = process.program_of(kernel);
  if (program != nullptr && shared_builds.contains(program->portable().key)) {
    hashes.shape = hash64(bytes_of(program->portable().key), hashes.shape);
  }
  return hashes;
}

}  // namespace

std::optional<Overlap> overlap_of(const Process& process, const std::vector<format::Argument>& arguments,
                                  size_t index) {
  const format::Memory* own = memory_named(process, arguments[index]);
  for (size_t i = 0; own != nullptr && i < index; ++i) {
    const format::Memory* other = memory_named(process, arguments[i]);
    if (other == nullptr || other->allocation != own->allocation) continue;
    if (own->offset >= other->offset + other->size || other->offset >= own->offset + own->size) continue;
    return Overlap{
        i, static_cast<int64_t>(own->offset + arguments[index].offset - other->offset - arguments[i].offset)};
  }
  return std::nullopt;
}

uint64_t fingerprint(const Process& process, const std::vector<format::Argument>& arguments, size_t index) {
  const format::Argument& argument = arguments[index];
  if (const format::Memory* memory = memory_named(process, argument)) {
    const Overlap overlap = overlap_of(process, arguments, index).value_or(Overlap{index});
    return hash_numbers({memory->size, argument.offset, memory->channel_order, memory->channel_type,
                         memory->width, memory->height, memory->layers, overlap.argument,
                         static_cast<uint64_t>(overlap.distance)});
  }
  const auto kind = static_cast<uint64_t>(argument.kind);
  if (argument.kind == RawKind::kSampler) {
    const format::Sampler& sampler = process.samplers.at(argument.id);
    return hash_numbers({sampler.normalized ? 1U : 0U, sampler.addressing, sampler.filter}, kind);
  }
  if (argument.kind == RawKind::kPointer) return hash_numbers({argument.offset == 0 ? 0U : 1U}, kind);
  return argument.kind == RawKind::kValue ? hash64(bytes_of(argument.bytes), kind)
                                          : hash_numbers({argument.size}, kind);
}

std::set<std::string> build_keys(const Process& process) {
  std::set<std::string> keys;
  for (const auto& [id, program] : process.programs) keys.insert(program.portable().key);
  return keys;
}

std::vector<AlignmentKeys> alignment_keys(const Process& process, const format::ContentReader& reader,
                                          const std::vector<const Launch*>& launches,
                                          const std::set<std::string>& shared_builds) {
  std::unordered_map<const format::Site*, SiteHashes> sites;
  std::vector<AlignmentKeys> keys;
  keys.reserve(launches.size());
  for (const Launch* launch : launches) {
    const auto [site, added] = sites.try_emplace(launch->site);
    if (added) site->second = hash_site(process, *launch, shared_builds);
    const std::vector<format::Argument> arguments = launch->arguments();
    uint64_t call = site->second.shape;
    for (size_t i = 0; i < arguments.size(); ++i)
      call = hash_numbers({fingerprint(process, arguments, i)}, call);
    const uint64_t inputs = launch->snapshot != nullptr ? hash_inputs(reader, *launch->snapshot, call) : call;
    keys.push_back({static_cast<uint32_t>(inputs), static_cast<uint32_t>(call),
                    static_cast<uint32_t>(site->second.shape), static_cast<uint32_t>(site->second.name)});
  }
  return keys;
}

}  // namespace clc::inspect

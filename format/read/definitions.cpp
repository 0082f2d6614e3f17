#include "format/read/definitions.hpp"

#include <algorithm>

#include "common/values/image_format.hpp"
#include "format/schema/layout.hpp"
#include "format/schema/program_key.hpp"

namespace clc::format {
namespace {

void expect(bool holds, const char* what) {
  if (!holds) fail("the record of {} makes no sense", what);
}

template <typename T>
void add_new(std::map<Id, T>& objects, Id id, T& object) {
  expect(id != 0 && objects.try_emplace(id, std::move(object)).second, "an object");
}

// Saturates, so that absurd extents cannot wrap around to a plausible size.
uint64_t product(std::initializer_list<uint64_t> factors) {
  uint64_t result = 1;
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(result, factor, &result)) return UINT64_MAX;
  }
  return result;
}

unsigned link_depth(const Program& program, size_t& visits) {
  unsigned depth = 0;
  if (++visits > 1 << 16) return kMaxNesting + 1;
  for (const Program* input : program.inputs) depth = std::max(depth, 1 + link_depth(*input, visits));
  return depth;
}

void check_region(const Process& process, const Region& region) {
  expect(referent(process.memory, region.memory()).size == referent(process.contents, region.content()).size,
         "a snapshot");
}

}  // namespace

void define(Process& process, Device device) { add_new(process.devices, device.id, device); }
void define(Process& process, Sampler sampler) { add_new(process.samplers, sampler.id, sampler); }
void define(Process& process, Stack stack) { add_new(process.stacks, stack.id, stack); }
void define(Process& process, Name name) { add_new(process.names, name.id, name.text); }

void define(Process& process, Queue queue) {
  referent(process.devices, queue.device);
  add_new(process.queues, queue.id, queue);
}

void define(Process& process, Memory memory) {
  const bool is_view = memory.allocation != memory.id;
  const Memory& allocation = is_view ? referent(process.memory, memory.allocation) : memory;
  expect(allocation.allocation == allocation.id && allocation.size <= kMaxMemorySize &&
             memory.offset <= allocation.size && memory.size <= allocation.size - memory.offset,
         "an allocation");
  const bool is_understood = is_known(memory.kind) && is_known(allocation.kind);
  if (is_understood && is_view) {
    expect(memory.kind == MemoryKind::Image ||
               (memory.kind == MemoryKind::Buffer && allocation.kind != MemoryKind::Image),
           "a view");
  }
  if (is_understood && memory.kind == MemoryKind::Image) {
    const uint64_t row = product({memory.pixel_size, memory.width});
    const uint64_t pitch = allocation.kind == MemoryKind::Image ? row : memory.row_pitch;
    expect(fits_format(memory.pixel_size, memory.channel_order, memory.channel_type), "an image's pixels");
    expect(row > 0 && pitch >= row && memory.size > 0 &&
               memory.size == product({pitch, memory.height, memory.depth, memory.layers}),
           "an image");
  }
  if (!memory.variable.empty()) referent(process.programs, memory.build);
  add_new(process.memory, memory.id, memory);
}

void define(Process& process, Build build) {
  const bool needs_files = is_one_of(build.origin, {Origin::Source, Origin::Il, Origin::Binary});
  expect(!build.devices.empty() && build.devices.size() <= kMaxBuildDevices &&
             (!needs_files || !build.files.empty()),
         "a build");
  Program program{.build = std::move(build)};
  for (const Id device : program.build.devices) referent(process.devices, device);
  program.device = &process.devices.at(program.build.devices.front());
  for (const Id input : program.build.inputs) program.inputs.push_back(&referent(process.programs, input));
  size_t visits = 0;
  if (link_depth(program, visits) > kMaxNesting) fail("links nest deeper than the limit of {}", kMaxNesting);
  std::vector<std::string> input_keys;
  std::ranges::transform(program.inputs, std::back_inserter(input_keys), &Program::key);
  program.key = program_key(program.build, input_keys);
  add_new(process.programs, program.build.id, program);
}

void define(Process& process, BuildResult result) {
  Program& program = referent(process.programs, result.build);
  result.logs.resize(program.build.devices.size());
  program.result = std::move(result);
}

void define(Process& process, Binary binary) {
  referent(process.devices, binary.device);
  referent(process.programs, binary.build).binaries.push_back(std::move(binary));
}

void define(Process& process, Kernel kernel) {
  if (kernel.build != 0) referent(process.programs, kernel.build);
  add_new(process.kernels, kernel.id, kernel);
}

void define(Process& process, Site site) {
  referent(process.kernels, site.kernel);
  referent(process.queues, site.queue);
  if (!process.stacks.contains(site.stack)) site.stack = 0;
  const auto fits = [&](const std::vector<uint64_t>& sizes) {
    return sizes.empty() || sizes.size() == site.global.size();
  };
  expect(!site.global.empty() && site.global.size() <= 3 && fits(site.local) && fits(site.offset),
         "a launch");
  add_new(process.sites, site.id, site);
}

void define(Process& process, const CallTotals& totals) {
  referent(process.names, totals.name);
  process.call_totals.push_back(totals);
}

void define(Process& process, const schema::Content& content, uint64_t journal_offset) {
  const uint64_t chunks = content.chunks() != nullptr ? content.chunks()->size() : 0;
  expect(content.size() <= kMaxMemorySize && chunks == (content.size() + kChunkSize - 1) / kChunkSize,
         "a snapshot's memory");
  ContentPlace place{journal_offset, content.size()};
  add_new(process.contents, content.id(), place);
}

void define(Process& process, const Patch& patch, uint64_t journal_offset) {
  const ContentPlace& base = referent(process.contents, patch.base);
  const auto is_inside = [&](uint32_t place) { return uint64_t{place} * kChunkSize < base.size; };
  expect(base.base == 0 && patch.places.size() == patch.chunks.size() &&
             std::ranges::all_of(patch.places, is_inside),
         "a snapshot's memory");
  ContentPlace place{journal_offset, base.size, patch.base};
  add_new(process.contents, patch.id, place);
}

void define(Process& process, const Leftovers& leftovers) {
  const uint64_t size = referent(process.memory, leftovers.memory).size;
  expect(leftovers.content != 0 ? referent(process.contents, leftovers.content).size == size
                                : leftovers.launches_before == 0,
         "new memory");
  process.leftovers.push_back(leftovers);
}

void define(Process& process, const Unwritten& unwritten) {
  const uint64_t size = referent(process.contents, unwritten.content).size;
  expect(unwritten.marks == 0 || referent(process.contents, unwritten.marks).size == size,
         "a snapshot's memory");
  process.marks[unwritten.content] = std::make_shared<Marks>(Marks{unwritten.marks, {}, unwritten.partial});
}

void define(Process& process, FailedCall failure) {
  if (failure.kernel != 0) referent(process.kernels, failure.kernel);
  expect(failure.retried <= failure.calls, "a failed call");
  process.failed_calls[failure.id] = std::move(failure);
}

void check_arguments(const Process& process, const std::vector<Argument>& arguments) {
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::kSampler) referent(process.samplers, argument.id);
    if (argument.kind == Argument::Kind::kMemory) {
      expect(!is_pointer_memory(referent(process.memory, argument.id).kind), "an argument");
    }
    if (argument.kind == Argument::Kind::kPointer && argument.id != 0) {
      const Memory& memory = referent(process.memory, argument.id);
      expect((is_pointer_memory(memory.kind) || !is_known(memory.kind)) && argument.offset <= memory.size,
             "an argument");
    }
  }
}

void check_inputs(const Process& process, const Launch& launch, const Snapshot& snapshot) {
  for (const Region& region : snapshot.inputs.regions) check_region(process, region);
  check_reached(process, launch, snapshot);
}

void check_reached(const Process& process, const Launch& launch, const Snapshot& snapshot) {
  std::vector<Id> reached = snapshot.inputs.indirect;
  for (const Id id : reached) expect(is_pointer_memory(referent(process.memory, id).kind), "a snapshot");
  const auto skips = [](const auto& caveat) { return caveat->effect == Effect::Skipped; };
  if (std::ranges::any_of(snapshot.inputs.caveats, skips)) return;
  for (const Argument& argument : launch.arguments()) {
    if (argument.names_memory()) reached.push_back(argument.id);
  }
  for (const Id id : reached)
    expect(process.locate(snapshot, process.memory.at(id)).has_value(), "a snapshot");
}

void check_outputs(const Process& process, const Inputs& inputs, const Outputs& outputs) {
  for (const Region& region : outputs.regions) check_region(process, region);
  expect(std::ranges::equal(inputs.regions, outputs.regions, {}, &Region::memory, &Region::memory),
         "a snapshot");
}

}  // namespace clc::format

#include "replay/reduce/specimen.hpp"

#include <numeric>

#include "format/write/capture_folder.hpp"
#include "launch/unwritten/search.hpp"
#include "replay/save/launch_writer.hpp"

namespace clc::replay {
namespace {

using format::Id;

Id add_kernel(const Specimen& specimen, LaunchWriter& out) {
  format::Kernel kernel = specimen.origin.process->kernel_of(*specimen.origin.launch);
  const format::Program& program = program_of(specimen.origin)->portable();
  if (CaptureTypes types(*specimen.capture); specimen.code.empty()) {
    kernel.build = out.add_program(types, program);
  } else {
    const bool is_spirv = frontend::is_spirv(specimen.code);
    format::Build build = is_spirv ? program.build : format::Build();
    build.options = specimen.options;
    kernel.build = out.add_build(program, std::move(build), {{.text = specimen.code}});
    if (!is_spirv) kernel.parameters.clear();
  }
  return out.add_kernel(std::move(kernel));
}

std::string name_of_region(const CapturedLaunch& launch, size_t region) {
  const auto range = std::ranges::find(launch.ranges, region, &MemoryRange::region);
  return range != launch.ranges.end() ? range->name : "its memory";
}

}  // namespace

Specimen::Specimen(const format::Capture& capture, const CapturedLaunch& launch)
    : capture(&capture),
      origin{&launch.process, &launch.launch},
      global(launch.launch.site->global),
      local(launch.launch.site->local),
      offset(launch.launch.site->offset),
      arguments(launch.launch.arguments()),
      declared(launch.arguments),
      indirect(launch.launch.snapshot->inputs.indirect) {
  const auto add_memory = [&](Id id) {
    for (const Id each : {id, launch.process.memory.at(id).allocation}) {
      format::Memory& copy = memory.emplace(each, launch.process.memory.at(each)).first->second;
      copy.build = 0;
    }
  };
  for (const format::Argument& argument : arguments) {
    if (argument.names_memory()) add_memory(argument.id);
  }
  std::ranges::for_each(indirect, add_memory);
  const format::ContentReader reader(launch.process);
  CaptureTypes types(capture);
  const unwritten::Findings findings = unwritten::search(types, launch.process, launch.launch.place + 1);
  for (const format::Region& region : launch.launch.snapshot->inputs.regions) {
    add_memory(region.memory());
    auto bytes = std::make_shared<std::string>(text_of(reader.read(region.content())));
    // From the start, since a reduction is made to be sent away.
    if (const auto found = findings.find({launch.launch.place, regions.size()}); found != findings.end()) {
      const std::vector<format::Mark> marks = reader.marks(*found->second, 0, bytes->size());
      for (size_t at = 0; at < marks.size(); ++at) {
        if (format::is_blanked(marks[at])) (*bytes)[at] = 0;
      }
      blanks.add(name_of_region(launch, regions.size()), std::ranges::count_if(marks, format::is_blanked),
                 found->second->are_partial);
    }
    regions.push_back({region.memory(), 1, std::move(bytes)});
  }
  for (const MemoryRange& range : launch.ranges)
    regions[range.region].element_size = std::lcm(regions[range.region].element_size, range.type->size);
}

void Specimen::write_capture(const fs::path& folder) const {
  format::create_capture(folder, {});
  const auto& [process, launch] = origin;
  LaunchWriter out(*capture, *process, folder, process->info, process->device_of(*launch));
  for (const auto& [id, each] : memory) out.append(each);
  // Its memory was written by commands that are not here.
  out.append(format::Cut{});
  out.add_launch({}, {.kernel = add_kernel(*this, out), .global = global, .local = local, .offset = offset},
                 arguments);
  const auto stored = [&](Bytes Region::*moment) {
    std::vector<format::Region> written;
    for (const Region& region : regions) {
      const uint64_t size = memory.at(region.memory).size;
      std::vector<format::ChunkRef> chunks;
      out.chunks().store(bytes_of(*(region.*moment)).first(size), chunks);
      written.push_back(out.add_region(region.memory, size, std::move(chunks)));
    }
    return written;
  };
  format::Inputs inputs;
  inputs.regions = stored(&Region::before);
  inputs.indirect = indirect;
  out.append(inputs);
  if (std::ranges::count(regions, nullptr, &Region::after) == 0)
    out.append(format::Outputs{.regions = stored(&Region::after)});
  out.append(format::Exit{});
}

void Specimen::forget_regions(const std::function<bool(const Region&)>& removed) {
  std::erase_if(regions, removed);
  std::erase_if(indirect, [&](Id id) {
    return std::ranges::none_of(regions, [&](const Region& region) { return shares_allocation(region, id); });
  });
}

uint64_t Specimen::data_bytes() const {
  uint64_t bytes = 0;
  for (const Region& region : regions) bytes += memory.at(region.memory).size;
  return bytes;
}

uint64_t Specimen::work_items() const {
  return std::accumulate(global.begin(), global.end(), uint64_t{1}, std::multiplies());
}

}  // namespace clc::replay

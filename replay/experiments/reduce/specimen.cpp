#include "replay/experiments/reduce/specimen.hpp"

#include <numeric>

#include "format/write/capture_folder.hpp"
#include "format/write/process_writer.hpp"

namespace clc::replay {
namespace {

using format::Id;

class SpecimenWriter {
 public:
  SpecimenWriter(const Specimen& specimen, const fs::path& folder)
      : specimen_(specimen), writer_(folder, process_.info, UINT64_MAX) {
    if (!process_.memory.empty()) last_id_ = process_.memory.rbegin()->first;
    if (!process_.samplers.empty()) last_id_ = std::max(last_id_, process_.samplers.rbegin()->first);
  }

  void write() {
    format::Device device = process_.device_of(launch_);
    device_ = device.id = ++last_id_;
    add(device);
    const Id queue = ++last_id_;
    add(format::Queue{.id = queue, .device = device_});
    for (const auto& [id, memory] : specimen_.memory) add(memory);
    for (const format::Argument& argument : specimen_.arguments) {
      if (argument.kind == format::Argument::Kind::kSampler && samplers_.insert(argument.id).second)
        add(process_.samplers.at(argument.id));
    }
    const Id kernel = add_kernel();
    const Id site = ++last_id_;
    add(format::Site{{}, site, kernel, queue, 0, specimen_.global, specimen_.local, specimen_.offset});
    writer_.journal().append(format::LaunchRecord{.site = site},
                             format::packed_arguments(specimen_.arguments));

    format::Inputs inputs;
    inputs.regions = stored(&Specimen::Region::before);
    inputs.indirect = specimen_.indirect;
    add(inputs);
    if (std::ranges::count(specimen_.regions, nullptr, &Specimen::Region::after) == 0)
      add(format::Outputs{.regions = stored(&Specimen::Region::after)});
    add(format::Exit{});
  }

 private:
  template <typename Table>
  void add(const Table& table) {
    writer_.journal().append(format::serialize(table));
  }

  std::vector<format::Region> stored(Specimen::Bytes Specimen::Region::*moment) {
    std::vector<format::Region> regions;
    for (const Specimen::Region& region : specimen_.regions) {
      format::Content content{.id = ++last_id_, .size = specimen_.memory.at(region.memory).size};
      writer_.chunks().store(bytes_of(*(region.*moment)).first(content.size), content.chunks);
      add(content);
      regions.emplace_back(region.memory, content.id);
    }
    return regions;
  }

  Id add_build(format::Build build) {
    build.id = ++last_id_;
    build.devices = {device_};
    add(build);
    return build.id;
  }

  Id copy_program(const format::Program& program) {
    format::Build build = program.build;
    std::ranges::transform(program.inputs, build.inputs.begin(),
                           [&](const format::Program* input) { return copy_program(input->portable()); });
    for (const auto& file : build.files) {
      writer_.store_program_file(specimen_.capture->read_program_file(file->file),
                                 fs::path(file->file).extension().string().substr(1));
    }
    return add_build(std::move(build));
  }

  Id add_kernel() {
    format::Kernel kernel = process_.kernel_of(launch_);
    const format::Program& program = process_.program_of(kernel)->portable();
    if (specimen_.code.empty()) {
      kernel.build = copy_program(program);
    } else {
      const bool is_spirv = frontend::is_spirv(specimen_.code);
      format::Build build = is_spirv ? program.build : format::Build();
      build.options = specimen_.options;
      build.files.clear();
      build.files.push_back(std::make_unique<format::ProgramFile>());
      build.files[0]->file = writer_.store_program_file(specimen_.code, is_spirv ? "spv" : "cl");
      kernel.build = add_build(std::move(build));
      if (!is_spirv) kernel.parameters.clear();
    }
    kernel.id = ++last_id_;
    add(kernel);
    return kernel.id;
  }

  const Specimen& specimen_;
  const format::Process& process_ = *specimen_.origin.process;
  const format::Launch& launch_ = *specimen_.origin.launch;
  format::ProcessWriter writer_;
  Id last_id_ = 0;
  Id device_ = 0;
  std::set<Id> samplers_;
};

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
  for (const format::Region& region : launch.launch.snapshot->inputs.regions) {
    add_memory(region.memory());
    regions.push_back(
        {region.memory(), 1, std::make_shared<std::string>(text_of(reader.read(region.content())))});
  }
  for (const MemoryRange& range : launch.ranges)
    regions[range.region].element_size = std::lcm(regions[range.region].element_size, range.type->size);
}

void Specimen::write_capture(const fs::path& folder) const {
  format::create_capture(folder, {});
  SpecimenWriter(*this, folder).write();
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

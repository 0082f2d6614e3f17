#include "replay/save/launch_writer.hpp"

#include "frontend/text/options.hpp"
#include "launch/change/added_macros.hpp"
#include "launch/change/build_options.hpp"
#include "replay/engine/linked_parts.hpp"

namespace clc::replay {

using format::Id;
using format::Origin;

LaunchWriter::LaunchWriter(const format::Capture& capture, const format::Process& process,
                           const fs::path& folder, const format::ProcessInfo& info, format::Device device)
    : capture_(capture), process_(process), writer_(folder, info, UINT64_MAX) {
  if (!process.memory.empty()) last_id_ = process.memory.rbegin()->first;
  if (!process.samplers.empty()) last_id_ = std::max(last_id_, process.samplers.rbegin()->first);
  device.id = ++last_id_;
  append(device);
  append(format::Queue{.id = queue_ = ++last_id_, .device = device.id});
}

Id LaunchWriter::add_build(const format::Program& like, format::Build build, const SourceTree& files) {
  Id& device = devices_[like.device];
  if (device == 0) {
    format::Device copy = *like.device;
    device = copy.id = ++last_id_;
    append(copy);
  }
  build.id = ++last_id_;
  build.devices = {device};
  build.host_ns = 0;
  build.files.clear();
  for (const SourceFile& file : files) {
    const char* const extension = build.origin == Origin::Il       ? "spv"
                                  : build.origin == Origin::Binary ? "bin"
                                  : build.files.empty()            ? "cl"
                                                                   : "h";
    build.files.push_back(format::program_file(file, writer_.store_program_file(file.text, extension)));
  }
  append(build);
  append(format::BuildResult{.build = build.id});
  return build.id;
}

Id LaunchWriter::add_program(CaptureTypes& types, const format::Program& program, const SourceEdit* edit,
                             const std::string& options, const std::string& kernel) {
  format::Build build = program.build;
  if (build.origin == Origin::Linked) {
    const auto edits = edits_of_parts(types, program, edit, kernel);
    for (size_t part = 0; part < edits.size(); ++part) {
      build.inputs[part] = add_program(types, program.inputs[part]->portable(),
                                       edits[part] ? &*edits[part] : nullptr, options, kernel);
    }
    return add_build(program, std::move(build), {});
  }
  SourceTree files = build.origin == Origin::Source ? capture_.source_tree(program) : SourceTree();
  if (const std::string module = edit != nullptr ? module_in(*edit) : ""; !module.empty()) {
    build.origin = Origin::Il;
    files = {{.text = module}};
  } else if (edit != nullptr || (!files.empty() && frontend::has_option(options, "-include"))) {
    build.origin = Origin::Source;
    files = tree_of_edit(edit != nullptr ? *edit : SourceEdit{"source.cl", files[0].text}, files,
                         frontend::in_common_spelling(build.options, quirks_of(program)) + " " + options,
                         program.device->macros);
  } else if (files.empty() && !build.files.empty()) {
    files = {{.text = capture_.read_program_file(build.files[0]->file)}};
  }
  if (!options.empty() && build.origin != Origin::Binary)
    build.options =
        with_added_options(build.options, frontend::without_include_options(options), quirks_of(program));
  if (build.origin == Origin::Source) yield_to_options(files, options);
  return add_build(program, std::move(build), files);
}

Id LaunchWriter::add_kernel(format::Kernel kernel) {
  kernel.id = ++last_id_;
  append(kernel);
  return kernel.id;
}

format::Region LaunchWriter::add_region(Id memory, uint64_t size, std::vector<format::ChunkRef> chunks) {
  format::ContentHistory& history = histories_[memory];
  if (const Id same = history.find(chunks); same != 0) return {memory, same};
  std::visit([this](const auto& record) { append(record); },
             history.add({{}, ++last_id_, size, std::move(chunks)}));
  return {memory, last_id_};
}

void LaunchWriter::add_launch(format::LaunchRecord launch, format::Site site,
                              const std::vector<format::Argument>& arguments) {
  for (const format::Argument& argument : arguments) {
    if (argument.kind == format::Argument::Kind::kSampler && samplers_.insert(argument.id).second)
      append(process_.samplers.at(argument.id));
  }
  Id& id = sites_[{site.kernel, site.global, site.local, site.offset}];
  if (id == 0) {
    id = site.id = ++last_id_;
    site.queue = queue_;
    append(site);
  }
  launch.site = id;
  journal().append(launch, format::packed_arguments(arguments));
}

}  // namespace clc::replay

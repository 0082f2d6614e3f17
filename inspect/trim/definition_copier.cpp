#include "inspect/trim/definition_copier.hpp"

#include "inspect/trim/anonymity.hpp"
#include "launch/capture_types.hpp"

namespace clc::inspect {
namespace {

format::ProcessInfo info_to_keep(format::ProcessInfo info, bool anonymous) {
  info.marked = true;
  if (!anonymous) return info;
  info.blanked = true;
  info.host.clear();
  info.command.clear();
  info.directory.clear();
  return info;
}

void drop_folders(std::string& path) { path = fs::path(path).filename(); }

}  // namespace

DefinitionCopier::DefinitionCopier(const Capture& capture, const Process& process, const fs::path& output,
                                   bool anonymous, unwritten::Tally& blanks)
    : capture_(capture),
      process_(process),
      anonymous_(anonymous),
      reader_(process,
              anonymous ? format::ContentReader::View::kBlanked : format::ContentReader::View::kAsCaptured),
      writer_(output, info_to_keep(process.info, anonymous), UINT64_MAX),
      blanks_(blanks) {}

void DefinitionCopier::copy_device(Id id) {
  if (is_new(id)) append(process_.devices.at(id));
}

void DefinitionCopier::copy_file(const std::string& file) {
  if (!file.empty())
    writer_.store_program_file(capture_.read_program_file(file), file.substr(file.find('.') + 1));
}

void DefinitionCopier::copy_program(Id id) {
  if (!is_new(id)) return;
  const format::Program& program = process_.programs.at(id);
  format::Build build = program.build;
  for (const Id device : build.devices) copy_device(device);
  for (const Id input : build.inputs) copy_program(input);
  // Its results depend on the names, where it uses __FILE__.
  const bool drops_folders =
      anonymous_ && build.origin == format::Origin::Source && !uses_file_macro(capture_.source_tree(program));
  for (const auto& file : build.files) {
    if (drops_folders) {
      file->file =
          writer_.store_program_file(line_markers_without_folders(capture_.read_program_file(file->file)),
                                     file->file.substr(file->file.find('.') + 1));
    } else {
      copy_file(file->file);
    }
  }
  if (anonymous_) {
    build.options = anonymous_options(build.options, quirks_of(program));
    if (!build.header_problem.empty()) build.header_problem = "one was not found";
    for (const auto& file : build.files) drop_folders(file->name);
  }
  append(build);
  if (!program.result) return;
  format::BuildResult result = *program.result;
  if (anonymous_) result.logs.clear();
  for (const std::string& log : result.logs) copy_file(log);
  append(result);
}

void DefinitionCopier::copy_binary(Id build, const std::string& file) {
  copy_file(file);
  append(format::Binary{{}, build, process_.programs.at(build).device->id, file});
}

void DefinitionCopier::copy_queue(Id id) {
  if (!is_new(id)) return;
  copy_device(process_.queues.at(id).device);
  append(process_.queues.at(id));
}

void DefinitionCopier::copy_site(const format::Site& site) {
  if (!is_new(site.id)) return;
  copy_queue(site.queue);
  if (is_new(site.kernel)) {
    format::Kernel kernel = process_.kernels.at(site.kernel);
    // Clang names an unnamed struct by its place.
    for (const auto& parameter : kernel.parameters) {
      if (anonymous_) parameter->type_name = message_without_folders(parameter->type_name);
    }
    append(kernel);
  }
  if (is_new(site.stack)) {
    format::Stack stack = process_.stacks.at(site.stack);
    for (const auto& frame : stack.frames) {
      if (anonymous_) frame->function = message_without_folders(frame->function);
      if (anonymous_) drop_folders(frame->file);
      if (anonymous_) drop_folders(frame->module_);
    }
    append(stack);
  }
  append(site);
}

void DefinitionCopier::copy_memory(Id id) {
  if (!is_new(id)) return;
  const format::Memory& memory = process_.memory.at(id);
  copy_memory(memory.allocation);
  if (!memory.variable.empty()) copy_program(memory.build);
  append(memory);
}

void DefinitionCopier::copy_pointer_set(Id id) {
  std::vector<const format::PointerSet*> sets;
  for (; is_new(id); id = sets.back()->base) sets.push_back(&process_.links.pointer_sets.at(id));
  for (; !sets.empty(); sets.pop_back()) {
    for (const Id allocation : sets.back()->changes) copy_memory(allocation);
    append(*sets.back());
  }
}

void DefinitionCopier::copy_sampler(Id id) {
  if (is_new(id)) append(process_.samplers.at(id));
}

void DefinitionCopier::store_content(Id id, uint64_t size, const HashedBytes::Reader& read) {
  constexpr uint64_t kStep = 256 * format::kChunkSize;
  format::Content content{{}, id, size};
  for (uint64_t at = 0; at < size; at += kStep)
    writer_.chunks().store(read(at, std::min(kStep, size - at)), content.chunks);
  append(content);
}

void DefinitionCopier::copy_content(Id id, Id memory) {
  if (!is_new(id)) return;
  const StoredBytes bytes{&reader_, id, 0, process_.contents.at(id).size};
  store_content(id, bytes.size, std::bind_front(&StoredBytes::read, bytes));
  const auto found = process_.marks.find(id);
  if (found == process_.marks.end()) return;
  const format::Marks& marks = *found->second;
  blanks_.add(fmt::format("allocation {}", memory != 0 ? process_.memory.at(memory).allocation : 0), bytes);
  format::Unwritten record{.content = id, .partial = marks.are_partial};
  if (marks.are_any()) {
    while (process_.contents.contains(spare_id_)) --spare_id_;
    store_content(record.marks = spare_id_--, bytes.size, [&](uint64_t from, uint64_t count) {
      const std::vector<format::Mark> piece = reader_.marks(marks, from, count);
      const ByteView raw = std::as_bytes(std::span(piece));
      return std::vector(raw.begin(), raw.end());
    });
  }
  append(record);
}

void DefinitionCopier::copy_name(Id id) {
  if (is_new(id)) append(format::Name{{}, id, process_.names.at(id)});
}

}  // namespace clc::inspect

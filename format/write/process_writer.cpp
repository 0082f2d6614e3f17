#include "format/write/process_writer.hpp"

#include "common/base/error.hpp"
#include "format/write/publishing.hpp"

namespace clc::format {
namespace {

fs::path create_draft_folder(const fs::path& capture) {
  create_private_folder(capture / kProgramsFolder);
  create_private_folder(capture / kProcessesFolder);
  fs::path draft = capture / kProcessesFolder / unfinished_name();
  create_private_folder(draft);
  return draft;
}

fs::path publish_folder(const fs::path& draft, JournalWriter& journal, const ProcessInfo& info) {
  journal.append(serialize(info));
  const std::string name = draft.filename();
  fs::path folder = draft.parent_path() / fmt::format("{}{}", info.pid, name.substr(name.find('-')));
  fs::rename(draft, folder);
  return folder;
}

std::string program_file_name(std::string_view content, std::string_view extension) {
  return fmt::format("{}.{}", hash128(bytes_of(content)).hex(), extension);
}

}  // namespace

ProcessWriter::ProcessWriter(fs::path capture, const ProcessInfo& info, uint64_t max_size)
    : capture_(std::move(capture)),
      draft_folder_(create_draft_folder(capture_)),
      journal_(draft_folder_ / kJournalFile),
      folder_(publish_folder(draft_folder_, journal_, info)),
      chunks_(folder_ / kChunksFile, capture_ / kProcessesFolder, max_size) {}

std::string ProcessWriter::store_program_file(std::string_view content, std::string_view extension) const {
  if (content.size() > kMaxProgramFileSize)
    fail("a program of {} bytes is over the format's limit", content.size());
  std::string name = program_file_name(content, extension);
  const fs::path path = capture_ / kProgramsFolder / name;
  if (!fs::exists(path)) publish_file(path, content);
  return name;
}

bool ProcessWriter::has_program_file(std::string_view content, std::string_view extension) const {
  return fs::exists(capture_ / kProgramsFolder / program_file_name(content, extension));
}

void ProcessWriter::close_in_fork_child() {
  journal_.close_in_fork_child();
  chunks_.close_in_fork_child();
}

std::unique_ptr<ProgramFile> program_file(const SourceFile& file, std::string stored) {
  auto record = std::make_unique<ProgramFile>(
      ProgramFile{{}, file.name, std::move(stored), {}, file.file_macro, file.findable});
  for (const Include& include : file.includes)
    record->includes.emplace_back(include.offset, include.length, include.file);
  return record;
}

}  // namespace clc::format

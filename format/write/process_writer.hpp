#pragma once

#include "common/base/source_tree.hpp"
#include "format/write/chunk_store.hpp"
#include "format/write/journal_writer.hpp"

namespace clc::format {

// One process's files in an existing capture. Readers see them only once `info` is in the journal.
class ProcessWriter {
 public:
  ProcessWriter(fs::path capture, const ProcessInfo& info, uint64_t max_size);

  const fs::path& folder() const { return folder_; }
  JournalWriter& journal() { return journal_; }
  ChunkStore& chunks() { return chunks_; }

  // Saves a file under programs/ and returns its name there. `extension` is "cl", "h", "spv", "bin" or "log".
  std::string store_program_file(std::string_view content, std::string_view extension) const;
  bool has_program_file(std::string_view content, std::string_view extension) const;

  void close_in_fork_child();

 private:
  fs::path capture_;
  fs::path draft_folder_;
  JournalWriter journal_;
  fs::path folder_;
  ChunkStore chunks_;
};

// `stored` is what store_program_file() has returned.
std::unique_ptr<ProgramFile> program_file(const SourceFile& file, std::string stored);

}  // namespace clc::format

#pragma once

#include "format/read/content_reader.hpp"
#include "format/write/process_writer.hpp"
#include "inspect/trim/extract.hpp"
#include "launch/unwritten/tally.hpp"

namespace clc::inspect {

// Copies what a process defined into a new journal: each thing once, under its own id, and after what it
// refers to.
class DefinitionCopier {
 public:
  DefinitionCopier(const Capture& capture, const Process& process, const fs::path& output, bool anonymous,
                   unwritten::Tally& blanks);

  template <typename Table>
  void append(const Table& table) {
    journal().append(format::serialize(table));
  }
  format::JournalWriter& journal() { return writer_.journal(); }
  bool has(Id id) const { return copied_.contains(id); }

  // An id of 0 is none.
  void copy_program(Id id);
  void copy_binary(Id build, const std::string& file);
  void copy_queue(Id id);
  void copy_site(const format::Site& site);
  void copy_memory(Id id);
  void copy_pointer_set(Id id);
  void copy_sampler(Id id);
  void copy_content(Id id, Id memory);
  void copy_name(Id id);

 private:
  bool is_new(Id id) { return id != 0 && copied_.insert(id).second; }
  void copy_device(Id id);
  void copy_file(const std::string& file);
  void store_content(Id id, uint64_t size, const HashedBytes::Reader& read);

  const Capture& capture_;
  const Process& process_;
  const bool anonymous_;
  const format::ContentReader reader_;
  format::ProcessWriter writer_;
  unwritten::Tally& blanks_;
  std::set<Id> copied_;
  Id spare_id_ = UINT32_MAX;
};

}  // namespace clc::inspect

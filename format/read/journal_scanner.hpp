#pragma once

#include <optional>
#include <vector>

#include "format/read/stored_files.hpp"
#include "format/schema/records.hpp"

namespace clc::format {

struct ScannedRecord {
  uint64_t offset = 0;
  std::string_view payload;  // valid until the scanner's next call
};

// Whether its process is alive.
bool is_locked_by_writer(const File& journal);

// Walks a journal's sound records, stepping over damage. It reads rather than maps, since a running writer
// may trim the file.
class JournalScanner {
 public:
  explicit JournalScanner(const File& file);

  std::optional<ScannedRecord> next();

  bool is_being_written() const { return is_being_written_; }
  bool torn_tail() const { return torn_tail_; }
  const std::vector<std::string>& damage() const { return damage_; }

 private:
  std::string_view peek(uint64_t offset, uint64_t size);
  RecordHeader header_at(uint64_t offset);
  std::optional<ScannedRecord> record_at(uint64_t offset, uint64_t& budget);
  bool is_zero_from(uint64_t offset);
  void step_over_damage();

  const File& file_;
  bool is_being_written_;
  uint64_t size_;
  uint64_t position_ = kJournalMagic.size();
  // Bytes that may yet be checksummed in vain, so that garbage is refused quickly. A search through damage
  // has a budget of its own, since spending it must not cost the sound records that follow.
  uint64_t reading_budget_;
  uint64_t search_budget_;
  std::string buffer_;
  uint64_t buffer_offset_ = 0;
  bool torn_tail_ = false;
  std::vector<std::string> damage_;
};

// A table record, checked against the schema and the format's limits, which throws Error.
class TableRecord {
 public:
  explicit TableRecord(std::string_view payload);
  const schema::Record* operator->() const { return schema::GetRecord(aligned_.data()); }

 private:
  std::vector<uint64_t> aligned_;
};

// The payload of a record that a scan has found. Throws Error if it is there no more.
std::string read_record_again(const File& journal, uint64_t offset);

// None unless the journal ends with one.
std::optional<Index> read_index(const File& journal);

}  // namespace clc::format

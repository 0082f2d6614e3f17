#pragma once

#include "format/schema/lane_block.hpp"
#include "format/schema/records.hpp"
#include "format/write/guest_file.hpp"
#include "format/write/index_builder.hpp"
#include "format/write/payload.hpp"

namespace clc::format {

// A table record's bytes. Separate from appending, so that it can be done outside a lock.
template <typename Table>
flatbuffers::DetachedBuffer serialize(const Table& table) {
  using Stored = typename Table::TableType;
  flatbuffers::FlatBufferBuilder builder(256);
  const auto body = Stored::Pack(builder, &table);
  builder.Finish(schema::CreateRecord(builder, schema::BodyTraits<Stored>::enum_value, body.Union()));
  return builder.Release();
}

// Appends to a journal through a shared mapping, so a record outlives the process once the call returns.
// Space is reserved before it is mapped: a full disk throws Error, and never raises SIGBUS.
// Not thread-safe.
class JournalWriter {
 public:
  explicit JournalWriter(const fs::path& path);
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;
  ~JournalWriter();

  void append(const flatbuffers::DetachedBuffer& table);
  void append(const TimingBatch& timings) { write(Payload(timings)); }
  void append(const LaunchRecord& launch, std::string_view packed_arguments) {
    index_.see_launch(launch, end_);
    write(Payload(launch, packed_arguments));
  }
  void append(const LaneRecords& records);
  void append(const Payload& payload) { write(payload); }

  template <typename Record>
  void append(const Record& record) {
    // It shifts the numbers of all later launches.
    if constexpr (Record::kType == RecordType::kRefusal) index_.give_up();
    write(Payload(record));
  }

  // Says why nothing follows, in space kept for it, so it works on a full disk.
  void append_last(std::string reason);

  // Where that spares a reader much. Whatever is appended later voids it.
  void append_index();

  // Gives back the reserved space. Appending stays possible.
  void trim();
  void close_in_fork_child() { file_.close(); }

 private:
  void write(const Payload& payload) { write(payload.head(), payload.tail()); }
  void write(std::string_view head, std::string_view tail);
  void map_more(uint64_t needed_end);
  void unmap();

  GuestFile file_;
  char* window_ = nullptr;
  uint64_t window_begin_ = 0;
  uint64_t window_end_ = 0;
  uint64_t end_ = 0;
  uint64_t spare_;
  IndexBuilder index_;
};

}  // namespace clc::format

#include "format/write/journal_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "format/schema/layout.hpp"

namespace clc::format {
namespace {

constexpr int kPopulateForWriting = 23;  // MADV_POPULATE_WRITE, which older systems lack and ignore
constexpr uint64_t kLastNoticeSpace = 1024;
constexpr uint64_t kSmallestGrowth = 16 << 10;
constexpr uint64_t kLargestGrowth = 1 << 20;

}  // namespace

JournalWriter::JournalWriter(const fs::path& path) : file_(path), spare_(kLastNoticeSpace) {
  // Tells readers that the process is alive. A file system without locks only loses that.
  flock(file_.get().descriptor(), LOCK_EX | LOCK_NB);
  map_more(kJournalMagic.size() + spare_);
  end_ = kJournalMagic.copy(window_, kJournalMagic.size());
}

JournalWriter::~JournalWriter() { unmap(); }

void JournalWriter::append(const flatbuffers::DetachedBuffer& table) {
  index_.see_table(schema::GetRecord(table.data())->body_type(), end_);
  write(Payload(RecordType::kTable, {reinterpret_cast<const char*>(table.data()), table.size()}));
}

void JournalWriter::append(const LaneRecords& records) {
  for (const std::string_view launch : records.launches) {
    if (launch.empty()) fail("a launch log has lost a launch");
    index_.see_launch(Decoder(launch.substr(1)).fields<LaunchRecord>(), end_);
    write(launch, {});
  }
  for (const std::string_view other : records.others) write(other, {});
}

void JournalWriter::append_index() try {
  constexpr uint64_t kQuickToRead = 256 << 10;
  const std::optional<Index> index = end_ > kQuickToRead ? index_.finish() : std::nullopt;
  if (!index) return;
  const uint64_t place = end_;
  append(serialize(*index));
  write(Payload(RecordType::kIndexPlace, text_of(std::as_bytes(std::span(&place, 1)))));
} catch (const Error&) {
  return;  // with no room for it, the journal is whole all the same
}

void JournalWriter::append_last(std::string reason) {
  reason.resize(std::min<size_t>(reason.size(), kLastNoticeSpace / 2));
  spare_ = 0;
  append(serialize(Notice{{}, std::move(reason), true}));
}

void JournalWriter::write(std::string_view head, std::string_view tail) {
  const uint64_t size = head.size() + tail.size();
  if (size > kMaxRecordSize) fail("a record of {} bytes is over the format's limit", size);
  const uint64_t next = end_ + sizeof(RecordHeader) + size;
  if (next + spare_ > window_end_) map_more(next + spare_);

  // The header goes first, in one store, and the checksum last: a kill between them leaves a torn tail.
  char* const at = window_ + (end_ - window_begin_);
  char* const payload = at + sizeof(RecordHeader);
  const RecordHeader pending{static_cast<uint32_t>(size), kPendingChecksum};
  std::memcpy(at, &pending, sizeof pending);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  std::copy(tail.begin(), tail.end(), std::copy(head.begin(), head.end(), payload));
  const uint32_t checksum =
      record_checksum(bytes_of(tail.empty() ? head : std::string_view(payload, size)), end_);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  std::memcpy(at + offsetof(RecordHeader, checksum), &checksum, sizeof checksum);
  end_ = next;
}

void JournalWriter::map_more(uint64_t needed_end) {
  const File& file = file_.get();
  const uint64_t begin = end_ - end_ % sysconf(_SC_PAGESIZE);
  const uint64_t end = needed_end + std::clamp(end_ / 4, kSmallestGrowth, kLargestGrowth);
  file.check_size_limit(end);
  errno = posix_fallocate(file.descriptor(), static_cast<off_t>(end_), static_cast<off_t>(end - end_));
  if (errno != 0) fail_errno("cannot extend the journal");
  void* window = mmap(nullptr, end - begin, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(),
                      static_cast<off_t>(begin));
  if (window == MAP_FAILED) fail_errno("cannot map the journal");
  madvise(window, end - begin, MADV_DONTFORK);
  madvise(window, end - begin, kPopulateForWriting);
  unmap();
  window_ = static_cast<char*>(window);
  window_begin_ = begin;
  window_end_ = end;
}

void JournalWriter::unmap() {
  if (window_ != nullptr) munmap(window_, window_end_ - window_begin_);
  window_ = nullptr;
  window_end_ = 0;
}

void JournalWriter::trim() {
  unmap();
  if (ftruncate(file_.get().descriptor(), static_cast<off_t>(end_)) != 0)
    fail_errno("cannot trim the journal");
}

}  // namespace clc::format

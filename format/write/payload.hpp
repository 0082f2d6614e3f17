#pragma once

#include <array>
#include <cstring>

#include "format/schema/encoding.hpp"
#include "format/schema/packed.hpp"

namespace clc::format {

// Collects timings into one record. It allocates nothing: a large block would make malloc consolidate, which
// slows the driver's own allocations.
class TimingBatch {
 public:
  // `entry` holds plain timestamps, not steps. The batch must not be full.
  void add(TimingEntry entry) {
    const auto step = [](int64_t to, uint64_t from) { return static_cast<int64_t>(to - from); };
    if (entry.status == 0) {
      entry.ended = step(entry.ended, entry.started);
      entry.started = step(entry.started, entry.submitted);
      entry.submitted = step(entry.submitted, entry.queued);
      entry.queued = step(entry.queued, std::exchange(last_queued_, entry.queued));
    }
    size_ = put_fields(&bytes_.at(size_), entry) - bytes_.data();
  }
  void clear() { size_ = last_queued_ = 0; }
  bool is_empty() const { return size_ == 0; }
  bool is_full() const { return size_ + kMaxNumberSize * kFieldCount<TimingEntry> > bytes_.size(); }
  std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 4096> bytes_;
  size_t size_ = 0;
  uint64_t last_queued_ = 0;
};

// A record's payload: a head that is put together on the stack, and a tail that is not copied. A small one is
// all head, so that it can be checksummed here, where no other core has the cache lines.
class Payload {
 public:
  Payload(RecordType type, std::string_view body) { end_with(begin_with(type), body); }
  Payload(const LaunchRecord& launch, std::string_view packed_arguments) {
    end_with(put_number(put_fields(begin_with(LaunchRecord::kType), launch), packed_arguments.size()),
             packed_arguments);
  }
  explicit Payload(const TimingBatch& timings) {
    end_with(put_number(begin_with(RecordType::kTimings), kFieldCount<TimingEntry>), timings.bytes());
  }
  template <typename Record>
  explicit Payload(const Record& record) {
    static_assert(kMaxNumberSize * kFieldCount<Record> < kHeadRoom);
    head_size_ = put_fields(begin_with(Record::kType), record) - head_.data();
  }

  std::string_view head() const { return {head_.data(), head_size_}; }
  std::string_view tail() const { return tail_; }

 private:
  static constexpr size_t kHeadRoom = 256;

  char* begin_with(RecordType type) {
    head_[0] = static_cast<char>(type);
    return &head_[1];
  }
  void end_with(char* at, std::string_view rest) {
    head_size_ = at - head_.data();
    if (head_size_ + rest.size() > kHeadRoom) {
      tail_ = rest;
    } else {
      head_size_ += rest.copy(at, rest.size());
    }
  }

  std::array<char, kHeadRoom> head_;
  size_t head_size_;
  std::string_view tail_;
};

}  // namespace clc::format

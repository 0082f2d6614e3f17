#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "format/write/process_writer.hpp"
#include "icd_layer/core/lanes.hpp"
#include "icd_layer/core/per_process.hpp"
#include "icd_layer/options/options.hpp"

namespace clc::layer {

using format::Id;

// Read once. A bad value stops the recorder.
const Options& options();

// This process's part of the capture. Appending never throws: a failure stops the recording, with one line
// on stderr, and the application runs on.
class Recorder {
 public:
  Recorder();

  // Joins the capture, at the first object: a process that only lists devices is not part of it.
  void open();
  bool is_recording() const { return state_.load(std::memory_order_acquire) == State::kRecording; }
  [[gnu::noinline]] void stop(std::string_view reason);
  // The process is exiting.
  void close();

  Id new_id() { return ++last_id_; }
  uint64_t now() const;
  Id name_id(const std::string& text);

  template <typename Record>
  void append(const Record& record) {
    if constexpr (std::is_base_of_v<flatbuffers::NativeTable, Record>) {
      if (!is_recording()) return;
      const flatbuffers::DetachedBuffer bytes = format::serialize(record);
      with_journal([&](format::JournalWriter& journal) { journal.append(bytes); });
    } else {
      with_journal([&](format::JournalWriter& journal) { journal.append(record); });
    }
  }

  void append(const format::TimingBatch& timings);
  void append(const format::WaitRecord& wait);

  // For what happens before the first context too: it is held back until then.
  template <typename Record>
  void append_when_open(const Record& record) {
    if (state_ != State::kWaiting || !hold_back([this, record] { append(record); })) append(record);
  }

  // These return the record's serial. A launch that was left out by --launches is declined, if other threads
  // have meanwhile moved it into that range.
  std::optional<uint64_t> append_launch(format::LaunchRecord record, std::string_view arguments);
  uint64_t append_transfer(format::TransferRecord record);
  [[gnu::noinline]] void append_refusal(uint64_t serial, int status);
  uint64_t next_launch_number() const;
  // Has the count of launches sent over from another core while a launch is being prepared.
  void expect_launch() const { __builtin_prefetch(&launches_, 1); }

  // Tells the user, now and in the capture, of something that it will lack. Each text is given once.
  void notice(const std::string& text);

  // Counts launches that went past the layer; 0 says that some may have.
  void count_unrecorded(const std::string& cause, uint64_t launches);

  // These throw Error, and need a recorder that has been opened.
  std::string store_program_file(std::string_view content, std::string_view extension);
  bool has_program_file(std::string_view content, std::string_view extension) const;
  const fs::path& process_folder() const { return writer_->folder(); }
  format::ChunkStore& chunks() { return writer_->chunks(); }

  static void set_door(const char* door);

 private:
  enum class State : uint8_t { kWaiting, kRecording, kStopped };

  template <typename Work>
  void holding_journal(Work work) {
    try {
      const std::lock_guard lock(journal_mutex_);
      // Set meanwhile, so that after a failure no other thread's record gets in before stop() does.
      if (!is_recording() || std::exchange(has_failed_write_, true)) return;
      work(writer_->journal());
      has_failed_write_ = false;
    } catch (const Error& error) {
      stop(error.what());
    }
  }
  // For a record that must follow all that any thread has written.
  template <typename Work>
  void with_journal(Work work) {
    holding_journal([&](format::JournalWriter& journal) {
      lanes_.close(journal);
      work(journal);
    });
  }
  template <typename InLane, typename InJournal>
  void with_lane_or_journal(InLane in_lane, InJournal in_journal);
  bool hold_back(std::function<void()> append);
  format::ProcessInfo describe_process() const;

  std::atomic<State> state_ = State::kWaiting;
  std::unique_ptr<format::ProcessWriter> writer_;
  uint64_t start_ns_ = 0;
  uint64_t start_unix_ns_;

  Lanes lanes_;
  // What every launch writes has a cache line to itself.
  alignas(64) std::atomic<uint64_t> launches_ = 0;
  alignas(64) BriefMutex journal_mutex_;
  std::atomic<uint64_t> refusals_ = 0;
  uint64_t transfers_ = 0;
  bool has_failed_write_ = false;

  alignas(64) std::atomic<Id> last_id_ = 0;
  std::recursive_mutex mutex_;  // for all below
  std::vector<std::function<void()>> held_back_;
  std::set<std::string> notices_;
  std::map<std::string, Id> names_;
};

inline Recorder& recorder() { return per_process<Recorder>(); }

// Books its lifetime as capture's own time, which profiles keep apart.
class OwnTime {
 public:
  OwnTime() = default;
  OwnTime(const OwnTime&) = delete;
  OwnTime& operator=(const OwnTime&) = delete;
  ~OwnTime() {
    recorder().append(format::OverheadRecord{this_thread_id(), begin_, recorder().now() - begin_});
  }

 private:
  const NoCancellation no_cancellation_;
  uint64_t begin_ = recorder().now();
};

// For our code that a driver or the C library calls: a failure stops the capture, never the application.
template <typename Work>
void contain_failure(Work work) noexcept {
  const NoCancellation no_cancellation;
  const OnSide side(Side::kLayer);
  try {
    work();
  } catch (const std::exception& error) {
    recorder().stop(error.what());
  }
}

}  // namespace clc::layer

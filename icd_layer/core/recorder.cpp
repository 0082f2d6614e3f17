#include "icd_layer/core/recorder.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <climits>
#include <csignal>
#include <fstream>

#include "common/base/job.hpp"
#include "common/base/text.hpp"
#include "format/read/read_manifest.hpp"
#include "format/write/capture_folder.hpp"

namespace clc::layer {
namespace {

constexpr size_t kMostHeldBack = 100'000;
// Further back, one damaged record would take too many launches with it.
constexpr uint64_t kFurthestArguments = 4096;
constexpr size_t kShortArguments = 16;
constexpr size_t kLongestArgumentsInLane = 4096;
static_assert(kLongestArgumentsInLane +
                  format::kMaxNumberSize * (format::kFieldCount<format::LaunchRecord> + 2) <=
              format::LaneBlock::kLargestPayload);

// Argument sets that this thread wrote lately, so that a repeat can point back to them.
struct WrittenArguments {
  uint64_t hash;
  uint64_t serial;
};
thread_local std::array<WrittenArguments, 64> written_arguments;

const char* door_in_use = "";
std::atomic<format::ProcessWriter*> writer_of_this_process;

template <typename Clock>
uint64_t nanoseconds_on() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

// A closed pipe or a full file behind stderr must not raise a signal that the application never earned.
void say(std::string_view text) {
  const std::string line = fmt::format("clcapture: {}\n", printable(text));
  const NoCancellation no_cancellation;
  sigset_t fatal;
  sigset_t before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  const timespec no_wait{};
  if (write(STDERR_FILENO, line.data(), line.size()) < 0) sigtimedwait(&fatal, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

// The parent's lock on its journal must end with the parent.
void leave_parents_files() {
  if (format::ProcessWriter* writer = writer_of_this_process.exchange(nullptr)) writer->close_in_fork_child();
}

struct ReadOptions {
  Options options;
  std::string problem;
};

[[gnu::noinline]] ReadOptions* parse_options() {
  auto* const result = new ReadOptions;
  try {
    result->options = Options::parse(options_in_environment());
    result->options.output = fs::absolute(result->options.output);
  } catch (const std::exception& error) {
    result->problem = fmt::format("a CLCAPTURE_ variable is wrong: {}", error.what());
  }
  return result;
}

const ReadOptions& read_options() {
  static const ReadOptions* const read = parse_options();
  return *read;
}

}  // namespace

const Options& options() { return read_options().options; }

Recorder::Recorder()
    : start_ns_(nanoseconds_on<std::chrono::steady_clock>()),
      start_unix_ns_(nanoseconds_on<std::chrono::system_clock>()) {}

void Recorder::set_door(const char* door) { door_in_use = door; }

uint64_t Recorder::now() const { return nanoseconds_on<std::chrono::steady_clock>() - start_ns_; }

format::ProcessInfo Recorder::describe_process() const {
  format::ProcessInfo info;
  info.pid = getpid();
  info.parent_pid = getppid();
  info.rank = job_place().rank.value_or(-1);
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  info.host = host.data();
  // An argument may be empty.
  std::ifstream words("/proc/self/cmdline");
  for (std::string word; std::getline(words, word, '\0');) info.command.push_back(word);
  std::error_code deleted;
  info.directory = fs::current_path(deleted);
  info.start_unix_ns = start_unix_ns_;
  info.door = door_in_use;
  info.poisoned = options().poison;
  return info;
}

void Recorder::open() {
  if (state_ != State::kWaiting) return;
  const NoCancellation no_cancellation;
  const std::lock_guard lock(mutex_);
  if (state_ != State::kWaiting) return;
  if (!read_options().problem.empty()) return stop(read_options().problem);
  try {
    const fs::path& folder = options().output;
    // Reading it refuses a capture of another format version.
    if (!format::create_capture(folder, options().manifest(job_place().job, {}))) {
      format::read_manifest(folder);
    }
    writer_ = std::make_unique<format::ProcessWriter>(folder, describe_process(), options().max_size);
  } catch (const std::exception& error) {
    return stop(error.what());
  }
  writer_of_this_process = writer_.get();
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, leave_parents_files);
  state_ = State::kRecording;
  for (const auto& append : std::exchange(held_back_, {})) append();
}

bool Recorder::hold_back(std::function<void()> append) {
  const std::lock_guard lock(mutex_);
  if (state_ != State::kWaiting) return false;
  // Losing some would leave tasks unbalanced, so a process with this much to say joins the capture.
  if (held_back_.size() == kMostHeldBack) open();
  if (state_ != State::kWaiting) return false;
  held_back_.push_back(std::move(append));
  return true;
}

void Recorder::stop(std::string_view reason) {
  const State before = state_.exchange(State::kStopped);
  if (before == State::kStopped) return;
  try {
    say(fmt::format("{}: {}; the application runs on",
                    before == State::kWaiting ? "not capturing" : "capture stopped", reason));
    const std::lock_guard lock(journal_mutex_);
    if (before == State::kRecording)
      writer_->journal().append_last(fmt::format("capture stopped early: {}", reason));
  } catch (const std::exception&) {
    // With no last record, readers take the capture as cut short, which it is.
  }
}

void Recorder::close() {
  append(format::Exit{{}, now()});
  with_journal([this](format::JournalWriter& journal) {
    lanes_.close_for_good(journal);
    journal.append_index();
    journal.trim();
  });
}

Id Recorder::name_id(const std::string& text) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = names_.try_emplace(text);
  if (is_new) append_when_open(format::Name{{}, entry->second = new_id(), text});
  return entry->second;
}

template <typename InLane, typename InJournal>
void Recorder::with_lane_or_journal(InLane in_lane, InJournal in_journal) {
  for (bool is_written = false; !is_written && is_recording();) {
    const Lanes::Outcome outcome = lanes_.are_open() ? lanes_.try_writing(in_lane) : Lanes::Outcome::kClosed;
    if (outcome == Lanes::Outcome::kWritten) return;
    holding_journal([&](format::JournalWriter& journal) {
      is_written = !lanes_.are_open();
      is_written ? in_journal(journal) : lanes_.make_room(journal);
    });
  }
}

void Recorder::append(const format::TimingBatch& timings) {
  static_assert(sizeof timings <= format::LaneBlock::kLargestPayload);
  with_lane_or_journal(
      [&](format::LaneBlock& block) {
        const format::Payload payload(timings);
        block.append(payload.head(), payload.tail());
      },
      [&](format::JournalWriter& journal) { journal.append(timings); });
}

void Recorder::append(const format::WaitRecord& wait) {
  const format::Payload payload(wait);
  with_lane_or_journal([&](format::LaneBlock& block) { block.append(payload.head(), payload.tail()); },
                       [&](format::JournalWriter& journal) { journal.append(payload); });
}

std::optional<uint64_t> Recorder::append_launch(format::LaunchRecord record, std::string_view arguments) {
  const uint64_t hash =
      arguments.size() > kShortArguments ? hash64(bytes_of(arguments), process_generation) : 0;
  const auto take_serial = [&](uint64_t serial) {
    record.serial = serial;
    if (hash == 0) return;
    WrittenArguments& written = written_arguments[hash % written_arguments.size()];
    if (hash == written.hash && serial - written.serial <= kFurthestArguments) {
      record.arguments_back = serial - written.serial;
      arguments = {};
    } else {
      written = {hash, serial};
    }
  };
  const auto in_journal = [&](format::JournalWriter& journal) {
    take_serial(launches_.load(std::memory_order_relaxed));
    journal.append(record, arguments);
    launches_.store(record.serial + 1, std::memory_order_relaxed);
  };

  const bool is_left_out = record.choice == format::Choice::kLaunches;
  if (is_left_out || format::may_have_snapshot(record.choice) || arguments.size() > kLongestArgumentsInLane) {
    bool is_declined = false;
    with_journal([&](format::JournalWriter& journal) {
      is_declined = is_left_out && options().launches.contains(next_launch_number());
      if (!is_declined) in_journal(journal);
    });
    return is_declined ? std::nullopt : std::optional(record.serial);
  }
  with_lane_or_journal(
      [&](format::LaneBlock& block) {
        block.announce_launch();
        take_serial(launches_++);
        const format::Payload payload(record, arguments);
        block.append(payload.head(), payload.tail());
      },
      [&](format::JournalWriter& journal) {
        in_journal(journal);
        lanes_.note_launch(this_thread_id(), writer_->folder());
      });
  return record.serial;
}

uint64_t Recorder::append_transfer(format::TransferRecord record) {
  with_journal([&](format::JournalWriter& journal) {
    record.serial = transfers_++;
    journal.append(record);
  });
  return record.serial;
}

void Recorder::append_refusal(uint64_t serial, int status) {
  append(format::RefusalRecord{serial, status});
  ++refusals_;
}

uint64_t Recorder::next_launch_number() const { return launches_ - refusals_; }

void Recorder::notice(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (state_ == State::kStopped || !notices_.insert(text).second) return;
  say(text);
  append_when_open(format::Notice{{}, text});
}

void Recorder::count_unrecorded(const std::string& cause, uint64_t launches) {
  open();
  append(format::Unrecorded{{}, cause, launches});
  const std::lock_guard lock(mutex_);
  if (is_recording() && notices_.insert(cause).second)
    say(fmt::format("launches {}: {}", launches == 0 ? "may be missing" : "are not recorded", cause));
}

std::string Recorder::store_program_file(std::string_view content, std::string_view extension) {
  return writer_->store_program_file(content, extension);
}

bool Recorder::has_program_file(std::string_view content, std::string_view extension) const {
  return writer_->has_program_file(content, extension);
}

}  // namespace clc::layer

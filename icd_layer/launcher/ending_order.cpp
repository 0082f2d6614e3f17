#include "icd_layer/launcher/ending_order.hpp"

#include <sys/inotify.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>

#include "format/read/capture.hpp"
#include "format/read/journal_scanner.hpp"
#include "format/read/stored_files.hpp"

namespace clc::launcher {

EndingOrder::EndingOrder(fs::path capture) : capture_(std::move(capture)) {
  // Signals are for the thread that passes them on.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  thread_ = std::thread([this, stopped = stopping_.get_future()] {
    constexpr std::chrono::milliseconds kPause(20);
    while (stopped.wait_for(kPause * (1 + watches_.size() / 64)) == std::future_status::timeout) look();
    look();
  });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

EndingOrder::~EndingOrder() {
  stop();
  if (inotify_ >= 0) close(inotify_);
}

void EndingOrder::stop() {
  if (!thread_.joinable()) return;
  stopping_.set_value();
  thread_.join();
}

void EndingOrder::read_events() {
  // One about a file has no name behind it.
  for (inotify_event event{}; read(inotify_, &event, sizeof event) > 0;) {
    if ((event.mask & IN_CLOSE_WRITE) != 0) ended_.push_back(event.wd);
  }
}

void EndingOrder::look() try {
  const std::vector<fs::path> folders = format::list_processes(capture_);
  // Closing an inotify instance takes milliseconds, which a single process need not pay.
  if (folders.size() < 2) return;
  if (inotify_ < 0) inotify_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  read_events();
  for (const fs::path& folder : folders) {
    if (watches_.contains(folder)) continue;
    const fs::path journal = folder / format::kJournalFile;
    const int watch = watches_[folder] = inotify_add_watch(inotify_, journal.c_str(), IN_CLOSE_WRITE);
    if (format::is_locked_by_writer(format::open_stored(journal))) continue;
    ended_.push_back(watch);
    unwatched_.insert(watch);
  }
  read_events();
} catch (const std::exception&) {
  return;  // a process that is not seen leaves the order unknown
}

int EndingOrder::first_failed_rank(int status) try {
  stop();
  if (watches_.empty()) return -1;
  const format::Capture capture(capture_, format::Capture::Extent::kOutline);
  utsname machine{};
  uname(&machine);
  std::map<int, const format::Process*> ranks;  // by watch
  for (const auto& process : capture.processes()) {
    if (process->info.rank < 0) continue;
    const int watch = watches_.at(process->folder);
    if (watch < 0 || process->info.host != machine.nodename) return -1;
    ranks[watch] = process.get();
  }
  // A signal leaves its rank dead. One that exits with an error ends ahead of those that are then killed.
  const bool was_signal = status > 128;
  std::vector<int> order;
  for (const int watch : ended_) {
    const auto rank = ranks.find(watch);
    if (rank == ranks.end()) continue;
    const bool has_died = rank->second->ending == format::Ending::kDied;
    if (!was_signal && !has_died && !order.empty() && watch != order.front()) return -1;
    if ((has_died || !was_signal) && std::ranges::count(order, watch) == 0) order.push_back(watch);
  }
  if (order.empty() || (order.size() > 1 && unwatched_.contains(order[0]) && unwatched_.contains(order[1])))
    return -1;
  return ranks.at(order.front())->info.rank;
} catch (const std::exception&) {
  return -1;
}

}  // namespace clc::launcher

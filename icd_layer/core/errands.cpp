#include "icd_layer/core/errands.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>

#include "icd_layer/core/callbacks.hpp"
#include "icd_layer/core/recorder.hpp"

namespace clc::layer {
namespace {

class Errands {
 public:
  void add(std::function<void()> errand) {
    std::unique_lock lock(mutex_);
    waiting_.push_back(std::move(errand));
    const bool has_thread = std::exchange(has_thread_, true);
    lock.unlock();
    if (has_thread) return arrived_.notify_one();
    try {
      start_own_thread([this] { run_all(kLinger); });
    } catch (const std::system_error&) {
      run_all({});
    }
  }

 private:
  static constexpr std::chrono::milliseconds kLinger{20};

  void run_all(std::chrono::milliseconds linger) {
    const NoCancellation no_cancellation;
    std::unique_lock lock(mutex_);
    while (arrived_.wait_for(lock, linger, [&] { return !waiting_.empty(); })) {
      std::function<void()> next = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      contain_failure([&] { std::exchange(next, nullptr)(); });
      lock.lock();
    }
    has_thread_ = false;
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> waiting_;
  bool has_thread_ = false;
};

}  // namespace

void run_errand(std::function<void()> errand) { per_process<Errands>().add(std::move(errand)); }

}  // namespace clc::layer

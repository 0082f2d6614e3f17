#include "icd_layer/core/callbacks.hpp"

#include <csignal>
#include <deque>

#include "icd_layer/core/gate.hpp"

namespace clc::layer {
namespace {

// Its thread lives only while there are any.
class HandedOn {
 public:
  void add(std::function<void()> callback, const void* event) {
    std::unique_lock lock(mutex_);
    waiting_.emplace_back(std::move(callback), event);
    if (is_running_.exchange(true)) return;
    lock.unlock();
    try {
      start_own_thread([this] { run_all(); });
    } catch (const std::system_error&) {
      run_all();  // a risk of deadlock is better than a callback that never comes
    }
    // Unless it needs something of this thread's, it then keeps its place among the driver's other callbacks.
    wait_briefly_until([&] { return !is_running_; });
  }

 private:
  void run_all() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      auto next = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      const InCallback in_callback(next.second);
      std::exchange(next.first, nullptr)();
      lock.lock();
    }
    is_running_ = false;
  }

  std::mutex mutex_;
  std::deque<std::pair<std::function<void()>, const void*>> waiting_;
  std::atomic<bool> is_running_ = false;
};

}  // namespace

void call_application(std::function<void()> callback, const void* event) {
  if (must_hand_callback_on()) return per_process<HandedOn>().add(std::move(callback), event);
  const InCallback in_callback(event);
  callback();
}

void hand_on(std::function<void()> work) { per_process<HandedOn>().add(std::move(work), nullptr); }

void start_own_thread(std::function<void()> work) {
  sigset_t every;
  sigset_t before;
  sigfillset(&every);
  // A fault in the application's callback must still reach its handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&every, fault);
  pthread_sigmask(SIG_SETMASK, &every, &before);
  const auto restore = [](const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restored(&before);
  std::thread(std::move(work)).detach();
}

}  // namespace clc::layer

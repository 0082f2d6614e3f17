#include "common/base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>
#include <vector>

namespace clc {
namespace {

size_t threads_worth_starting(size_t count) {
  constexpr size_t kPiecesEach = 4;
  constexpr size_t kEnoughToFillMemoryBandwidth = 16;
  cpu_set_t cores;
  if (count < 2 * kPiecesEach || sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min(
      {count / kPiecesEach, static_cast<size_t>(CPU_COUNT(&cores)), kEnoughToFillMemoryBandwidth});
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto take_pieces = [&] {
    try {
      for (size_t piece = next++; piece < count; piece = next++) work(piece);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };

  std::vector<std::jthread> helpers;
  if (const size_t threads = threads_worth_starting(count); threads > 1) {
    sigset_t every;
    sigset_t before;
    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &before);
    try {
      while (helpers.size() + 1 < threads) helpers.emplace_back(take_pieces);
    } catch (const std::exception&) {
      // The threads that did start do all the work.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  take_pieces();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace clc

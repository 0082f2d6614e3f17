#include "icd_layer/snapshot/leftovers.hpp"

#include <cstring>

#include "icd_layer/snapshot/poison.hpp"
#include "icd_layer/snapshot/read_back.hpp"

namespace clc::layer {
namespace {

// An application that allocates in a loop soon gets back only what its own kernels had.
constexpr int64_t kMostBytesReadLater = 512 << 20;
// A read costs as much as copying so many bytes more.
constexpr int64_t kBytesForEachRead = 16 << 10;

struct LaterReads {
  std::atomic<int64_t> bytes_left = kMostBytesReadLater;
  std::atomic<uint64_t> era = 1;  // a call that may use any memory begins the next
};

bool is_first_use(Memory& allocation) {
  return allocation.unread_in_era.load(std::memory_order_relaxed) != 0 &&
         allocation.unread_in_era.exchange(0) == per_process<LaterReads>().era;
}

}  // namespace

void keep_leftovers(Memory& memory, std::vector<std::byte> held) {
  if (held.at(0) == std::byte{0} && std::memcmp(held.data(), held.data() + 1, held.size() - 1) == 0)
    return recorder().append(format::Leftovers{.memory = memory.id});
  const std::lock_guard lock(memory.history_mutex);
  memory.leftovers = std::move(held);
}

void read_leftovers_later(Memory& memory) {
  memory.unread_in_era = per_process<LaterReads>().era.load();
  are_leftovers_unread = true;
}

[[gnu::noinline]] void read_leftovers_before(Command& command, const Queue& queue,
                                             const std::shared_ptr<Memory>& view) try {
  if (!view || !is_first_use(view->allocation())) return;
  const std::shared_ptr<Memory> whole = view->allocation().shared_from_this();
  const auto cost = static_cast<int64_t>(whole->record.size) + kBytesForEachRead;
  std::atomic<int64_t>& bytes_left = per_process<LaterReads>().bytes_left;
  if (!queue.is_in_order() || whole->is_released || whole->context != queue.context || bytes_left < cost)
    return;
  bytes_left -= cost;
  const OnSide side(Side::kLayer);
  const auto held = std::make_shared<std::vector<std::byte>>(whole->record.size);
  command.watch_read(enqueue_read_back(queue, queue.handle, *whole, 0, *held, {}),
                     [whole, held](const Event&, cl_int outcome) {
                       if (outcome == CL_COMPLETE) keep_leftovers(*whole, std::move(*held));
                     });
} catch (const std::exception&) {
  return;  // the tools say what they cannot tell
}

void forget_leftovers(const std::shared_ptr<Memory>& view) {
  if (view) is_first_use(view->allocation());
}

void before_unseen_use() {
  if (are_leftovers_unread) ++per_process<LaterReads>().era;
  poison_before_unseen_use();
}

}  // namespace clc::layer

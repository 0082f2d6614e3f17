#include "host/model/order.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "host/faults/access_history.hpp"

namespace clc::host {
namespace {

using format::HostCallKind;
using format::HostCallRecord;

constexpr size_t kCalls = 600;
using Calls = std::bitset<kCalls + 1>;

// Random calls, and for each, all that it follows.
class RandomCalls {
 public:
  explicit RandomCalls(unsigned seed) : random_(seed) {
    const size_t queues = 1 + below(below(2) == 0 ? 4 : 200);
    for (format::Id id = 1; id <= queues; ++id) process.queues[id].properties = below(2);
    const size_t wait_one_in = below(2) == 0 ? 10 : 300;
    while (process.host_calls.size() < kCalls - 1) {
      if (below(40) == 0 || (gate_ != 0 && below(10) == 0)) {
        toggle_gate();
      } else if (gate_ == 0 && !commands.empty() && below(wait_one_in) == 0) {
        add_wait();
      } else {
        add_command(1 + below(queues));
      }
    }
    if (gate_ != 0) toggle_gate();
    for (size_t middle = 1; middle <= kCalls; ++middle) {
      for (Calls& each : follows) {
        if (each[middle]) each |= follows[middle];
      }
    }
  }

  size_t below(size_t limit) { return random_() % limit; }

  format::Process process;
  std::vector<CallNumber> commands;
  std::vector<Calls> follows = std::vector<Calls>(kCalls + 1);

 private:
  CallNumber add(HostCallRecord record, const std::vector<CallNumber>& waits) {
    record.number = process.host_calls.size() + 1;
    std::string packed;
    pack_host_call(record, {waits}, packed);
    format::Decoder decoder(packed);
    process.host_calls.add(process, decoder);
    return record.number;
  }

  void add_command(format::Id queue) {
    std::vector<CallNumber> waits;
    while (!commands.empty() && below(2) == 0)
      waits.push_back(commands[commands.size() - 1 - below(1 + below(commands.size()))]);
    if (gate_ != 0 && below(4) == 0) waits.push_back(gate_);
    const bool is_after_queue = process.queues[queue].properties == 0 || below(20) == 0;
    const CallNumber own = add({.flags = is_after_queue, .queue = queue}, waits);
    follows[own] = host_ | (is_after_queue ? by_queue_[queue] : Calls());
    for (const CallNumber waited : waits) follows[own].set(waited);
    by_queue_[queue].set(own);
    commands.push_back(own);
  }

  void add_wait() {
    const bool is_finish = below(2) == 0;
    const CallNumber waited = is_finish ? commands.back() : commands[below(commands.size())];
    const format::Id queue = is_finish ? process.host_calls[waited].queue : 0;
    add({.kind = HostCallKind::kWait, .queue = queue}, {waited});
    host_.set(waited) |= by_queue_[queue];
  }

  void toggle_gate() {
    if (gate_ == 0) return void(gate_ = add({.kind = HostCallKind::kUserEvent}, {}));
    add({.kind = HostCallKind::kSignal}, {gate_});
    follows[std::exchange(gate_, 0)] = host_;
  }

  std::mt19937 random_;
  Calls host_;
  std::map<format::Id, Calls> by_queue_;
  CallNumber gate_ = 0;
};

TEST(Order, ClocksAgreeWithTheTransitiveClosure) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const RandomCalls calls(seed);
    std::map<CallNumber, Stamp> stamps;
    size_t wrong = 0;
    walk_in_order(calls.process.host_calls, [&](const Moment& now) {
      for (const auto& [earlier, stamp] : stamps)
        wrong +=
            now.before.covers(stamp) != calls.follows[now.call][earlier] || calls.follows[earlier][now.call]
                ? 1
                : 0;
      stamps[now.call] = now.stamp;
    });
    EXPECT_EQ(stamps.size(), calls.commands.size()) << seed;
    EXPECT_EQ(wrong, 0) << seed;
  }
}

TEST(Order, AReadHasARivalExactlyIfSomeWriteIsUnordered) {
  size_t with_rival = 0;
  size_t without = 0;
  for (unsigned seed = 100; seed < 112; ++seed) {
    RandomCalls calls(seed);
    AccessHistory history;
    std::map<CallNumber, Stretch> writes;
    uint64_t work = 0;
    walk_in_order(calls.process.host_calls, [&](const Moment& now) {
      const uint64_t begin = 8 * calls.below(64);
      const Use use{.bytes = {1, begin, begin + (1U << calls.below(9))},
                    .writes = calls.below(4) == 0,
                    .is_certain = true};
      std::vector<AccessHistory::Rival> rivals;
      history.find_rivals(use, now, rivals, work);
      const bool is_expected = std::ranges::any_of(writes, [&](const auto& each) {
        return each.second.begin < use.bytes.end && begin < each.second.end &&
               !calls.follows[now.call][each.first];
      });
      EXPECT_EQ(!rivals.empty(), is_expected) << seed << ", call " << now.call;
      ++(is_expected ? with_rival : without);
      if (!use.writes) return;
      history.add(use, {now.stamp, now.call});
      writes[now.call] = use.bytes;
    });
  }
  EXPECT_GT(std::min(with_rival, without), 500);
}

}  // namespace
}  // namespace clc::host

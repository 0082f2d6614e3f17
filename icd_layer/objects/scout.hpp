#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "icd_layer/objects/device.hpp"

namespace clc::layer {

// Some command has failed, or may have. Such a one need never get its times, or may have them all the same.
inline std::atomic<bool> has_seen_failure = false;

// Finds out which of a queue's commands have ended, as an errand. On Intel's GPUs, the first query about such
// a command can wait for all that was submitted. Later ones do not, nor those about the commands ahead of it.
class Scout {
 public:
  struct Terms {
    bool is_in_order = false;
    // Also of a command that has no times yet. On AMD's GPUs, that enqueues a marker.
    bool asks_every_status = false;
  };

  // `events` are in the order of their commands.
  static std::shared_ptr<Scout> send(const Device& device, std::vector<Event> events, Terms terms);
  Scout(const Device& device, std::vector<Event> events, Terms terms)
      : device_(device), events_(std::move(events)), terms_(terms) {}

  bool is_back() const { return stage_ == Stage::kBack; }
  // Until a short time after it was sent, at most. Returns whether it is back.
  bool await();
  // Likewise, but one that has not set out never will.
  bool recall();

  // Once it is back. In an in-order queue, those that have ended are the first.
  std::span<const cl_event> ended() const { return ended_; }
  void release_events() { events_.clear(); }

  cl_uint references_to(cl_event event) const;

 private:
  enum class Stage : uint8_t { kSent, kOut, kBack };

  void go();

  const Device& device_;
  std::vector<Event> events_;
  const Terms terms_;
  const std::chrono::steady_clock::time_point sent_ = std::chrono::steady_clock::now();
  std::vector<cl_event> ended_;
  std::atomic<Stage> stage_ = Stage::kSent;
  std::mutex mutex_;
  std::condition_variable came_back_;
};

}  // namespace clc::layer

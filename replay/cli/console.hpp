#pragma once

#include <set>

#include "replay/plan/listener.hpp"

namespace clc::replay {

// clreplay's standard error.
class Console : public Listener {
 public:
  // One line, shown once however often it is given.
  void note(const std::string& text) override;
  void output(std::string_view text) override;
  // On a terminal, a line that the next one replaces.
  void progress(size_t done, size_t total, std::string_view what) override;
  const std::atomic<bool>& defer_interrupts() override;
  static void clear_progress();

 private:
  std::set<std::string> shown_;
};

}  // namespace clc::replay

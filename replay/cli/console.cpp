#include "replay/cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc::replay {

void Console::note(const std::string& text) {
  if (!shown_.insert(text).second) return;
  clear_progress();
  fmt::print(stderr, "clreplay: {}\n", printable(text));
}

void Console::output(std::string_view text) {
  if (text.empty()) return;
  clear_progress();
  fmt::print(stderr, "{}{}", printable_lines(text), text.ends_with('\n') ? "" : "\n");
}

void Console::progress(size_t done, size_t total, std::string_view what) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return;
  constexpr size_t kBar = 20;
  const std::string line = fmt::format("[{:{}}] {}/{} {}", std::string(kBar * done / total, '#'), kBar,
                                       done + 1, total, printable(what));
  fmt::print(stderr, "\r\x1b[K{}", line.substr(0, (window.ws_col > 0 ? window.ws_col : 80) - 1));
}

const std::atomic<bool>& Console::defer_interrupts() {
  static std::atomic<bool> is_interrupted = false;
  struct sigaction stop {};
  stop.sa_handler = [](int) { is_interrupted = true; };
  stop.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &stop, nullptr);
  return is_interrupted;
}

void Console::clear_progress() {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace clc::replay

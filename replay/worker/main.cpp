#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>

#include "common/base/sweeper.hpp"
#include "replay/engine/protocol.hpp"
#include "replay/worker/server.hpp"

namespace clc::replay {
namespace {

// A kernel may run for ever, so the engine's end is watched for apart. PR_SET_PDEATHSIG would not do: it
// follows the thread that started us, and not its process.
void exit_with_engine() {
  pollfd engine{kSocketDescriptor, POLLRDHUP};
  TEMP_FAILURE_RETRY(poll(&engine, 1, -1));
  _exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace clc::replay

int main() {  // NOLINT(bugprone-exception-escape): the engine reports the abort
  using namespace clc::replay;
  // A driver's own children must not hold the socket open.
  if (fcntl(kSocketDescriptor, F_SETFD, FD_CLOEXEC) != 0 ||
      fcntl(kActivityDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    fmt::print(stderr, "this is a part of clreplay, not a command to run\n");
    return EXIT_FAILURE;
  }
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  clc::sweep_before_dying();
  std::thread(exit_with_engine).detach();
  try {
    serve_requests(kSocketDescriptor, *map_activity(kActivityDescriptor));
  } catch (const clc::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);  // a driver's exit handlers may crash or hang
}

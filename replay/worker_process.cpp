#include "replay/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"

namespace clc::replay {
namespace {

// For all that is not a running kernel. Large programs take minutes to build.
constexpr double kDriverPatience = 900;
constexpr size_t kOutputLimit = 1 << 20;

Activity* map_shared_activity() {
  void* memory = mmap(nullptr, sizeof(Activity), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_errno("cannot start a worker");
  return new (memory) Activity;
}

}  // namespace

WorkerProcess::WorkerProcess(std::string driver, const WorkerSettings& settings)
    : driver_(std::move(driver)), settings_(settings), activity_(map_shared_activity()) {}

WorkerProcess::~WorkerProcess() {
  stop();
  munmap(activity_, sizeof(Activity));
}

void WorkerProcess::start() {
  std::array<int, 2> sockets{};
  std::array<int, 2> pipe{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0 ||
      pipe2(pipe.data(), O_CLOEXEC) != 0) {
    fail_errno("cannot start a worker");
  }
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a worker");
  if (child == 0) run_child(parent, sockets[1], pipe[1]);
  close(sockets[1]);
  close(pipe[1]);
  pid_ = child;
  socket_ = sockets[0];
  output_ = pipe[0];
  fcntl(output_, F_SETFL, O_NONBLOCK);
}

void WorkerProcess::run_child(pid_t parent, int socket, int output) const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // After `clcapture env`, the replay would otherwise be recorded into the user's capture.
  setenv("OPENCL_LAYERS", join(entries_but_our_layer("OPENCL_LAYERS"), ":").c_str(), 1);
  setenv("OCL_ICD_FILENAMES", join(entries_but_our_layer("OCL_ICD_FILENAMES"), ":").c_str(), 1);
  if (!driver_.empty()) {
    // ocl-icd takes a library in the first. Other loaders find no folder there, and read the second.
    setenv("OCL_ICD_VENDORS", driver_.c_str(), 1);
    setenv("OCL_ICD_FILENAMES", driver_.c_str(), 1);
  }
  [&]() noexcept { serve_requests(socket, settings_, *activity_); }();
  _exit(EXIT_SUCCESS);
}

void WorkerProcess::send(const Request& request) {
  if (pid_ == 0) start();
  fresh_ &= request.kind == Request::Kind::kListDevices;
  activity_->enter(Stage::kPreparing);
  send_message(socket_, request);  // if the worker is dead, await() finds that out
}

void WorkerProcess::collect_output(std::string& into) const {
  // One read empties the pipe, and a kernel that prints without end cannot hold the caller here.
  std::array<char, 1 << 16> block;
  const ssize_t count = read(output_, block.data(), block.size());
  if (count <= 0 || into.size() > kOutputLimit) return;
  into.append(block.data(), count);
  if (into.size() > kOutputLimit) into += "\n(the rest of this launch's output is left out)\n";
}

Answer WorkerProcess::await(double timeout) {
  Answer answer;
  std::array<pollfd, 2> watched{{{socket_, POLLIN}, {output_, POLLIN}}};
  while (watched[0].revents == 0 && !answer.timed_out) {
    poll(watched.data(), watched.size(), 50);
    collect_output(answer.output);
    answer.stage = activity_->stage;
    const double limit = answer.stage == Stage::kRunning ? timeout : std::max(timeout, kDriverPatience);
    answer.timed_out = watched[0].revents == 0 && seconds_now() - activity_->since > limit;
  }
  answer.variant = activity_->variant;
  if (Reply reply; !answer.timed_out && receive_message(socket_, reply)) {
    answer.reply = std::move(reply);
  } else {
    answer.death = stop();
  }
  return answer;
}

std::string WorkerProcess::stop() {
  if (pid_ == 0) return "";
  // A process that is already dying keeps its own status.
  kill(pid_, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
  close(socket_);
  close(output_);
  fresh_ = true;
  if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  const char* name = sigabbrev_np(WTERMSIG(status));
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", WTERMSIG(status));
}

}  // namespace clc::replay

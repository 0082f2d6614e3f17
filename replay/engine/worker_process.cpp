#include "replay/engine/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/signal_name.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"

namespace clc::replay {
namespace {

// For all that is not a running kernel. Large programs take minutes to build.
constexpr double kDriverPatience = 900;

std::vector<std::string> worker_environment(const std::string& driver,
                                            std::map<std::string, std::string> changed) {
  // After `clcapture env`, the replay would otherwise be recorded into the user's capture.
  for (const char* list : {kLayerVariables[0], kLayerVariables[1], "OCL_ICD_FILENAMES", "LD_PRELOAD"})
    changed[list] = join(entries_but_our_layer(list), ":");
  // ocl-icd takes a library in the first. Other loaders find no folder there, and read the second.
  if (!driver.empty()) changed["OCL_ICD_VENDORS"] = changed["OCL_ICD_FILENAMES"] = driver;
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changed.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changed) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

// `descriptors` are ours, each with the number that it has in the worker.
pid_t spawn_worker(std::vector<std::string> variables, bool hears_interrupts,
                   std::initializer_list<std::pair<int, int>> descriptors) {
  std::string program = installation_root() / "libexec/clcapture/clreplay-worker";
  const std::array<char*, 2> arguments{program.data(), nullptr};
  std::vector<char*> entries(variables.size() + 1);
  std::ranges::transform(variables, entries.begin(), [](std::string& entry) { return entry.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : descriptors) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, hears_interrupts ? 0 : POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, &attributes, arguments.data(), entries.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot start {}: {}", program, std::generic_category().message(error));
  return child;
}

// A killed process stays for as long as a GPU's kernel driver holds it, which may be for ever.
bool reap_soon(pid_t process, int& status) {
  constexpr double kSecondsToDie = 1.5;
  for (const double start = seconds_now(); seconds_now() - start < kSecondsToDie; usleep(500)) {
    if (waitpid(process, &status, WNOHANG) != 0) return true;
  }
  return false;
}

}  // namespace

Descriptor::Descriptor(int opened) {
  if (opened >= 0) number_ = fcntl(opened, F_DUPFD_CLOEXEC, kActivityDescriptor + 1);
  if (opened >= 0) close(opened);
  if (number_ < 0) fail_errno("cannot start a worker");
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

WorkerProcess::WorkerProcess(std::string driver, WhileWaiting while_waiting)
    : driver_(std::move(driver)),
      while_waiting_(std::move(while_waiting)),
      activity_file_(memfd_create("activity", MFD_CLOEXEC)) {
  if (ftruncate(activity_file_.get(), sizeof(Activity)) != 0) fail_errno("cannot start a worker");
  activity_ = new (map_activity(activity_file_.get())) Activity;
}

WorkerProcess::~WorkerProcess() {
  stop();
  munmap(activity_, sizeof(Activity));
}

void WorkerProcess::start() {
  // A call that fails leaves these as they are.
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_ = Descriptor(ends[0]);
  const Descriptor their_socket(ends[1]);
  ends = {-1, -1};
  std::ignore = pipe2(ends.data(), O_CLOEXEC);
  output_ = Descriptor(ends[0]);
  const Descriptor their_output(ends[1]);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  // A caller that can end it by itself may outlive a Ctrl-C, and must not take that for a crash.
  pid_ = spawn_worker(worker_environment(driver_, variables_), !while_waiting_,
                      {{their_output.get(), STDOUT_FILENO},
                       {their_output.get(), STDERR_FILENO},
                       {their_socket.get(), kSocketDescriptor},
                       {activity_file_.get(), kActivityDescriptor}});
}

bool WorkerProcess::is_fresh() {
  if (pollfd idle{socket_.get(), POLLIN}; pid_ != 0 && poll(&idle, 1, 0) > 0) stop();
  return capture_ == 0;
}

void WorkerProcess::send(Order order, const format::Capture* capture) {
  if (pid_ == 0) start();
  if (capture != nullptr && order.workload &&
      (std::exchange(capture_, capture->identity()) != capture->identity() ||
       order.workload->is_chain > has_whole_capture_)) {
    has_whole_capture_ = order.workload->is_chain;
    order.workload->capture = excerpt_of(*capture, has_whole_capture_);
  }
  activity_->allowance = 0;
  activity_->limit = 0;
  activity_->launch = UINT64_MAX;
  activity_->enter(Stage::kPreparing);
  activity_->variant = 0;
  activity_->is_perturbed = false;
  send_message(socket_.get(), order);  // if the worker is dead, await() finds that out
}

void WorkerProcess::collect_output(std::string& into) const {
  // One read empties the pipe, and a kernel that prints without end cannot hold the caller here.
  std::array<char, 1 << 16> block;
  const ssize_t count = read(output_.get(), block.data(), block.size());
  if (count <= 0 || into.size() > kOutputLimit) return;
  into.append(block.data(), count);
  if (into.size() > kOutputLimit) into += "\n(the rest of this launch's output is left out)\n";
}

Answer WorkerProcess::await(double timeout, const Receiver& receive) try {
  Answer answer;
  std::array<pollfd, 2> watched{{{socket_.get(), POLLIN}, {output_.get(), POLLIN}}};
  while (!answer.reply && answer.death.empty()) {
    poll(watched.data(), watched.size(), 50);
    if (while_waiting_) while_waiting_();
    collect_output(answer.output);
    answer.stage = activity_->stage;
    const double own_limit = activity_->limit;
    const double limit = answer.stage == Stage::kRunning
                             ? (own_limit > 0 ? own_limit : timeout + activity_->allowance)
                             : std::max(timeout, kDriverPatience);
    answer.timed_out = watched[0].revents == 0 && seconds_now() - activity_->since > limit;
    if (watched[0].revents == 0 && !answer.timed_out) continue;
    if (Reply reply; answer.timed_out || !receive_message(socket_.get(), reply)) {
      answer.death = stop();
    } else if (reply.delivery) {
      receive(*reply.delivery);
    } else {
      answer.reply = std::move(reply);
    }
  }
  answer.variant = activity_->variant;
  answer.launch = activity_->launch;
  answer.was_perturbed = activity_->is_perturbed;
  return answer;
} catch (...) {
  stop();
  throw;
}

std::string WorkerProcess::stop() {
  if (pid_ == 0) return "";
  // A process that is already dying keeps its own status.
  kill(pid_, SIGKILL);
  std::erase_if(unreaped_, [](pid_t each) { return waitpid(each, nullptr, WNOHANG) != 0; });
  int status = SIGKILL;
  if (!reap_soon(pid_, status)) unreaped_.push_back(abandoned_ = pid_);
  pid_ = 0;
  socket_ = {};
  output_ = {};
  capture_ = 0;
  if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return signal_name(WTERMSIG(status));
}

}  // namespace clc::replay

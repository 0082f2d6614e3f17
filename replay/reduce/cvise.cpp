#include "replay/reduce/cvise.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>
#include <mutex>

#include "common/base/json.hpp"
#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"

namespace clc::replay {
namespace {

constexpr const char* kCandidateFile = "kernel.cl";

// It names its folder on one pipe, and gets its exit status on another.
constexpr const char* kTestScript = R"(#!/bin/sh
mkfifo answer && exec 3<>answer && pwd >"$CLREPLAY_REQUESTS" && read -r status <&3 && exit "$status"
exit 1
)";

// A test costs a few builds, so these are the passes that take away most for each. None renames, since
// arguments go by their names.
constexpr const char* kReducingPasses =
    "lines:0 lines:1 lines:2 lines:10 balanced:curly-only clex:define ternary:b ternary:c clang:simplify-if "
    "clang:callexpr-to-value clang:simple-inliner clang:replace-simple-typedef clang:remove-unused-field "
    "clang:param-to-local clang:copy-propagation clangbinarysearch:remove-unused-var "
    "clangbinarysearch:remove-unused-function balanced:parens-to-zero clex:rm-toks-4 clex:rm-toks-2 "
    "clex:rm-toks-3";

Json passes_in(std::string_view names) {
  Json passes = Json::array();
  for (const std::string& name : split(names, ' ')) {
    const std::vector<std::string> parts = split(name, ':');
    passes.push_back({{"pass", parts[0]}});
    if (parts.size() > 1) passes.back()["arg"] = parts[1];
  }
  return passes;
}

Json pass_group(Cvise::Job job) {
  const bool reduces = job == Cvise::Job::kReduce;
  return {{"first", passes_in(reduces ? "" : "indent:regular")},
          {"main", passes_in(reduces ? kReducingPasses : "")},
          {"last", Json::array()}};
}

// With its own children, which a group of its own lets us end. The command may begin with NAME=VALUE.
class ProcessGroup {
 public:
  ProcessGroup(std::vector<std::string> command, const fs::path& folder) {
    // posix_spawn itself can change the folder only from glibc 2.29 on.
    command.insert(command.begin(), {"/usr/bin/env", "-C", fs::absolute(folder)});
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder / "log").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawn(&leader_, words[0], &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail("cannot start {}: {}", command[0], std::generic_category().message(error));
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() {
    kill(-leader_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(leader_, nullptr, 0));
  }

  // None while the leader runs.
  std::optional<int> status() const {
    siginfo_t ending{};
    waitid(P_PID, leader_, &ending, WEXITED | WNOHANG | WNOWAIT);
    return ending.si_pid != 0 ? std::optional(ending.si_status) : std::nullopt;
  }

 private:
  pid_t leader_ = 0;
};

class TestRequests {
 public:
  explicit TestRequests(const fs::path& path) {
    if (mkfifo(path.c_str(), 0600) != 0) fail_errno("cannot create {}", path.string());
    pipe_ = File(path, O_RDWR | O_NONBLOCK);
  }

  // Serves the next one, if it comes within moments.
  void serve(const TextTest& test, size_t tester) {
    const fs::path folder = next_folder();
    if (folder.empty()) return;
    File answer;
    std::string text;
    try {
      answer = File(folder / "answer", O_RDWR);
      text = read_file(folder / kCandidateFile);
    } catch (const Error&) {
      return;  // C-Vise has cancelled it, since another went through
    }
    std::ignore = write(answer.descriptor(), test(text, tester) ? "0\n" : "1\n", 2);
  }

 private:
  std::string next_folder() {
    const std::lock_guard lock(mutex_);
    pollfd waiting{pipe_.descriptor(), POLLIN};
    poll(&waiting, 1, 50);
    std::string line;
    // A short write to a pipe is never split.
    for (char letter = 0; read(pipe_.descriptor(), &letter, 1) == 1 && letter != '\n';) line += letter;
    return line;
  }

  File pipe_;
  std::mutex mutex_;
};

}  // namespace

std::string Cvise::run(Job job, const std::string& text, const TextTest& test,
                       const std::function<bool()>& must_stop) const {
  const ScratchFolder scratch;
  const fs::path folder = fs::absolute(scratch.path());
  write_file(folder / kCandidateFile, text);
  write_file(folder / "passes.json", json_text(pass_group(job)));
  write_file(folder / "test.sh", kTestScript);
  fs::permissions(folder / "test.sh", fs::perms::owner_all);
  // C-Vise's parser includes this in OpenCL C.
  fs::create_directory(folder / "clc");
  write_file(folder / "clc/clc.h", "#include <opencl-c.h>\n");
  TestRequests requests(folder / "requests");
  // Python puts a socket in its temporary folder, and a socket's path must be short.
  const File short_way(folder, O_PATH | O_DIRECTORY);

  const ProcessGroup cvise(
      {fmt::format("TMPDIR=/proc/{}/fd/{}", getpid(), short_way.descriptor()),
       "CLREPLAY_REQUESTS=" + (folder / "requests").string(), "CVISE_LIBCLC_INCLUDE_PATH=" + folder.string(),
       "CVISE_TARGET_TRIPLE=spir64", fs::absolute(program), "--n", std::to_string(testers), "--tidy",
       "--shaddap", "--skip-key-off", "--skip-interestingness-test-check", "--pass-group-file", "passes.json",
       "test.sh", kCandidateFile},
      folder);
  std::atomic<bool> has_failed = false;
  std::vector<std::future<void>> threads;
  for (size_t tester = 0; tester < testers; ++tester) {
    // The first is the caller, who may be the only one to hear of an interrupt.
    threads.push_back(std::async(tester == 0 ? std::launch::deferred : std::launch::async, [&, tester] {
      try {
        while (!has_failed && !cvise.status() && !must_stop()) requests.serve(test, tester);
      } catch (...) {
        has_failed = true;
        throw;
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  if (cvise.status().value_or(0) != 0) {
    const std::vector<std::string> log = split(read_file(folder / "log"), '\n');
    fail("C-Vise failed: {}", log.empty() ? "it said nothing" : log.back());
  }
  return read_file(folder / kCandidateFile);
}

}  // namespace clc::replay

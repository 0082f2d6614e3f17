// Small legal OpenCL programs, each doing one thing that is awkward to capture. A case checks its own results
// against the host, and writes what replay must give into expected/ in the working folder.
#include <unistd.h>

#include <cstdio>

#include "tests/apps/fidelity/cases.hpp"

namespace {

constexpr unsigned kDeadlockSeconds = 90;

std::map<std::string, CaseFunction>& all_cases() {
  static std::map<std::string, CaseFunction> cases;
  return cases;
}

}  // namespace

Topic::Topic(const std::string& topic, std::initializer_list<std::pair<const char*, CaseFunction>> cases) {
  for (const auto& [name, function] : cases) all_cases()[topic + "." + name] = function;
}

int main(int argc, char** argv) {
  const std::string word = argc == 2 ? argv[1] : "";
  if (word == "--list") {
    for (const auto& [name, function] : all_cases()) std::puts(name.c_str());
    return 0;
  }
  const auto found = all_cases().find(word);
  if (found == all_cases().end()) {
    std::fputs("usage: fidelity --list | CASE\n", stderr);
    return 2;
  }
  alarm(kDeadlockSeconds);
  setlinebuf(stdout);
  static Session session;
  found->second(session);
}

// Faults and waste in the host's calls:  host_calls faulty|mended CASE...  or  host_calls SHAPE COMMANDS
// QUEUES
//
// A case is given by its name, or by the start of several.
#include <unistd.h>

#include <cstdio>

#include "tests/apps/host_calls/scene.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  require(words.size() >= 2);
  alarm(600);  // ends a deadlock
  Scene cl;
  if (words[0] != "faulty" && words[0] != "mended") {
    run_many(cl, words[0], std::stoul(words[1]), std::stoul(words.at(2)));
    return 0;
  }
  cl.is_faulty = words[0] == "faulty";
  for (const Cases& cases : {order_cases(), memory_cases(), failure_cases(), waste_cases()}) {
    for (const auto& [name, run] : cases) {
      const auto is_meant = [own = std::string(name)](const std::string& word) {
        return own.starts_with(word);
      };
      if (std::none_of(words.begin() + 1, words.end(), is_meant)) continue;
      std::printf("%s\n", name);
      run(cl);
      cl.finish();
    }
  }
}

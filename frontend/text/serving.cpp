#include "frontend/text/serving.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <iterator>

namespace clc::frontend {

int serve_request(const char* purpose, const std::function<Reply(const Request&)>& answer) {
  struct stat input {};
  if (fstat(0, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    std::cerr << purpose << " for clcapture, clreplay and clinspect, which start it\n";
    return 2;
  }
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::ios::sync_with_stdio(false);
  std::FILE* const output = fdopen(0, "w");
  Reply answers;
  try {
    answers = answer(decode_request(std::string(std::istreambuf_iterator<char>(std::cin), {})));
  } catch (const std::exception& error) {
    answers.failure = error.what();
  }
  const std::string reply = encode(std::move(answers));
  const bool sent =
      std::fwrite(reply.data(), 1, reply.size(), output) == reply.size() && std::fflush(output) == 0;
  // Someone is waiting, and LLVM's destructors are slow.
  _exit(sent ? 0 : 1);
}

}  // namespace clc::frontend

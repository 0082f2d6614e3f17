#include "frontend/text/serving.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

namespace clc::frontend {

int serve_message(const char* purpose, const std::function<std::string(const std::string&)>& answer) {
  struct stat input {};
  if (fstat(0, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    std::cerr << purpose << " for clcapture, clreplay and clinspect, which start it\n";
    return 2;
  }
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::ios::sync_with_stdio(false);
  std::FILE* const output = fdopen(0, "w");
  const std::string reply = answer(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  const bool sent =
      std::fwrite(reply.data(), 1, reply.size(), output) == reply.size() && std::fflush(output) == 0;
  // Someone is waiting, and LLVM's destructors are slow.
  _exit(sent ? 0 : 1);
}

int serve_request(const char* purpose, const std::function<Reply(const Request&)>& answer) {
  return serve_message(purpose, [&](const std::string& message) {
    try {
      return encode(answer(decode_request(message)));
    } catch (const std::exception& error) {
      return encode(Reply{.failure = error.what()});
    }
  });
}

}  // namespace clc::frontend

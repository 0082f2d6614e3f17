// Tells the layer a kernel's parameter types, from the capture that it is writing. The request, on descriptor
// 0, is the kernel's id, a space and the process's folder.

#include <sys/stat.h>

#include <cstdio>
#include <iostream>
#include <iterator>

#include "frontend/text/messages.hpp"
#include "launch/capture_types.hpp"

namespace clc {
namespace {

frontend::Reply answer(format::Id kernel, const fs::path& process_folder) try {
  const format::Capture capture(process_folder.parent_path().parent_path());
  frontend::Reply reply;
  for (const auto& process : capture.processes()) {
    if (process->folder.filename() != process_folder.filename()) continue;
    if (const auto signature = CaptureTypes(capture).signature(*process, process->kernels.at(kernel)))
      reply.types.kernels.emplace("", *signature);
  }
  return reply;
} catch (const std::exception& error) {
  return {.failure = error.what()};
}

}  // namespace
}  // namespace clc

int main() {  // NOLINT(bugprone-exception-escape): the layer reports the abort
  struct stat input {};
  if (fstat(0, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    std::cerr << "this is a part of clcapture, not a command to run\n";
    return 2;
  }
  clc::format::Id kernel = 0;
  (std::cin >> kernel).ignore();
  const std::string folder(std::istreambuf_iterator<char>(std::cin), {});
  const std::string reply = clc::frontend::encode(clc::answer(kernel, folder));
  std::FILE* const output = fdopen(0, "w");
  return std::fwrite(reply.data(), 1, reply.size(), output) == reply.size() && std::fflush(output) == 0 ? 0
                                                                                                        : 1;
}

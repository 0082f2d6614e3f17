#include "launch/reproducer/measured_rounding.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/installation.hpp"
#include "common/base/output.hpp"
#include "common/base/packing.hpp"

namespace clc::reproducer {

MeasuredRounding::MeasuredRounding(const AllowanceOrder& order) : is_chain_(order.is_chain) {
  write_output(folder_.path() / kAllowanceOrderFile, packed(order));
  std::string program = installation_root() / "libexec/clcapture/clcapture-allowances";
  std::string folder = folder_.path();
  const std::array<char*, 3> words{program.data(), folder.data(), nullptr};
  if (pid_t child = 0; posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0)
    waitpid(child, nullptr, 0);
  const fs::path answer = folder_.path() / kAllowanceFactsFile;
  if (!fs::exists(answer) || !unpack_message(read_file(answer), facts)) facts = {program + " gave no answer"};
}

std::string MeasuredRounding::table_of(format::Id allocation, uint64_t offset, const MemoryRange& range,
                                       bool is_foreign) const {
  const fs::path file = folder_.path() / allowance_file(allocation, offset, range, is_chain_, is_foreign);
  return facts.obstacle.empty() && fs::exists(file) ? read_file(file) : "";
}

}  // namespace clc::reproducer

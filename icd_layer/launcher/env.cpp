#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "icd_layer/launcher/variables.hpp"

namespace clc::launcher {

int env_command(const Options& options) {
  Variables variables = capture_variables(options, find_loader({}));
  if (const auto caches = hide_binary_caches(options, variables)) caches->keep();
  for (const auto& [name, value] : variables) fmt::print("export {}={}\n", name, shell_quote(value));
  return 0;
}

}  // namespace clc::launcher

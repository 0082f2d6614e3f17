#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "format/schema/layout.hpp"
#include "format/write/capture_folder.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "icd_layer/launcher/piped_sources.hpp"
#include "icd_layer/launcher/variables.hpp"

namespace clc::launcher {

int env_command(const Options& given) {
  if (given.sanitize)
    fail("--sanitize needs clcapture run; after capturing with clcapture env, use clreplay --sanitize");
  const PipedSources piped(given, given.output / format::kProgramsFolder);
  const Options& options = piped.options;
  if (!piped.copies.empty()) format::create_capture(options.output, options.manifest("", {}));
  piped.store();
  Variables variables = capture_variables(options, find_loader({}));
  if (const auto caches = hide_binary_caches(options, variables)) caches->keep();
  for (const auto& [name, value] : variables) fmt::print("export {}={}\n", name, shell_quote(value));
  return 0;
}

}  // namespace clc::launcher

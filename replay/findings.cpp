#include "replay/findings.hpp"

#include "common/base/text.hpp"

namespace clc::replay {

std::string flags_of(const Variant& variant, const Options& options) {
  std::vector<std::string> words;
  if (variant.new_source) words.insert(words.end(), {"--source", options.worker.source.path.string()});
  if (!variant.options.empty()) words.insert(words.end(), {"--options", variant.options});
  if (variant.driver_picks_local || !variant.local.empty()) {
    words.insert(words.end(), {"--local", format_work_size(variant.local)});
  }
  return words.empty() ? "as captured" : shell_command(words);
}

}  // namespace clc::replay

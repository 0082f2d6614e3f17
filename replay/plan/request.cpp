#include "replay/plan/request.hpp"

#include "common/base/text.hpp"

namespace clc::replay {

std::string Request::flags_of(const Variant& variant) const {
  std::vector<std::string> words;
  if (variant.new_source) words.insert(words.end(), {"--source", source.path.string()});
  if (!variant.options.empty()) words.insert(words.end(), {"--options", variant.options});
  if (variant.driver_picks_local || !variant.local.empty()) {
    words.insert(words.end(), {"--local", format_work_size(variant.local)});
  }
  if (!variant.global.empty()) words.insert(words.end(), {"--global", format_work_size(variant.global)});
  for (const ArgumentEdit& edit : variant.arguments) words.insert(words.end(), {"--arg", edit.text()});
  return words.empty() ? "as captured" : shell_command(words);
}

}  // namespace clc::replay

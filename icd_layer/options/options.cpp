#include "icd_layer/options/options.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

size_t choose_word(const std::string& name, const std::string& text, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, lowercase(trim(text)));
  if (found == words.end()) fail("--{} takes one of {}, not '{}'", name, join(words, ", "), text);
  return found - words.begin();
}

bool is_switched_on(const std::string& name, const std::string& text) {
  return choose_word(name, text, {"0", "1", "no", "yes", "off", "on", "false", "true"}) % 2 == 1;
}

}  // namespace

std::string variable_of(std::string_view option) {
  std::string variable = "CLCAPTURE_";
  for (const char letter : option) variable += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
  return variable;
}

OptionTexts options_in_environment() {
  OptionTexts texts;
  for (const OptionSpec& spec : kOptionSpecs) {
    std::string text = environment(variable_of(spec.name).c_str());
    if (!text.empty()) texts[spec.name] = std::move(text);
  }
  return texts;
}

Options Options::parse(const OptionTexts& texts) {
  Options options{.texts = texts};
  if (texts.contains("launches")) options.snapshots = Snapshots::kAll;
  for (const auto& [name, text] : texts) {
    if (text.empty()) fail("--{} is empty", name);
    if (name == "output") options.output = text;
    if (name == "snapshot")
      options.snapshots =
          static_cast<Snapshots>(choose_word(name, text, {"auto", "distinct", "nonfinite", "all", "none"}));
    if (name == "kernel") options.kernel = text;
    if (name == "launches") options.launches = NumberSet::parse(text, "--launches");
    if (name == "ranks") options.ranks = NumberSet::parse(text, "--ranks");
    if (name == "task") options.task = text;
    if (name == "max-size") options.max_size = parse_size(text);
    if (name == "via") options.door = static_cast<Door>(choose_word(name, text, {"auto", "layer", "icd"}));
    if (name == "reject-binaries") options.reject_binaries = is_switched_on(name, text);
    if (name == "poison") options.poison = is_switched_on(name, text);
    if (name == "binaries") options.binaries = is_switched_on(name, text);
    if (name == "trace-api") options.trace_api = is_switched_on(name, text);
    if (name == "callstacks") options.callstacks = is_switched_on(name, text);
  }
  return options;
}

}  // namespace clc

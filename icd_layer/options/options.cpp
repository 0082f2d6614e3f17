#include "icd_layer/options/options.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/job.hpp"
#include "common/base/one_of.hpp"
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

void parse_triggers(const OptionTexts& texts, Options& options) {
  constexpr uint64_t kCountOnDemand = 100;
  for (const auto& [name, text] : texts) {
    if (name == "step") options.step = text;
    if (name == "steps") options.steps = NumberSet::parse(text, "--steps");
    if (name == "skip") options.skip = parse_number(text, "--skip");
    if (name == "count") options.count = parse_number(text, "--count");
    if (name == "after") options.after = parse_amount(text, "--after");
    if (name == "on-demand") options.on_demand = is_switched_on(name, text);
    options.has_trigger |=
        options.on_demand || is_one_of<std::string>(name, {"step", "skip", "count", "after"});
  }
  if (options.count == 0) fail("--count must be at least 1; --snapshot none takes no snapshot");
  if (texts.contains("step") != texts.contains("steps"))
    fail("--step KERNEL and --steps A-B go together; clinspect prints both for a capture that has steps");
  if (options.on_demand && !texts.contains("count") && !texts.contains("steps"))
    options.count = kCountOnDemand;
}

void parse_changes(Options& options) {
  for (size_t kind = 0; kind < format::kChangeFlags.size(); ++kind) {
    const auto given = options.texts.find(format::kChangeFlags[kind]);
    if (given == options.texts.end()) continue;
    std::vector<std::string> lines;
    for (const std::string& line : split(given->second, '\n'))
      lines.push_back(
          options.changes.emplace_back(Change::parse(static_cast<Change::Kind>(kind), line)).line);
    given->second = join(lines, "\n");
  }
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
  for (const auto& [name, text] : texts) {
    if (text.empty()) fail("--{} is empty", name);
  }
  parse_triggers(texts, options);
  if (texts.contains("launches") || options.has_trigger) options.snapshots = Snapshots::kAll;
  for (const auto& [name, text] : texts) {
    if (name == "output") options.output = text;
    if (name == "snapshot")
      options.snapshots = static_cast<Snapshots>(
          choose_word(name, text, {"auto", "distinct", "nonfinite", "chain", "all", "none"}));
    if (name == "kernel") options.kernel = text;
    if (name == "launches") options.launches = NumberSet::parse(text, "--launches");
    if (name == "ranks") options.ranks = NumberSet::parse(text, "--ranks");
    if (name == "task") options.task = text;
    if (name == "max-size") options.max_size = parse_size(text);
    if (name == "patience") options.patience = parse_amount(text, "--patience");
    if (name == "via")
      options.door = static_cast<Door>(choose_word(name, text, {"auto", "layer", "icd", "preload"}));
    if (name == "reject-binaries") options.reject_binaries = is_switched_on(name, text);
    if (name == "sanitize") options.sanitize = is_switched_on(name, text);
    if (name == "rules") options.rules = text;
    if (name == "poison") options.poison = is_switched_on(name, text);
    if (name == "binaries") options.binaries = is_switched_on(name, text);
    if (name == "trace-api") options.trace_api = is_switched_on(name, text);
    if (name == "callstacks") options.callstacks = is_switched_on(name, text);
  }
  for (const char* name : {"rules", "junit"}) {
    if (texts.contains(name) && !options.sanitize) fail("--{} needs --sanitize", name);
  }
  options.callstacks |= options.sanitize;
  parse_changes(options);
  return options;
}

bool Options::may_refuse_binaries() const {
  return reject_binaries || std::ranges::any_of(changes, &Change::needs_sources);
}

format::Manifest Options::manifest(std::string job, std::vector<std::string> command) const {
  format::Manifest made{.job = std::move(job), .command = std::move(command), .options = texts};
  if (has_trigger) made.needs.insert(format::kNeedsTriggers);
  if (snapshots == Snapshots::kChain) made.needs.insert({format::kNeedsChains, format::kNeedsPointerSets});
  return made;
}

}  // namespace clc

#include "replay/bench/operation_counts.hpp"

#include <regex>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

constexpr const char* kOclgrind = "oclgrind";
constexpr double kSecondsToCount = 20;

struct Category {
  const char* name;
  const char* instructions;  // a regular expression for their start
  bool counts_bytes = false;
};

constexpr std::array<Category, 10> kCategories{{
    {"operations", ""},
    {"float_operations", "f(add|sub|mul|div|rem|neg)|call (llvm.fmuladd|_Z3(fma|mad))"},
    {"branches", "br|switch"},
    {"barriers", "call _Z[0-9]+(work_group_)?barrier"},
    {"atomics", "call _Z[0-9]+atom(ic)?_"},
    {"vload_vstore_image_calls", "call _Z[0-9]+(vload|vstore|read_image|write_image|async_work_group)"},
    {"global_bytes_read", "load (global|constant)", true},
    {"global_bytes_written", "store global", true},
    {"local_bytes_read", "load local", true},
    {"local_bytes_written", "store local", true},
}};

// Oclgrind groups digits as the locale does.
double number_in(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isdigit(letter) == 0; });
  return std::strtod(text.c_str(), nullptr);
}

// Its lines are like "  4,096 - load global (16,384 bytes)".
std::vector<Counter> counters_in(std::string_view report, const std::string& scope) {
  const std::vector<std::string> lines = split(report, '\n');
  std::vector<Counter> counters;
  for (const Category& category : kCategories) {
    const std::regex pattern(category.instructions);
    double sum = 0;
    for (const std::string& line : lines) {
      const size_t dash = line.find(" - ");
      if (dash == std::string::npos ||
          !std::regex_search(line.substr(dash + 3), pattern, std::regex_constants::match_continuous))
        continue;
      sum += number_in(category.counts_bytes ? line.substr(dash) : line.substr(0, dash));
    }
    counters.push_back({kOclgrind, category.name, sum, scope});
  }
  return counters;
}

std::vector<Counter> uncounted(std::string why) {
  return {{kOclgrind, "operations", std::nullopt, std::move(why)}};
}

std::vector<std::vector<Counter>> count_within(bool only_outer_groups, Replayer& replayer,
                                               const Workload& workload, std::span<const Variant> variants) {
  std::vector<std::vector<Counter>> all;
  for (const Variant& variant : variants) {
    const Experiment counted{.variant = variant,
                             .timeout = kSecondsToCount,
                             .checks = Checks{.only_outer_groups = only_outer_groups, .counts = true}};
    const Observation seen = replayer.run(workload, counted, Keep(), *replayer.engine.checker());
    const bool is_too_slow = seen.evidence.status() == Status::kTimeout;
    // Work that is left out would change what a chain's later launches do.
    if (is_too_slow && !only_outer_groups && !workload.is_chain)
      return count_within(true, replayer, workload, variants);
    const size_t report = seen.output.find("Instructions executed for kernel");
    const bool is_whole = !workload.is_chain || (seen.evidence.ran && seen.output.size() <= kOutputLimit);
    all.push_back(report == std::string::npos || !is_whole
                      ? uncounted(is_too_slow && only_outer_groups ? "even two work-groups take it too long"
                                  : seen.evidence.ran              ? "the chain has too many launches"
                                                                   : seen.evidence.reason())
                      : counters_in(seen.output.substr(report),
                                    only_outer_groups ? "of the first and the last work-group" : ""));
  }
  return all;
}

}  // namespace

std::vector<std::vector<Counter>> operation_counts(Replayer& replayer, const Workload& workload,
                                                   std::span<const Variant> variants) {
  if (replayer.engine.checker() != nullptr) return count_within(false, replayer, workload, variants);
  return {variants.size(), uncounted("it is not installed")};
}

}  // namespace clc::replay

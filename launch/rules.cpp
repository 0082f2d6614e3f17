#include "launch/rules.hpp"

#include <algorithm>
#include <set>

#include "common/base/selection.hpp"
#include "common/base/text.hpp"
#include "launch/argument_text.hpp"

namespace clc {
namespace {

std::optional<Scalar> precision_of(std::span<const TypedArgument> arguments) {
  const auto any_holds = [&](Scalar scalar) {
    return std::ranges::any_of(arguments,
                               [&](const TypedArgument& each) { return holds(*each.type, scalar); });
  };
  if (any_holds(Scalar::kF32) || any_holds(Scalar::kF16)) return Scalar::kF32;
  return any_holds(Scalar::kF64) ? std::optional(Scalar::kF64) : std::nullopt;
}

// Returns whether the rule matches anything of the launch.
bool check_rule(const Rule& rule, const CapturedLaunch& launch) {
  // It may name a variable that is no argument.
  bool has_matched = !rule.allow.empty();
  const auto check = [&](const std::string& name, std::optional<size_t> index, uint64_t size) {
    if (!rule.matches(launch.kernel.name, name, index)) return;
    has_matched = true;
    if (rule.as.empty() || size % builtin_type(rule.as)->size == 0) return;
    fail("{}: {} does not fit {}, whose {} are not a multiple of {}", rule.place, rule.as,
         argument_text(name, launch.kernel.name), count_of(size, "byte"), builtin_type(rule.as)->size);
  };
  for (const MemoryRange& range : launch.ranges) check(range.name, range.argument, range.size());
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    check(launch.arguments[index].name, index,
          rule.names_argument() ? launch.arguments[index].bytes.size() : 0);
  }
  return has_matched;
}

}  // namespace

bool Rule::matches(const std::string& kernel_name, const std::string& name,
                   std::optional<size_t> argument_index) const {
  return matches_glob(kernel, kernel_name) &&
         (index ? index == argument_index : matches_glob(argument, name));
}

void Rule::apply_to(Standard& standard) const {
  const auto take = [](auto& into, const auto& given) {
    if (given) into = *given;
  };
  if (!as.empty()) standard.type = builtin_type(as);
  take(standard.tolerance.rtol, tolerance.rtol);
  take(standard.tolerance.atol, tolerance.atol);
  take(standard.tolerance.ulp, tolerance.ulp);
  take(standard.norm, norm);
  take(standard.unordered, unordered);
  take(standard.ignored, ignore);
  // A tolerance for a whole kernel is not meant for its indices and counters, nor one for a struct.
  standard.covers_integers |= (names_argument() || !as.empty()) && (tolerance.is_given() || norm);
  standard.covers_integers &= !holds_floats(*standard.type);
}

std::string Rules::allowing(FindingKind kind, const std::string& kernel, const std::string& variable) const {
  const auto found = std::ranges::find_if(rules, [&](const Rule& rule) {
    return rule.allow.contains(kind) && rule.matches(kernel, variable, std::nullopt);
  });
  return found != rules.end() ? found->place : "";
}

Standard Rules::standard_for(const std::string& kernel, std::span<const TypedArgument> arguments,
                             const std::string& name, std::optional<size_t> index, TypeRef type) const {
  Standard standard{.type = std::move(type), .tolerance = tolerance, .precision = precision_of(arguments)};
  const bool is_value = index && arguments[*index].kind == TypedArgument::Kind::kValue;
  for (const Rule& rule : rules) {
    // A type for a whole kernel is meant for its memory.
    if (rule.matches(kernel, name, index) && (!is_value || rule.as.empty() || rule.names_argument()))
      rule.apply_to(standard);
  }
  return standard;
}

std::vector<std::string> check_rules(const Rules& rules, std::span<const format::Capture* const> captures) {
  if (rules.rules.empty()) return {};
  std::set<const Rule*> matched;
  for (const format::Capture* capture : captures) {
    CaptureTypes types(*capture);
    for (const auto& process : capture->processes()) {
      const format::ContentReader reader(*process);
      std::set<const format::Site*> seen;
      for (const format::Launch& launch : process->launches) {
        if (!seen.insert(launch.site).second && launch.snapshot == nullptr) continue;
        std::optional<CapturedLaunch> captured;
        for (const Rule& rule : rules.rules) {
          // Types take the front end, so they are not asked for in vain.
          if ((matched.contains(&rule) && rule.as.empty()) ||
              !matches_glob(rule.kernel, process->kernel_of(launch).name))
            continue;
          if (!captured) captured.emplace(types, reader, format::LaunchRef{process.get(), &launch});
          if (check_rule(rule, *captured)) matched.insert(&rule);
        }
      }
    }
  }
  std::vector<std::string> warnings;
  for (const Rule& rule : rules.rules) {
    if (!matched.contains(&rule))
      warnings.push_back(rule.place + ": this rule matches no argument of any launch");
  }
  return warnings;
}

}  // namespace clc

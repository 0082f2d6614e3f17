#include "replay/engine/approximations.hpp"

#include <algorithm>
#include <utility>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/build_options.hpp"

namespace clc::replay {
namespace {

// The specification has each of these with native_ and with half_ in front.
constexpr std::array kApproximated{"cos",   "divide", "exp",   "exp2",  "exp10", "log",  "log2",
                                   "log10", "powr",   "recip", "rsqrt", "sin",   "sqrt", "tan"};
constexpr std::array kFastMathOptions{
    "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-no-signed-zeros",
    "-cl-mad-enable",        "-cl-denorms-are-zero",          kFastMathDecorations};

// Empty for anything but a function.
std::string precise_name(const std::string& approximation) {
  if (approximation == "mad") return "fma";
  const size_t prefix = approximation.find('_');
  return prefix == std::string::npos ? "" : approximation.substr(prefix + 1);
}

bool has(std::span<const std::string> approximations, std::string_view name) {
  return std::ranges::count(approximations, name) > 0;
}

// `words` are "%result = OpExtInst %type %set function operands...".
std::string precise_instruction(std::vector<std::string> words) {
  const std::string precise = precise_name(words[5]);
  if (precise == "divide" && words.size() == 8)
    return fmt::format("{} = OpFDiv {} {} {}", words[0], words[3], words[6], words[7]);
  // The module need not have a constant 1 of this type, and any number to the power of 0 is 1.
  if (precise == "recip" && words.size() == 7) {
    return fmt::format(
        "{0}_0 = OpFSub {1} {3} {3}\n{0}_1 = OpExtInst {1} {2} pow {3} {0}_0\n{0} = OpFDiv {1} {0}_1 {3}",
        words[0], words[3], words[4], words[6]);
  }
  words[5] = precise;
  return join(words, " ");
}

}  // namespace

std::vector<std::string> approximate_functions_in(std::string_view code) {
  std::vector<std::string> names;
  for (const std::string prefix : {"native_", "half_"}) {
    // On its own, the prefix is pasted to a name by a macro.
    const bool is_pasted = mentions(code, prefix);
    for (const char* function : kApproximated) {
      if (is_pasted || mentions(code, prefix + function)) names.push_back(prefix + function);
    }
  }
  if (mentions(code, "mad")) names.emplace_back("mad");
  return names;
}

std::vector<std::string> fast_math_options_in(std::string_view code) {
  std::vector<std::string> names;
  std::ranges::copy_if(kFastMathOptions, std::back_inserter(names),
                       [&](const char* option) { return mentions(code, option); });
  return names;
}

std::string prelude_without(std::span<const std::string> approximations) {
  std::string lines = has(approximations, kContraction) ? "#pragma OPENCL FP_CONTRACT OFF\n" : "";
  for (const std::string& name : approximations) {
    const std::string precise = precise_name(name);
    if (precise.empty()) continue;
    // Some drivers' built-in functions are macros.
    lines += fmt::format("#undef {0}\n#define {0}{1}\n", name,
                         precise == "recip"    ? "(x) (1.0f / (x))"
                         : precise == "divide" ? "(x, y) ((x) / (y))"
                                               : " " + precise);
  }
  return lines;
}

std::string options_without(std::string_view options, std::span<const std::string> approximations) {
  if (approximations.empty()) return std::string(options);
  std::vector<std::string> kept;
  for (const frontend::BuildOption& option : frontend::parse_options(options)) {
    if (!has(approximations, option.flag)) kept.push_back(option.typed);
  }
  return join(kept, " ");
}

std::string spirv_without(const std::string& module, std::span<const std::string> approximations) {
  if (approximations.empty()) return module;
  std::string assembly;
  std::string modes;  // which stand behind the last entry point
  for (const std::string& line : split(frontend::disassemble_spirv(module), '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (words.empty()) continue;
    if (words[0] != "OpEntryPoint") {
      assembly += std::exchange(modes, "");
    } else if (has(approximations, kContraction)) {
      modes += fmt::format("OpExecutionMode {} ContractionOff\n", words.at(2));
    }
    if (words.size() > 2 && words[0] == "OpDecorate" && has(approximations, words[2])) continue;
    const bool is_approximate = words.size() > 6 && words[2] == "OpExtInst" && has(approximations, words[5]);
    assembly += (is_approximate ? precise_instruction(words) : line) + "\n";
  }
  return frontend::assemble_spirv(assembly);
}

}  // namespace clc::replay

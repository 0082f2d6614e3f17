#include "launch/change/passed_options.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <span>

#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"

namespace clc {
namespace {

using frontend::BuildOption;

// These two are globs, whose wildcards match neither the '=' nor the space before a value.
constexpr auto kSpecifiedOptions = std::to_array<std::string_view>({"-w",
                                                                    "-Werror",
                                                                    "-g",
                                                                    "-cl-std=[Cc][Ll]*",
                                                                    "-cl-single-precision-constant",
                                                                    "-cl-denorms-are-zero",
                                                                    "-cl-fp32-correctly-rounded-divide-sqrt",
                                                                    "-cl-opt-disable",
                                                                    "-cl-strict-aliasing",
                                                                    "-cl-mad-enable",
                                                                    "-cl-no-signed-zero*",
                                                                    "-cl-unsafe-math-optimizations",
                                                                    "-cl-finite-math-only",
                                                                    "-cl-fast-relaxed-math",
                                                                    "-cl-uniform-work-group-size",
                                                                    "-cl-no-subgroup-ifp",
                                                                    "-cl-kernel-arg-info",
                                                                    "-create-library",
                                                                    "-enable-link-options",
                                                                    "-x spir",
                                                                    "-spir-std=[0-9]*"});

// They bear only on the code and on warnings. Each may also have a number for its value, and "no-" behind its
// -f or -m.
constexpr auto kHarmlessVendorOptions = std::to_array<std::string_view>(
    {// NVIDIA's, Intel's, Arm's and Qualcomm's
     "-cl-*", "-ze-*", "-qcom-*", "-cl-nv-arch sm_*", "-cl-nv-arch=sm_*", "-cl-nv-cstd=CL*",
     "-cl-*-grf-kernel *", "-ze-*-grf-kernel *", "-ze-opt-level=O?", "-vc-codegen", "-auto-prefetch-level",
     "-ftarget-compile-fast", "-fregister-allocation",
     // AMD's
     "-legacy", "-falias", "-fbin-*", "-fsc-*", "-fmad-enable", "-ffma-enable", "-fdisable-avx",
     "-fuse-native", "-fuse-native=*", "-mfast-fma*", "-mwavefrontsize64", "-mcumode", "-unroll-*",
     "-limit-*-registers",
     // clang's
     "-O", "-O[0-5sz]", "-Ofast", "-g[0-3]", "-gline-tables-only", "-W?*", "-Werror=*", "-Wno-error=*",
     "-m32", "-m64", "-x cl", "-x clc", "-x clc++", "-cl-ext=*", "-ffast-math", "-ffinite-math-only",
     "-fsigned-zeros", "-freciprocal-math", "-ffp-contract=*", "-fdenormal-fp-math*=*", "-funroll-loops",
     "-fvectorize", "-fslp-vectorize", "-finline", "-finline-functions", "-fbuiltin", "-fstrict-aliasing",
     "-fwrapv", "-fsigned-char", "-funsigned-char", "-fgnu89-inline", "-fpreserve-vec3-type"});

bool is_letter_or_digit(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }
bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_listed(std::span<const std::string_view> globs, const std::string& option) {
  // No path, and no list for another tool, as in -Wl,-plugin.
  const auto is_plain = [&](char letter) {
    return is_letter_or_digit(letter) || holds("-+_.= ", {&letter, 1}) ||
           (letter == ',' && option.starts_with("-cl-ext="));
  };
  return std::ranges::all_of(option, is_plain) && std::ranges::any_of(globs, [&](std::string_view glob) {
           return std::ranges::count(glob, ' ') == std::ranges::count(option, ' ') &&
                  std::ranges::count(glob, '=') == std::ranges::count(option, '=') &&
                  fnmatch(std::string(glob).c_str(), option.c_str(), 0) == 0;
         });
}

bool is_harmless(std::string option) {
  // Whatever its family.
  if (holds(option, "dump") || holds(option, "temps")) return false;
  const size_t before_number = option.find_last_not_of("0123456789");
  if (before_number < option.size() - 1 && is_one_of(option[before_number], {'=', ' '}))
    option.resize(before_number);
  if (option.starts_with("-fno-") || option.starts_with("-mno-")) option.erase(2, 3);
  return is_listed(kHarmlessVendorOptions, option);
}

// Drivers split words differently, look for options inside other words, or hand them all to a shell. So no
// part of a macro's text may be an option, a response file or a command, nor swallow the words behind it.
bool is_safe_as_option(const BuildOption& macro) {
  std::string_view text = macro.typed;
  if (text.starts_with('"')) text.remove_prefix(1);
  if (!text.starts_with(macro.flag) || text.ends_with('\\') || std::ranges::count(macro.typed, '"') % 2 != 0)
    return false;
  for (size_t at = macro.flag.size(); at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) < ' ' || holds("@$`;&|<>", text.substr(at, 1))) return false;
    if (text[at] == '-' && !holds("0123456789.( ", text.substr(at + 1, 1))) return false;
  }
  return true;
}

bool is_read_otherwise(const BuildOption& macro, const Quirks& driver) {
  return holds(macro.typed, "\\") || (driver.strips_option_quotes && holds(macro.typed, "\""));
}

}  // namespace

std::string PassedOptions::remark() const {
  if (unknown.empty()) return "";
  return "dropped build options that might write files or load code: " + printable(join(unknown, " "));
}

PassedOptions passed_options(std::string_view captured, const Quirks& driver, Recipient recipient) {
  const std::vector<BuildOption> options = frontend::parse_options(captured, driver);
  // All options for such a macro move, since their order matters.
  std::set<std::string> moved;
  for (const BuildOption& option : options) {
    if (!is_safe_as_option(option) || (!recipient.is_same_driver && is_read_otherwise(option, driver)))
      moved.insert(option.macro());
  }
  PassedOptions passed;
  std::vector<std::string> kept;
  for (size_t index = 0; index < options.size(); ++index) {
    const BuildOption& option = options[index];
    if (option.names_folder() || option.flag == "-include") continue;
    if (const std::string macro = option.macro(); !macro.empty()) {
      if (moved.contains(macro)) passed.macros += option.as_directive();
      if (!moved.contains(macro)) kept.push_back(option.typed);
      continue;
    }
    // It goes on as it was checked, and not as it was typed.
    std::string plain = option.flag + option.value;
    std::string typed = option.typed;
    const auto is_known = [](const std::string& text) {
      return is_listed(kSpecifiedOptions, text) || is_harmless(text);
    };
    if (index + 1 < options.size()) {
      const BuildOption& next = options[index + 1];
      const bool is_operand = !next.flag.starts_with('-');
      const bool forwards = plain.starts_with("-X") || plain == "-mllvm";
      if (forwards || (is_operand && (is_known(plain + " " + next.flag) || !is_known(plain)))) {
        plain += " " + next.flag;
        typed += " " + next.typed;
        ++index;
      }
    }
    if (!is_known(plain) || holds(plain, " -") || holds(option.flag + option.value, " ")) {
      passed.unknown.push_back(typed);
    } else {
      const bool is_foreign = !recipient.takes_vendor_options && !is_listed(kSpecifiedOptions, plain);
      (is_foreign ? passed.of_vendor : kept).push_back(plain);
    }
  }
  passed.text = join(kept, " ");
  return passed;
}

}  // namespace clc

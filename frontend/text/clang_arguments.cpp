#include "frontend/text/clang_arguments.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"

namespace clc::frontend {
namespace {

// The nearest version that this clang knows.
std::string known_language(std::string_view wanted) {
  std::string version = lowercase(wanted);
  if (version.starts_with("clc++")) return version == "clc++2021" ? version : "clc++";
  if (version == "cl1.0" || version == "cl1.1" || version == "cl1.2" || version == "cl2.0") return version;
  return version.starts_with("cl2") ? "cl2.0" : "cl3.0";
}

}  // namespace

std::vector<std::string> clang_arguments(const std::string& options, const Macros& macros) {
  const bool narrow = std::ranges::count(macros, "__SIZEOF_POINTER__=4") > 0;
  // -undef drops the macros by which SPIR claims every extension, and with them those that clang's header
  // needs.
  std::vector<std::string> arguments = split(
      "-xcl -undef -nostdinc -cl-no-stdinc -w -ferror-limit=0 -Xclang -fdeclare-opencl-builtins "
      "-D__clang__ -D__clang_major__=15",
      ' ');
  for (const std::string& macro :
       split("ATOMIC_RELAXED=0 ATOMIC_ACQUIRE=2 ATOMIC_RELEASE=3 ATOMIC_ACQ_REL=4 ATOMIC_SEQ_CST=5 "
             "OPENCL_MEMORY_SCOPE_WORK_ITEM=0 OPENCL_MEMORY_SCOPE_WORK_GROUP=1 OPENCL_MEMORY_SCOPE_DEVICE=2 "
             "OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES=3 OPENCL_MEMORY_SCOPE_SUB_GROUP=4",
             ' '))
    arguments.push_back("-D__" + macro);
  const std::string word = narrow ? "int" : "long";
  arguments.insert(arguments.end(),
                   {narrow ? "--target=spir" : "--target=spir64", "-D__SIZE_TYPE__=unsigned " + word,
                    "-D__UINTPTR_TYPE__=unsigned " + word, "-D__PTRDIFF_TYPE__=" + word,
                    "-D__INTPTR_TYPE__=" + word, "-include", kBaseHeaderPath});
  for (const std::string& macro : macros) {
    if (!macro.empty() && macro[0] != '\0') arguments.push_back("-D" + macro);
  }
  std::string language = "cl1.2";
  for (const BuildOption& option : parse_options(options.c_str())) {
    if (option.flag == "-cl-std=") language = known_language(option.value);
    if (option.flag == "-cl-fast-relaxed-math") arguments.push_back(option.flag);
    if ((option.flag == "-D" || option.flag == "-U") && !option.value.empty()) {
      arguments.push_back(option.flag + option.value);
    }
  }
  arguments.push_back("-cl-std=" + language);
  return arguments;
}

}  // namespace clc::frontend

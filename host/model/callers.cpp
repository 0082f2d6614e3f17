#include "host/model/callers.hpp"

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc::host {
namespace {

// "Solver::step(int, float) const" becomes "Solver::step"; C++ types would drown a call path.
std::string without_parameters(std::string function) {
  const size_t close = function.rfind(')');
  if (close == std::string::npos || function.find(':', close) != std::string::npos) return function;
  for (size_t at = close, depth = 0; at > 0; --at) {
    if (function[at] == ')') ++depth;
    if (function[at] == '(' && --depth == 0) return function.erase(at);
  }
  return function;
}

std::string file_name_of(const std::string& path) { return fs::path(path).filename().string(); }

bool has_line(const format::Frame& frame) { return !frame.file.empty(); }

bool is_applications(const format::Frame& frame) {
  const auto is_in = [&](const char* part) { return frame.file.find(part) != std::string::npos; };
  const bool is_python_extension =
      frame.module_.find(".cpython-") != std::string::npos || frame.module_.ends_with(".abi3.so");
  // Python puts the names of generated code in angle brackets, and those of a script without a file.
  const bool is_generated =
      frame.file.starts_with('<') && frame.file != "<string>" && frame.file != "<stdin>";
  return has_line(frame) && !is_generated && !is_python_extension &&
         std::ranges::none_of(std::array{"/usr/include/", "/include/c++/", "/CL/", "/boost/compute/",
                                         "/lib/python3", "/site-packages/", "/dist-packages/"},
                              is_in);
}

bool is_applications_source(const format::Frame& frame) {
  return is_applications(frame) && !fs::path(frame.file).extension().string().starts_with(".h");
}

}  // namespace

std::string name_of(const format::Frame& frame) {
  return frame.function.empty() ? "[" + file_name_of(frame.module_) + "]"
                                : without_parameters(demangle(frame.function));
}

std::string place_of(const format::Frame& frame) {
  if (frame.file.empty()) return name_of(frame);
  return fmt::format("{} ({}:{})", name_of(frame), file_name_of(frame.file), frame.line);
}

size_t frames_in_libraries(const format::Process& process, format::Id stack) {
  const auto& frames = process.stacks.at(stack).frames;
  const auto own = std::ranges::find_if(frames, [](const auto& frame) { return is_applications(*frame); });
  return own == frames.end() ? 0 : own - frames.begin();
}

results::CallSite call_site(const format::Process& process, std::string call, format::Id stack) {
  constexpr ptrdiff_t kCallersNamed = 3;
  results::CallSite site{.call = std::move(call)};
  const auto found = process.stacks.find(stack);
  if (found == process.stacks.end()) return site;
  const auto& frames = found->second.frames;
  const auto first_of = [&](std::initializer_list<bool (*)(const format::Frame&)> tests) {
    for (const auto test : tests) {
      const auto frame = std::ranges::find_if(frames, [&](const auto& each) { return test(*each); });
      if (frame != frames.end()) return frame;
    }
    return frames.begin();
  };
  const auto own = first_of({is_applications_source, is_applications, has_line});
  if (own == frames.end()) return site;
  site.file = (*own)->file;
  site.line = (*own)->line;
  std::vector<std::string> callers;
  for (auto frame = first_of({is_applications, has_line});
       frame != frames.end() && frame - own < kCallersNamed; ++frame) {
    if (has_line(**own) && !has_line(**frame)) continue;
    callers.push_back(place_of(**frame));
    if ((*frame)->function == "main") break;
  }
  site.caller = join(callers, " < ");
  return site;
}

}  // namespace clc::host

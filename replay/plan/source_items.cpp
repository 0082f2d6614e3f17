#include "replay/plan/source_items.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "common/base/text.hpp"
#include "frontend/syntax.hpp"

namespace clc::replay {
namespace {

std::string without_blank_lines(std::string_view written) {
  std::string text;
  for (const std::string& line : split(written, '\n')) {
    // A blank line ends a macro whose last line has a backslash.
    if (!trim(line).empty() || text.ends_with("\\\n"))
      text += line.substr(0, line.find_last_not_of(" \t\r") + 1) + "\n";
  }
  return text.ends_with("\\\n") ? text + "\n" : text;
}

}  // namespace

std::vector<SourceItem> items_for_kernel(const std::string& source, const std::string& kernel,
                                         const std::string& options, const frontend::Macros& macros) {
  const std::vector<frontend::FileItem> parsed = frontend::syntax_of(source, kernel, options, macros).items;
  std::vector<SourceItem> items;
  items.reserve(parsed.size());
  for (const frontend::FileItem& item : parsed)
    items.push_back({.text = without_blank_lines(item.range.in(source)), .pastes = item.pastes});
  std::set<std::string> used{kernel};
  const auto is_used = [&](const std::string& name) { return used.contains(name); };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t index = 0; index < items.size(); ++index) {
      const frontend::FileItem& item = parsed[index];
      if (items[index].is_needed || (!item.defines.empty() && std::ranges::none_of(item.defines, is_used)))
        continue;
      items[index].is_needed = has_grown = true;
      used.insert(item.names.begin(), item.names.end());
    }
  }
  return items;
}

}  // namespace clc::replay

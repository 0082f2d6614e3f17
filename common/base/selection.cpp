#include "common/base/selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc {

NumberSet NumberSet::parse(std::string_view text, std::string_view what) {
  NumberSet set;
  for (const std::string& piece : split(text, ',')) {
    const size_t dash = piece.find('-');
    const std::string each = fmt::format("each end of '{}' in {}", printable(piece), what);
    const uint64_t first = parse_number(piece.substr(0, dash), each);
    uint64_t last = first;
    if (dash != std::string::npos) {
      last = trim(piece.substr(dash + 1)).empty() ? UINT64_MAX : parse_number(piece.substr(dash + 1), each);
    }
    if (last < first) fail("{} {} is reversed; did you mean {}-{}?", what, piece, last, first);
    set.ranges_.emplace_back(first, last);
  }
  if (set.ranges_.empty()) fail("{} is empty; write it like 7, 3-9 or 0,4-6", what);
  return set;
}

bool NumberSet::contains(uint64_t number) const {
  return ranges_.empty() || std::any_of(ranges_.begin(), ranges_.end(), [&](const auto& range) {
           return range.first <= number && number <= range.second;
         });
}

std::string as_glob(const std::string& name) {
  std::string glob;
  for (const char letter : name)
    glob +=
        std::string(std::string_view("*?[\\").find(letter) != std::string_view::npos ? "\\" : "") + letter;
  return glob;
}

bool matches_glob(const std::string& pattern, const std::string& name) {
  const auto matches = [&](const std::string& form) {
    return fnmatch(pattern.c_str(), form.c_str(), 0) == 0;
  };
  return pattern.empty() || matches(name) || matches(demangle(name)) || matches(display_name(name));
}

}  // namespace clc

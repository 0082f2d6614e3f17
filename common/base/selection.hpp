#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace clc {

// Numbers as users list them: "7", "3-9", "100-" or "0,4-6". Default-constructed, it holds every number.
class NumberSet {
 public:
  NumberSet() = default;
  // `what` names the flag in errors.
  static NumberSet parse(std::string_view text, std::string_view what);

  bool contains(uint64_t number) const;
  bool is_everything() const { return ranges_.empty(); }

 private:
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;
};

// The pattern that matches only this name.
std::string as_glob(const std::string& name);
// Shell-style matching against a name, its demangled form or its display name. An empty pattern matches all.
bool matches_glob(const std::string& pattern, const std::string& name);

}  // namespace clc

#pragma once

#include "replay/plan/request.hpp"

namespace clc::replay {

// A flag of clreplay, and a keyword in Python.
struct Option {
  // What its value is, which tells Python what may stand for it.
  enum class Kind : uint8_t { kSwitch, kText, kPath, kSource, kWhole, kAmount, kNumbers, kDevice, kPairs };
  enum Trait : uint8_t {
    kRepeats = 1,
    kDecides = 2,     // what passes, so that a suggested command must repeat it
    kWantsTimes = 4,  // even beside a study that takes the benchmarks' place
    kSparesTimes = 8,
    kMayBeExpression = 16,  // of macros that later options may name
  };

  std::string flag() const { return std::string("--") + name; }

  const char* group;
  const char* name;
  Kind kind;
  const char* value;  // its name in the help
  const char* help;
  void (*take)(Request& request, const std::string& text);  // throws Error
  unsigned traits = 0;
  const char* excludes = "";  // other options' names
  const char* needs = "";     // one of these
};

// In the order of the help.
std::span<const Option> options();
const Option& option_named(std::string_view name);

class RequestBuilder {
 public:
  // Throws Error for a wrong value.
  void give(const Option& option, const std::string& text = "");
  // In place of --source.
  void give_source(SourceEdit source);
  // Throws Error for options that do not go together.
  Request finish() &&;

 private:
  Request request_;
  std::map<std::string, std::string> given_;
  std::vector<std::pair<const Option*, std::string>> deferred_;
};

}  // namespace clc::replay

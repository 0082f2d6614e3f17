#pragma once

#include <cstdint>
#include <string>

namespace clc::probe {

enum class Action : uint8_t {
  kRead,
  kWrite,
  kUpdate,
  kAtomic,
  kCopyFrom,
  kCopyTo,
  kUse,         // `detail` says as what
  kArithmetic,  // `detail` is the operator
  kMeeting,     // `detail` is the function
};

// A place in the source at which something is checked.
struct Site {
  std::string file;  // empty for a source that has no name
  uint32_t line = 0;
  uint32_t unit = 0;
  std::string source;  // that line
  Action action = Action::kRead;
  std::string variable;
  std::string detail;         // for an array or a vector variable, how it is spelled
  std::string type;           // of an operation
  uint64_t element_size = 1;  // of what its pointer points to
  bool is_of_scalar_variable = false;
};

}  // namespace clc::probe

#pragma once

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "common/base/fmt.hpp"

namespace clc {

// A failure whose message is one line, fit to show the user as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

// Like fail, and appends what errno says.
template <typename... Args>
[[noreturn]] void fail_errno(fmt::format_string<Args...> message, Args&&... args) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format(message, std::forward<Args>(args)...) + ": " + cause);
}

}  // namespace clc

#pragma once

#include <string>
#include <vector>

#include "common/opencl/quirks.hpp"

// A capture may come from anyone, and a build option can write a file or load code. So captured options reach
// a compiler only through here.
namespace clc {

struct Recipient {
  bool is_same_driver = false;  // any other, even another version, may read quotes otherwise
  bool takes_vendor_options = true;
};

struct PassedOptions {
  std::string text;
  std::string macros;  // lines to put ahead of the source, for those that are not safe as options
  // What was dropped, as it was typed. Include paths are in neither, since a capture holds the headers.
  std::vector<std::string> unknown;
  std::vector<std::string> of_vendor;

  // A sentence that names the unknown ones; empty without any.
  std::string remark() const;
};

// `driver` is the one that `captured` was written for.
PassedOptions passed_options(std::string_view captured, const Quirks& driver, Recipient recipient = {});

}  // namespace clc

#pragma once

#include <string_view>

namespace wrapped_driver {

// Ways in which a GPU fails, and a CPU does not:
//   fault        a kernel that leaves the first word of its first argument set has faulted, and from then on
//                every command fails
//   late_fault   likewise, but clFinish reports nothing, so that only the next command does
//   no_memory    each launch is refused for lack of memory, and each kernel allows work-groups of 16
//   stuck        a kernel never ends, and its process outlasts a kill for as long as the file FAULTY_HOLD
//   exists
void add_device_fault(std::string_view name);

}  // namespace wrapped_driver

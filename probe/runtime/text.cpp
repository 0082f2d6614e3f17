#include "probe/runtime/text.hpp"

#include "embedded/counts_runtime.hpp"
#include "embedded/noise_runtime.hpp"
#include "embedded/sanitizer_runtime.hpp"
#include "embedded/trail_runtime.hpp"

namespace clc::probe {

std::string_view sanitizer_runtime() { return embedded::sanitizer_runtime; }
std::string_view noise_runtime() { return embedded::noise_runtime; }
std::string_view trail_runtime() { return embedded::trail_runtime; }
std::string_view counts_runtime() { return embedded::counts_runtime; }

}  // namespace clc::probe

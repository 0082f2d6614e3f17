#include "probe/sanitizer/runtime_text.hpp"

#include "embedded/sanitizer_runtime.hpp"

namespace clc::probe {

std::string_view runtime_text() { return embedded::sanitizer_runtime; }

}  // namespace clc::probe

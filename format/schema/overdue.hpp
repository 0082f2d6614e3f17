#pragma once

#include <string_view>

namespace clc::format {

// Begins the reason of an Omission where the layer let the application go on before the launch had ended. The
// snapshot then stands only if it got its outputs and no other command used its memory meanwhile, or if the
// launch never ended. Any other may have needed a partner, without which its replay would hang.
constexpr std::string_view kStoppedWaiting = "clcapture stopped waiting for ";

}  // namespace clc::format

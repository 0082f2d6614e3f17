#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clc::launcher {

// The self-test squares each input, and starts a device's line so if it did.
constexpr std::array<int32_t, 4> kSelfTestInput{2, 3, 5, 7};
constexpr std::array<int32_t, 4> kSelfTestOutput{4, 9, 25, 49};
constexpr std::string_view kSelfTestPassed = "passed: ";

}  // namespace clc::launcher

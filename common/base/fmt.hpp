#pragma once

// The least that has fmt::format. From version 11 on, that is no longer core.h.
#if __has_include(<fmt/base.h>)
#include <fmt/format.h>
#else
#include <fmt/core.h>
#endif

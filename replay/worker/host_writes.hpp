#pragma once

#include "launch/chain/chain.hpp"
#include "launch/footprint.hpp"

namespace clc::replay {

// Whether a piece of a lone launch's result has bytes that changed in the application and not here, in memory
// that the host can write. Given the kernel's footprint, only those outside its writes count, and `actual`
// gets the expected ones there.
bool find_host_writes(const format::Process& process, const ChainCheck& check,
                      const std::optional<Footprint>& footprint, uint64_t at, ByteView expected,
                      std::span<std::byte> actual);

}  // namespace clc::replay

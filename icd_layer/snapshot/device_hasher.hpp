#pragma once

#include "icd_layer/objects/memory.hpp"
#include "icd_layer/objects/queue.hpp"

// Fingerprints of chunks, worked out on the device. The hash is NH, as in UMAC (RFC 4418), four times over
// with a shifted key. The key is random for each process, so two different chunks, whatever they hold, have
// the same fingerprint with a chance of at most 2^-128.
namespace clc::layer {

using Fingerprint = std::array<uint64_t, 4>;

// Of a whole chunk.
Fingerprint fingerprint_on_host(ByteView chunk);

// One for each whole chunk of a buffer or of device USM; none if the device cannot do it. It waits for the
// queue.
std::vector<Fingerprint> fingerprints_on_device(const Queue& queue, const Memory& memory);
// For a device whose answer was wrong.
void distrust_fingerprints(const Queue& queue);

// The layer's program and key would keep the context alive, and show in its reference count.
void release_hashers(cl_context context);

}  // namespace clc::layer

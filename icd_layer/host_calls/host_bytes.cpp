#include "icd_layer/host_calls/host_bytes.hpp"

#include <malloc.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/base/job.hpp"
#include "icd_layer/core/recorder.hpp"

namespace clc::layer {
namespace {

constexpr uint64_t kHashedAtOnce = 64 << 10;

// `fetch` gives the bytes at an address, or null.
template <typename Fetch>
std::optional<uint64_t> hash_in_pieces(const format::Area& bytes, Fetch fetch) {
  std::optional<OwnTime> own_time;
  if (bytes.size() >= kHashedAtOnce) own_time.emplace();
  const uint64_t run = bytes.run_length();
  uint64_t hash = 0;
  for (uint64_t at = 0, size = 0; at < bytes.size(); at += size) {
    size = std::min(kHashedAtOnce, run - at % run);
    const std::byte* const piece = fetch(reinterpret_cast<std::byte*>(bytes.place_of(at)), size);
    if (piece == nullptr) return std::nullopt;
    hash = hash64({piece, size}, hash);
  }
  return hash;
}

}  // namespace

uint64_t hash_of_bytes(const format::Area& bytes) {
  return hash_in_pieces(bytes, [](const std::byte* piece, uint64_t) { return piece; }).value_or(0);
}

std::optional<uint64_t> hash_if_mapped(const format::Area& bytes) {
  const auto copy = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes.size(), kHashedAtOnce));
  return hash_in_pieces(bytes, [&](std::byte* piece, uint64_t size) {
    const iovec into{copy.get(), size};
    const iovec from{piece, size};
    // Not through the C library, where the application's own sanitizer would object.
    return syscall(SYS_process_vm_readv, getpid(), &into, 1, &from, 1, 0) == static_cast<long>(size)
               ? copy.get()
               : nullptr;
  });
}

void show_frees(bool is_on) {
  // New blocks get the complement, and zeros are what an application is least likely to mind.
  constexpr int kFreedByte = 0xff;
  static const bool is_set_by_user = !environment("MALLOC_PERTURB_").empty();
  if (!is_set_by_user) mallopt(M_PERTURB, is_on ? kFreedByte : 0);
}

}  // namespace clc::layer

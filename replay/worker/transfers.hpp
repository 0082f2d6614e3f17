#pragma once

#include "replay/worker/storage.hpp"

// The transfers of a chain. Each is one command of the driver's, and does not wait, unless the storage here
// has no such command. Host memory holds an area's rows end to end, and must last until the queue is done.
namespace clc::replay {

struct StoredArea {
  Storage& storage;
  format::Area area;
};

void enqueue_write(const Device& device, const StoredArea& target, const std::byte* from);
void enqueue_read(const Device& device, const StoredArea& source, std::byte* into);
void enqueue_fill(const Device& device, const StoredArea& target, const std::string& pattern);
void enqueue_copy(const Device& device, const StoredArea& source, const StoredArea& target);

}  // namespace clc::replay

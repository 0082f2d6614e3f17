#pragma once

#include "icd_layer/objects/command.hpp"
#include "icd_layer/objects/memory.hpp"

// On a CPU, new memory comes from the application's heap. What it held must be known before a command that
// has no snapshot writes part of it.
namespace clc::layer {

void keep_leftovers(Memory& memory, std::vector<std::byte> held);

// For a buffer or an image that could not be read when it was created. Its first command then has a read
// queued ahead of it.
void read_leftovers_later(Memory& memory);
inline std::atomic<bool> are_leftovers_unread = false;

// One of these two comes before each command, for each memory that it names. That may be null.
void read_leftovers_before(Command& command, const Queue& queue, const std::shared_ptr<Memory>& view);
// Where a snapshot shows them, or the command overwrites them all.
void forget_leftovers(const std::shared_ptr<Memory>& view);

// For a call that may use any memory.
void before_unseen_use();

}  // namespace clc::layer

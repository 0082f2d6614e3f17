#pragma once

#include "icd_layer/objects/command.hpp"
#include "icd_layer/objects/transfer.hpp"

// On a CPU, new memory comes from the application's heap. The tools need to know what it held, to keep that
// out of what is shared.
namespace clc::layer {

// For memory that was just created. Poisons it if that is asked for, or else remembers what it holds.
void meet_new_memory(const Api& api, Memory& memory, cl_device_id device = nullptr);

// Reads what new memory holds, if that is still to be done and the transfer may leave some of it.
void before_transfer(Command& command, const Queue& queue, const Transfer& transfer);

// Whether the tools need the transfer's place, to tell which bytes it wrote.
bool needs_place(const Transfer& transfer);

}  // namespace clc::layer

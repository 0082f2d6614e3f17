#pragma once

#include <functional>

#include "icd_layer/core/driver.hpp"

// A process may hold several ICD loaders, and close and open each as often as it likes.
namespace clc::layer {

// The file of the library that holds `address`; empty if none does.
std::string library_at(const void* address);

void note_door(const std::string& loader, const char* door);

// A table with hooks in front of `target`, for a loader that takes layers. It stays valid.
const Api& hooked_copy_of(const Api& target, size_t slot_count, const std::string& loader);

bool is_behind_layer_door(const Api& api);

// Keeps the loader behind `api` in memory until the result is called, if ever. The layer's events outlast the
// application's last call.
std::function<void()> pin_loader(const Api& api);

// Whichever they are, the calls of the loaders that are here now do reach the layer.
void trust_present_loaders();

// Tells the user of each loader in this process whose calls would pass the layer by.
void look_for_loaders_without_door();

}  // namespace clc::layer

#pragma once

#include "icd_layer/preload/libraries.hpp"

namespace clc::preload {

// What a linked call from that address would have reached without us, or the hook in front of that.
WordFunction linked_function(Function function, const void* caller);

// The definition that the dynamic linker would have bound that library to, among those that it brought.
void* own_scope_definition(const char* name, const void* caller);

}  // namespace clc::preload

#pragma once

#include "common/base/json.hpp"
#include "inspect/model/selection.hpp"
#include "launch/capture_types.hpp"

namespace clc::inspect {

// scalar, vector, struct, bytes, local, null, buffer, image, pointer, sampler, foreign or unset.
const char* kind_of(const TypedArgument& argument);

// The value, or the shape of what the argument refers to. It holds no handle, address or id, so it reads
// the same in every run.
std::string value_text(const TypedArgument& argument);

// Numbers, arrays and objects; text for what JSON has no number for.
Json value_json(const Type& type, ByteView bytes);

Json argument_json(const TypedArgument& argument);

// "a=#3, n=1024"
std::string argument_list(const std::vector<TypedArgument>& arguments);

}  // namespace clc::inspect

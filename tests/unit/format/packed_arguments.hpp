#pragma once

#include "format/schema/packed.hpp"

namespace clc::format {

inline std::string packed_arguments(const std::vector<Argument>& arguments) {
  std::string packed;
  for (const Argument& argument : arguments) {
    std::string room(packed_size_bound(argument), '\0');
    packed.append(room.data(), pack_argument(argument, room.data()));
  }
  return packed;
}

}  // namespace clc::format

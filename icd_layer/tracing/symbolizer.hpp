#pragma once

#include <elfutils/libdwfl.h>

#include <unordered_map>

#include "format/schema/records.hpp"

namespace clc::layer {

// Names the code at an address. libdw is loaded only now, so that most captures bring nothing into the
// process.
class Symbolizer {
 public:
  Symbolizer();

  // Several where functions were inlined, innermost first.
  const std::vector<format::Frame>& frames_at(void* return_address);

 private:
  Dwfl_Module* module_at(Dwarf_Addr address);
  void add_inlined_callers(Dwfl_Module* module, Dwarf_Addr address, std::vector<format::Frame>& frames) const;

  void* const library_;
  Dwfl_Callbacks callbacks_{};
  Dwfl* session_ = nullptr;
  std::unordered_map<void*, std::vector<format::Frame>> known_;
};

}  // namespace clc::layer

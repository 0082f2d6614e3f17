#include "icd_layer/tracing/symbolizer.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <unistd.h>

#include "common/base/text.hpp"
#include "icd_layer/core/recorder.hpp"

#define CLC_LIBDW(function) reinterpret_cast<decltype(&(function))>(dlsym(library_, #function))

namespace clc::layer {

Symbolizer::Symbolizer() : library_(dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL)) {
  if (library_ == nullptr) {
    if (options().callstacks)
      recorder().notice("call stacks lack file names and some functions: libdw.so.1 is not installed");
    return;
  }
  callbacks_.find_elf = CLC_LIBDW(dwfl_linux_proc_find_elf);
  // The standard search may go to the network, through debuginfod.
  callbacks_.find_debuginfo = [](auto...) { return -1; };
  session_ = CLC_LIBDW(dwfl_begin)(&callbacks_);
}

const std::vector<format::Frame>& Symbolizer::frames_at(void* return_address) {
  std::vector<format::Frame>& frames = known_[return_address];
  if (!frames.empty()) return frames;
  // The call itself is the instruction before.
  char* const call = static_cast<char*>(return_address) - 1;
  const auto address = reinterpret_cast<Dwarf_Addr>(call);
  Dl_info info{};
  dladdr(call, &info);
  format::Frame& frame = frames.emplace_back();
  if (info.dli_fname != nullptr) frame.module_ = fs::path(info.dli_fname).filename();
  // Reading our own debug information would take longest, and nobody is shown it.
  Dwfl_Module* const module = frame.module_.starts_with("libclcapture") ? nullptr : module_at(address);
  const char* const name =
      module != nullptr ? CLC_LIBDW(dwfl_module_addrname)(module, address) : info.dli_sname;
  frame.function = name != nullptr
                       ? demangle(name)
                       : fmt::format("{}+{:#x}", frame.module_, call - static_cast<char*>(info.dli_fbase));
  if (Dwfl_Line* const line = module != nullptr ? CLC_LIBDW(dwfl_module_getsrc)(module, address) : nullptr) {
    int number = 0;
    const char* const file = CLC_LIBDW(dwfl_lineinfo)(line, nullptr, &number, nullptr, nullptr, nullptr);
    frame.file = file != nullptr ? file : "";
    frame.line = number;
    add_inlined_callers(module, address, frames);
  }
  return frames;
}

// The one frame so far has the symbol of the outermost function, and the line of the innermost.
void Symbolizer::add_inlined_callers(Dwfl_Module* module, Dwarf_Addr address,
                                     std::vector<format::Frame>& frames) const {
  Dwarf_Addr bias = 0;
  Dwarf_Die* const unit = CLC_LIBDW(dwfl_module_addrdie)(module, address, &bias);
  Dwarf_Files* files = nullptr;
  Dwarf_Die* scopes = nullptr;
  if (unit == nullptr || CLC_LIBDW(dwarf_getsrcfiles)(unit, &files, nullptr) != 0 ||
      CLC_LIBDW(dwarf_getscopes)(unit, address - bias, &scopes) <= 0)
    return;
  // Those lead on to where an inlined function is defined, and these to where it is called.
  const std::unique_ptr<Dwarf_Die, decltype(&free)> innermost(scopes, &free);
  const int count = CLC_LIBDW(dwarf_getscopes_die)(innermost.get(), &scopes);
  if (count <= 0) return;
  const std::unique_ptr<Dwarf_Die, decltype(&free)> around(scopes, &free);
  for (Dwarf_Die& scope : std::span(scopes, count)) {
    if (CLC_LIBDW(dwarf_tag)(&scope) != DW_TAG_inlined_subroutine) continue;
    const auto number_of = [&](unsigned name) {
      Dwarf_Attribute attribute;
      Dwarf_Word value = 0;
      CLC_LIBDW(dwarf_formudata)(CLC_LIBDW(dwarf_attr)(&scope, name, &attribute), &value);
      return value;
    };
    const char* const name = CLC_LIBDW(dwarf_diename)(&scope);
    const char* const file = CLC_LIBDW(dwarf_filesrc)(files, number_of(DW_AT_call_file), nullptr, nullptr);
    format::Frame caller = frames.back();
    caller.file = file != nullptr ? file : "";
    caller.line = number_of(DW_AT_call_line);
    frames.back().function = name != nullptr ? name : "(inlined)";
    frames.push_back(std::move(caller));
  }
}

Dwfl_Module* Symbolizer::module_at(Dwarf_Addr address) {
  if (session_ == nullptr) return nullptr;
  if (Dwfl_Module* const known = CLC_LIBDW(dwfl_addrmodule)(session_, address)) return known;
  // It may have been loaded since the last look.
  CLC_LIBDW(dwfl_report_begin)(session_);
  CLC_LIBDW(dwfl_linux_proc_report)(session_, getpid());
  CLC_LIBDW(dwfl_report_end)(session_, nullptr, nullptr);
  return CLC_LIBDW(dwfl_addrmodule)(session_, address);
}

}  // namespace clc::layer

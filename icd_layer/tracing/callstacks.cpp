#include "icd_layer/tracing/callstacks.hpp"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <unistd.h>

#include <unordered_map>

#include "common/base/text.hpp"
#include "icd_layer/core/recorder.hpp"

namespace clc::layer {
namespace {

constexpr int kDeepestStack = 128;

// libdw is loaded only for --callstacks, so that other captures bring nothing into the process.
class Symbolizer {
 public:
  Symbolizer() {
    if (library_ == nullptr) {
      recorder().notice("call stacks lack file names and some functions: libdw.so.1 is not installed");
      return;
    }
    callbacks_.find_elf = function<decltype(dwfl_linux_proc_find_elf)>("dwfl_linux_proc_find_elf");
    // The standard search may go to the network, through debuginfod.
    callbacks_.find_debuginfo = [](auto...) { return -1; };
    session_ = function<decltype(dwfl_begin)>("dwfl_begin")(&callbacks_);
  }

  format::Frame describe(void* return_address) {
    // The call itself is the instruction before.
    char* const call = static_cast<char*>(return_address) - 1;
    const auto address = reinterpret_cast<Dwarf_Addr>(call);
    Dl_info info{};
    dladdr(call, &info);
    format::Frame frame;
    if (info.dli_fname != nullptr) frame.module_ = fs::path(info.dli_fname).filename();
    const char* name = info.dli_sname;
    if (Dwfl_Module* const module = module_at(address)) {
      name = function<decltype(dwfl_module_addrname)>("dwfl_module_addrname")(module, address);
      if (Dwfl_Line* const line =
              function<decltype(dwfl_module_getsrc)>("dwfl_module_getsrc")(module, address)) {
        int number = 0;
        const char* file = function<decltype(dwfl_lineinfo)>("dwfl_lineinfo")(line, nullptr, &number, nullptr,
                                                                              nullptr, nullptr);
        frame.file = file != nullptr ? file : "";
        frame.line = number;
      }
    }
    frame.function = name != nullptr
                         ? demangle(name)
                         : fmt::format("{}+{:#x}", frame.module_, call - static_cast<char*>(info.dli_fbase));
    return frame;
  }

 private:
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  Dwfl_Module* module_at(Dwarf_Addr address) {
    if (session_ == nullptr) return nullptr;
    const auto find = function<decltype(dwfl_addrmodule)>("dwfl_addrmodule");
    if (Dwfl_Module* const known = find(session_, address)) return known;
    // It may have been loaded since the last look.
    function<decltype(dwfl_report_begin)>("dwfl_report_begin")(session_);
    function<decltype(dwfl_linux_proc_report)>("dwfl_linux_proc_report")(session_, getpid());
    function<decltype(dwfl_report_end)>("dwfl_report_end")(session_, nullptr, nullptr);
    return find(session_, address);
  }

  void* const library_ = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
  Dwfl_Callbacks callbacks_{};
  Dwfl* session_ = nullptr;
};

struct KnownStacks {
  std::mutex mutex;
  std::unordered_map<Hash, Id, HashHasher> ids;
  Symbolizer symbolizer;
};

bool is_ours_or_the_loaders(const format::Frame& frame) {
  return frame.module_.starts_with("libclcapture.so") || frame.module_.starts_with("libOpenCL.so");
}

}  // namespace

Id current_stack() {
  std::array<void*, kDeepestStack> room;
  const std::span addresses(room.data(), backtrace(room.data(), kDeepestStack));
  auto& known = per_process<KnownStacks>();
  const std::lock_guard lock(known.mutex);
  const auto [entry, is_new] = known.ids.try_emplace(hash128(std::as_bytes(addresses)));
  if (!is_new) return entry->second;

  const OwnTime own_time;
  format::Stack stack;
  stack.id = entry->second = recorder().new_id();
  for (void* const address : addresses) {
    format::Frame frame = known.symbolizer.describe(address);
    if (!is_ours_or_the_loaders(frame))
      stack.frames.push_back(std::make_unique<format::Frame>(std::move(frame)));
  }
  recorder().append(stack);
  return stack.id;
}

}  // namespace clc::layer

#include "replay/worker/local_fill.hpp"

namespace clc::replay {

SourceTree with_local_fill(const SourceTree& tree, const BuildOrder& order, const std::string& options) {
  // A barrier could not stand behind an early return, so the first work-item to arrive does it all.
  std::string macros = fmt::format(
      "#define CLC_FILL(done, start, size) __local int done; if (!done) {{ done = 1; "
      "for (size_t clc_at = 0; clc_at < size; ++clc_at) ((__local uchar*)start)[clc_at] = {}; }}\n"
      "#define {}(name) CLC_FILL(clc_filled_##name, &name, sizeof name)\n"
      "#define {}",
      order.variant.local_fill.value(), frontend::kLocalVariableMark, frontend::kKernelStartMark);
  for (const TypedArgument& argument : order.arguments) {
    if (argument.kind == TypedArgument::Kind::kLocal)
      macros += fmt::format(" CLC_FILL(clc_filled_{0}, {0}, {1})", argument.name, argument.size);
  }
  return {{.text = macros + "\n" +
                   frontend::with_local_marks(frontend::flatten(tree), order.kernel, options,
                                              order.captured_device.macros)}};
}

}  // namespace clc::replay

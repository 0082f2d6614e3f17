#include "common/base/text.hpp"
#include "launch/array_layout.hpp"
#include "launch/reproducer/writers.hpp"

namespace clc::reproducer {
namespace {

std::string npy_file(const ArrayLayout& layout, std::string_view stored) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", layout.dtype,
                                   layout.shape_literal());
  // Version 3.0 is 2.0 with its header in UTF-8. The data starts at a multiple of 64.
  const bool is_ascii = std::ranges::all_of(header, [](unsigned char letter) { return letter < 0x80; });
  const std::string_view magic(is_ascii ? "\x93NUMPY\x02\x00" : "\x93NUMPY\x03\x00", 8);
  header.append(63 - (magic.size() + sizeof(uint32_t) + header.size()) % 64, ' ').push_back('\n');
  const auto length = static_cast<uint32_t>(header.size());
  return std::string(magic)
      .append(text_of(std::as_bytes(std::span(&length, 1))))
      .append(header)
      .append(layout.packed(stored));
}

void write_stretch(const LaunchPlan& plan, const Stretch& stretch, Moment moment, OutputFolder& folder) {
  const std::string stem = stretch.stem_at(moment);
  const std::vector<std::byte> bytes = stretch.read(moment);
  const format::Memory* view = stretch.argument ? plan.arguments[*stretch.argument].memory : nullptr;
  folder.write(stem + ".npy",
               npy_file(ArrayLayout::of_memory(*stretch.type, view, bytes.size()), text_of(bytes)));
  const std::string_view tail = text_of(bytes).substr(bytes.size() - bytes.size() % stretch.type->size);
  if (!tail.empty() && (view == nullptr || view->kind != format::MemoryKind::Image))
    folder.write(stem + ".tail.npy",
                 npy_file(ArrayLayout::of_memory(*untyped_bytes(), nullptr, tail.size()), tail));
}

}  // namespace

void write_npy_arrays(const LaunchPlan& plan, OutputFolder& folder) {
  std::string index = join(plan.description(), "\n") + "\n\n";
  for (size_t position = 0; position < plan.arguments.size(); ++position) {
    const TypedArgument& argument = plan.arguments[position];
    const bool is_value = argument.kind == TypedArgument::Kind::kValue;
    const bool has_memory = argument.memory != nullptr && argument.kind != TypedArgument::Kind::kForeign;
    index += fmt::format("arg{}: {}{}\n", position, plan.declaration(position),
                         is_value || has_memory ? "" : " (no data)");
    if (!is_value) continue;
    folder.write(fmt::format("arg{}.npy", position),
                 npy_file(ArrayLayout::of_value(argument), argument.bytes));
  }
  for (const Stretch& each : plan.stretches) {
    const Stretch stretch{each.as_indexed(), each.stem, each.allocation};
    if (!stretch.argument)
      index += stretch.stem + ": " +
               (stretch.role == MemoryRange::Role::kBeforePointer
                    ? comment_text(stretch.name)
                    : "memory that the kernel can reach through no argument") +
               "\n";
    write_stretch(plan, stretch, Moment::kBefore, folder);
    if (stretch.after) write_stretch(plan, stretch, Moment::kAfter, folder);
  }
  if (const std::string reason = plan.why_unverifiable(); !reason.empty()) {
    index += "\nNote: " + comment_text(reason) + "\n";
  }
  folder.write("README.txt", index);
}

}  // namespace clc::reproducer

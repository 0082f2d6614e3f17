#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "frontend/text/directives.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/passed_options.hpp"
#include "launch/reproducer/writers.hpp"

namespace clc::reproducer {
namespace {

using ArgumentKind = TypedArgument::Kind;

[[noreturn]] void refuse_simulation(const LaunchPlan& plan, std::string_view what) {
  fail("launch {} has {}, which a .sim file cannot express; use --format c, and run that under oclgrind",
       plan.launch.number, what);
}

void check_expressible(const LaunchPlan& plan, const format::Program& program) {
  if (program.build.origin == format::Origin::Linked) refuse_simulation(plan, "a linked program");
  if (program.build.origin != format::Origin::Source) refuse_simulation(plan, "a program with no source");
  for (const TypedArgument& argument : plan.arguments) {
    if (argument.kind == ArgumentKind::kImage) refuse_simulation(plan, "an image");
    if (argument.kind == ArgumentKind::kSampler) refuse_simulation(plan, "a sampler");
  }
  for (const Stretch& stretch : plan.stretches) {
    const bool is_over_pointers = format::is_pointer_memory(stretch.allocation->kind);
    if (is_over_pointers &&
        (stretch.memory == stretch.allocation || plan.holds_pointer_into(*stretch.allocation)))
      refuse_simulation(plan, "SVM or USM pointers");
    for (const Stretch* other = plan.stretches.data(); other != &stretch; ++other) {
      const bool overlap =
          other->offset < stretch.offset + stretch.size() && stretch.offset < other->offset + other->size();
      if (other->allocation == stretch.allocation && overlap)
        refuse_simulation(plan, "arguments that share memory");
    }
  }
  const format::Site& site = *plan.launch.site;
  if (std::ranges::any_of(site.offset, [](uint64_t offset) { return offset != 0; })) {
    refuse_simulation(plan, "a global offset");
  }
  for (size_t axis = 0; axis < std::min(site.local.size(), site.global.size()); ++axis) {
    if (site.local[axis] == 0 || site.global[axis] % site.local[axis] != 0) {
      refuse_simulation(plan, "work-groups of unequal size");
    }
  }
}

// A .sim file has no place for options, so macros go into the source.
std::string simulated_source(const LaunchPlan& plan, const format::Program& program) {
  std::string macros;
  for (const frontend::BuildOption& option :
       frontend::parse_options(program.build.options, quirks_of(program)))
    macros += option.as_directive();
  const SourceTree tree = plan.capture.source_tree(program);
  if (std::ranges::any_of(tree, [](const SourceFile& file) { return !file.findable.empty(); }))
    refuse_simulation(plan, "__has_include behind a macro");
  std::string source = frontend::without_line_markers(frontend::flatten(tree));
  if (source.starts_with(frontend::kByteOrderMark)) source.erase(0, frontend::kByteOrderMark.size());
  // Every simulation has three dimensions.
  if (source.find("get_work_dim") != std::string::npos) {
    macros += fmt::format("#define get_work_dim() {}u\n", plan.launch.site->global.size());
  }
  if (!macros.empty() && source.find("__LINE__") != std::string::npos) macros += "#line 1\n";
  return macros + source;
}

std::string simulator_command(const format::Program& program) {
  std::vector<std::string> options;
  for (const frontend::BuildOption& option :
       frontend::parse_options(passed_options(program.build.options, quirks_of(program)).text)) {
    if (option.flag == "-cl-std=" || option.flag == "-cl-single-precision-constant" ||
        option.flag == "-cl-fast-relaxed-math") {
      // Oclgrind 21.10 cannot build anything as OpenCL C 3.0.
      options.push_back(option.flag + (lowercase(option.value).starts_with("cl3") ? "CL2.0" : option.value));
    }
  }
  const std::string flag = options.empty() ? "" : "--build-options " + shell_quote(join(options, " ")) + " ";
  return comment_text("oclgrind-kernel " + flag + "launch.sim");
}

std::string three_extents(std::vector<uint64_t> size) {
  size.resize(3, 1);
  return fmt::format("{} {} {}\n", size[0], size[1], size[2]);
}

// The type in which the simulator can read these bytes exactly: their own, or else unsigned integers.
Scalar simulated_scalar(const Type& type, ByteView data) {
  const bool is_plain = type.kind == Type::Kind::kScalar || type.kind == Type::Kind::kVector;
  if (!is_plain || type.scalar == Scalar::kPointer || data.size() % size_of(type.scalar) != 0)
    return Scalar::kU8;
  if (type.scalar == Scalar::kF16) return Scalar::kU16;
  for (size_t at = 0; is_floating(type.scalar) && at < data.size(); at += size_of(type.scalar)) {
    if (!std::isfinite(scalar_as_double(type.scalar, &data[at]))) {
      return type.scalar == Scalar::kF32 ? Scalar::kU32 : Scalar::kU64;
    }
  }
  return type.scalar;
}

std::string simulated_data(Scalar scalar, ByteView data, bool dump) {
  constexpr size_t kValuesOnALine = 16;
  const size_t step = size_of(scalar);
  std::string text = fmt::format("<size={} {}{}", data.size(), name_of(scalar), dump ? " dump" : "");
  if (data.size() > step && text_of(data.subspan(step)) == text_of(data.first(data.size() - step))) {
    return text + " fill=" + format_scalar(scalar, data.data()) + ">\n";
  }
  text += ">";
  for (size_t at = 0; at < data.size(); at += step) {
    text += (at / step % kValuesOnALine == 0 ? "\n" : " ") + format_scalar(scalar, &data[at]);
  }
  return text + "\n";
}

// As oclgrind-kernel prints an argument that is marked "dump".
std::string expected_dump(const std::string& name, Scalar scalar, ByteView data) {
  std::string text = fmt::format("\nArgument '{}': {} bytes\n", name, data.size());
  for (size_t index = 0; index < data.size() / size_of(scalar); ++index) {
    const std::byte* value = &data[index * size_of(scalar)];
    text += fmt::format("  {}[{}] = {}\n", name, index,
                        is_floating(scalar) ? fmt::format("{:g}", scalar_as_double(scalar, value))
                                            : format_scalar(scalar, value));
  }
  return text + "\n";
}

std::string simulated_argument(const LaunchPlan& plan, size_t index, std::string& expected) {
  const TypedArgument& argument = plan.arguments[index];
  if (argument.kind == ArgumentKind::kNull) return "<null uchar>\n";
  if (argument.kind == ArgumentKind::kLocal) return fmt::format("<size={} uchar>\n", argument.size);
  if (argument.kind == ArgumentKind::kValue) {
    const ByteView value = bytes_of(argument.bytes);
    return simulated_data(simulated_scalar(*argument.type, value), value, false);
  }
  const Stretch& stretch = *std::ranges::find(plan.stretches, std::optional(index), &Stretch::argument);
  const std::vector<std::byte> before = stretch.read(Moment::kBefore);
  const Scalar scalar = simulated_scalar(*argument.type, before);
  const bool dump = stretch.changed();
  if (dump) expected += expected_dump(printable(argument.name), scalar, stretch.read(Moment::kAfter));
  return simulated_data(scalar, before, dump);
}

}  // namespace

void write_oclgrind_simulation(const LaunchPlan& plan, OutputFolder& folder) {
  const format::Program& program = plan.runnable_program();
  check_expressible(plan, program);
  folder.write("kernel.cl", simulated_source(plan, program));

  const std::string unverified = plan.why_unverifiable();
  std::string text;
  for (const std::string& line : plan.description()) text += "# " + line + "\n";
  if (const std::string dropped = passed_options(program.build.options, quirks_of(program)).remark();
      !dropped.empty())
    text += "# " + comment_text(dropped) + "\n";
  text += fmt::format("#\n#   {}\n#\n# {}\n\n", simulator_command(program),
                      unverified.empty()
                          ? "Run it in this folder. It prints the buffers that the launch changed, "
                            "and expected.txt has what was captured."
                          : "Run it in this folder. Note: " + comment_text(unverified));
  const format::Site& site = *plan.launch.site;
  text += "kernel.cl\n" + printable(plan.kernel.name) + "\n" + three_extents(site.global) +
          three_extents(site.local);
  std::string expected;
  for (size_t index = 0; index < plan.arguments.size(); ++index) {
    text += "\n# " + plan.declaration(index) + "\n" + simulated_argument(plan, index, expected);
  }
  folder.write("launch.sim", text);
  if (unverified.empty()) folder.write("expected.txt", expected);
}

}  // namespace clc::reproducer

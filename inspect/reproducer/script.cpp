#include "inspect/reproducer/script.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <cmath>

#include "common/c_literal.hpp"
#include "common/cl_names.hpp"
#include "common/compare.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "common/values.hpp"
#include "inspect/reproducer/field_table.hpp"
#include "inspect/reproducer/program_files.hpp"

namespace clc::inspect {
namespace {

using format::Memory;
using format::MemoryKind;
using frontend::TypedArgument;
using std::to_string;

constexpr size_t kMaxLinkedPrograms = 1000;

// A scalar in decimal, if that gives the same bits back in both languages.
std::optional<std::string> exact_digits(const Type& type, ByteView value) {
  if (type.kind != Type::Kind::kScalar || type.scalar == Scalar::kF16) return std::nullopt;
  const std::string digits = format_scalar(type.scalar, value.data());
  if (!is_floating(type.scalar)) {
    return scalar_bits(type.scalar, value.data()) == uint64_t{1} << 63 ? std::nullopt : std::optional(digits);
  }
  const double number = scalar_as_double(type.scalar, value.data());
  const double parsed = std::strtod(digits.c_str(), nullptr);
  const double stored = type.scalar == Scalar::kF32 ? static_cast<float>(parsed) : parsed;
  if (!std::isfinite(number) || stored != number) return std::nullopt;
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

class ScriptWriter {
 public:
  ScriptWriter(const LaunchPlan& plan, const Language& language, OutputFolder& folder)
      : plan_(plan), language_(language), folder_(folder) {}

  std::vector<std::string> run() {
    const std::string program = add_program(plan_.runnable_program());
    declare("cl_kernel", "kernel", "create_kernel", {program, c_string_literal(plan_.kernel.name)});
    paragraph();
    add_memory();
    paragraph();
    for (size_t index = 0; index < plan_.arguments.size(); ++index) add_argument(index);
    if (!plan_.launch.snapshot->inputs.indirect.empty()) call("reach_all_svm", {"kernel"});
    add_launch();
    paragraph();
    add_checks();
    return std::move(lines_);
  }

 private:
  static std::string expression(std::string_view function, std::vector<std::string> arguments) {
    std::erase(arguments, "");
    return fmt::format("{}({})", function, join(arguments, ", "));
  }

  void declare(std::string_view c_type, const std::string& variable, std::string_view function,
               const std::vector<std::string>& arguments) {
    lines_.push_back(language_.statement(c_type, variable, expression(function, arguments)));
  }

  void call(std::string_view function, const std::vector<std::string>& arguments) {
    declare("", "", function, arguments);
  }

  void remark(const std::string& text) { lines_.back() += "  " + language_.comment(text); }

  void paragraph() {
    if (!lines_.back().empty()) lines_.emplace_back();
  }

  std::string constant(uint32_t value, std::string_view group) const {
    return language_.constants(constant_name(value), group, value);
  }

  // The host's flags are left out: they would keep the data from being loaded and checked.
  std::string access_flags(const Memory& memory, uint64_t also = 0) const {
    const uint64_t flags = memory.flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | also);
    return language_.constants(memory_flag_names(flags), also == 0 ? "mem_flags" : "svm_mem_flags", flags);
  }

  std::string add_program(const format::Program& program) {
    const auto [entry, is_new] = programs_.try_emplace(&program);
    if (!is_new && !entry->second.empty()) return entry->second;
    if (!is_new || programs_.size() > kMaxLinkedPrograms) fail("the program's links do not come to an end");
    std::vector<std::string> inputs;
    for (const format::Program* input : program.inputs) inputs.push_back(add_program(input->portable()));
    const std::string suffix = &program == &plan_.runnable_program() ? "" : to_string(++parts_);
    const std::string variable = suffix.empty() ? "program" : "part" + suffix;
    if (program.build.origin == format::Origin::Linked) {
      declare("cl_program", variable, "link_programs",
              {language_.length(inputs.size()), language_.list("cl_program", inputs),
               c_string_literal(program.build.options)});
    } else {
      add_built_program(program, variable, suffix.empty() ? "kernel" : variable);
    }
    return entry->second = variable;
  }

  void add_built_program(const format::Program& program, const std::string& variable,
                         const std::string& stem) {
    const format::Build& build = program.build;
    std::string options = build.options;
    if (build.origin == format::Origin::BuiltIn || build.files.empty()) {
      fail("launch {} cannot be run again: its kernel is built into the driver", plan_.launch.number);
    } else if (build.origin == format::Origin::Source) {
      options = write_source_files(plan_.capture.source_tree(program), options, stem, folder_);
      declare("cl_program", variable, "program_from_source", {c_string_literal(stem + ".cl")});
    } else {
      const bool is_il = build.origin == format::Origin::Il;
      const auto device = std::ranges::find(build.devices, plan_.process.device_of(plan_.launch).id);
      const size_t position = is_il ? 0 : device - build.devices.begin();
      const std::string name = stem + (is_il ? ".spv" : ".bin");
      folder_.write(name, plan_.capture.read_program_file(
                              build.files[position < build.files.size() ? position : 0]->file));
      declare("cl_program", variable, is_il ? "program_from_spirv" : "program_from_binary",
              {c_string_literal(name)});
    }
    for (const auto& constant : build.specializations) {
      call("specialize",
           {variable, to_string(constant->id), language_.bytes(std::as_bytes(std::span(constant->value)))});
    }
    if (build.compile_only && build.origin == format::Origin::Binary) return;
    call(build.compile_only ? "compile_program" : "build_program", {variable, c_string_literal(options)});
  }

  std::string new_memory(std::string_view noun, const std::vector<std::string>& arguments) {
    std::string variable = fmt::format("{}{}", noun, memory_count_++);
    declare("Memory*", variable, fmt::format("create_{}", noun), arguments);
    return variable;
  }

  std::string new_sub_buffer(const std::string& parent, const Memory& view, const std::string& flags) {
    return new_memory("sub_buffer", {parent, flags, to_string(view.offset), to_string(view.size)});
  }

  std::string new_image(const Memory& image, const std::string& beneath, uint64_t row_pitch) {
    return new_memory("image", {beneath, access_flags(image), constant(image.image_type, "mem_object_type"),
                                constant(image.channel_order, "channel_order"),
                                constant(image.channel_type, "channel_type"), to_string(image.width),
                                to_string(image.height), to_string(std::max(image.depth, image.layers)),
                                to_string(row_pitch)});
  }

  std::string new_allocation(const Memory& memory) {
    if (memory.kind == MemoryKind::Image) return new_image(memory, language_.null(), 0);
    if (memory.kind == MemoryKind::Buffer) {
      return new_memory("buffer", {access_flags(memory), to_string(memory.size)});
    }
    const bool is_usm = memory.kind != MemoryKind::Svm;
    std::string variable = new_memory(
        "svm", {is_usm ? language_.constants("CL_MEM_READ_WRITE", "svm_mem_flags", CL_MEM_READ_WRITE)
                       : access_flags(memory, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS),
                to_string(memory.size), to_string(is_usm ? 0 : memory.alignment),
                fmt::format("{:#x}", memory.address)});
    if (is_usm) remark("the application used USM");
    return variable;
  }

  std::string new_view(const Memory& view, const Memory& allocation) {
    std::string beneath = variable_of(allocation);
    if (format::is_pointer_memory(allocation.kind)) {
      beneath = new_memory("buffer_over_svm",
                           {beneath, access_flags(view), to_string(view.offset), to_string(view.size)});
    } else if (view.kind == MemoryKind::Buffer || view.offset != 0) {
      beneath = new_sub_buffer(beneath, view, view.kind == MemoryKind::Buffer ? access_flags(view) : "0");
    }
    if (view.kind == MemoryKind::Buffer) return beneath;
    const bool has_rows = allocation.kind != MemoryKind::Image && view.image_type == CL_MEM_OBJECT_IMAGE2D;
    return new_image(view, beneath, has_rows ? view.row_pitch : 0);
  }

  std::string variable_of(const Memory& memory) {
    if (const auto known = memory_.find(&memory); known != memory_.end()) return known->second;
    const Memory& allocation = plan_.process.memory.at(memory.allocation);
    if (allocation.allocation != allocation.id) fail("the capture's memory records contradict each other");
    std::string variable = &memory == &allocation ? new_allocation(memory) : new_view(memory, allocation);
    return memory_[&memory] = variable;
  }

  // Without the arguments that repeat an earlier one.
  std::vector<Stretch> distinct_stretches() const {
    std::vector<Stretch> distinct;
    for (const Stretch& stretch : plan_.stretches) {
      const auto is_same = [&](const Stretch& other) {
        return other.allocation == stretch.allocation && other.offset == stretch.offset &&
               other.size == stretch.size && other.type->name == stretch.type->name;
      };
      if (stretch.size > 0 && std::ranges::none_of(distinct, is_same)) distinct.push_back(stretch);
    }
    return distinct;
  }

  static std::string data_file(const Stretch& stretch, Moment moment) {
    return fmt::format("data/{}.{}.bin", stretch.stem, moment == Moment::kBefore ? "before" : "after");
  }

  std::string write_data(const Stretch& stretch, Moment moment) {
    folder_.write(data_file(stretch, moment), text_of(plan_.read(stretch, moment)));
    return data_file(stretch, moment);
  }

  void add_memory() {
    for (const Stretch& stretch : plan_.stretches) {
      variable_of(stretch.argument ? *plan_.arguments[*stretch.argument].memory : *stretch.allocation);
    }
    for (const Stretch& stretch : distinct_stretches()) {
      call("load", {variable_of(*stretch.allocation), to_string(stretch.offset),
                    c_string_literal(write_data(stretch, Moment::kBefore))});
    }
  }

  void add_argument(size_t index) {
    using Kind = TypedArgument::Kind;
    const TypedArgument& argument = plan_.arguments[index];
    const std::string position = "kernel, " + to_string(index);
    std::string note = plan_.declaration(index);
    if (argument.kind == Kind::kValue) {
      const ByteView value = bytes_of(argument.bytes);
      const auto digits = exact_digits(*argument.type, value);
      call("set_value",
           {position, digits ? language_.number(argument.type->scalar, *digits) : language_.bytes(value)});
      if (!digits) note += " = " + comment_text(format_value(*argument.type, value));
    } else if (argument.kind == Kind::kLocal) {
      call("set_local", {position, to_string(argument.size)});
    } else if (argument.kind == Kind::kPointer) {
      call("set_pointer", {position, variable_of(*argument.memory), to_string(argument.offset)});
    } else if (argument.kind == Kind::kSampler) {
      const format::Sampler& sampler = *argument.sampler;
      call("set_sampler",
           {position, sampler.normalized ? "1" : "0", constant(sampler.addressing, "addressing_mode"),
            constant(sampler.filter, "filter_mode")});
    } else {
      call("set_memory",
           {position, argument.memory != nullptr ? variable_of(*argument.memory) : language_.null()});
    }
    remark(note);
  }

  std::string work_size(const std::vector<uint64_t>& size) const {
    std::vector<std::string> extents;
    for (const uint64_t extent : size) extents.push_back(to_string(extent));
    return size.empty() ? language_.null() : language_.list("size_t", extents);
  }

  void add_launch() {
    const format::Site& site = *plan_.launch.site;
    call("launch", {"kernel", language_.length(site.global.size()), work_size(site.offset),
                    work_size(site.global), work_size(site.local)});
    remark("offset, global, local");
  }

  std::string fields_variable(const Type& type) {
    std::vector<std::string> rows;
    for (const FieldRun& run : field_runs(type)) {
      rows.push_back(fmt::format("{}, '{}', {}, {}, {}, {}, {}", c_string_literal(printable(run.path)),
                                 kind_letter(run.scalar), size_of(run.scalar), run.offset, run.count,
                                 run.stride, default_rtol(run.scalar)));
    }
    const auto [entry, is_new] = tables_.try_emplace(rows, "fields" + to_string(tables_.size()));
    if (!is_new) return entry->second;
    lines_.push_back(
        language_.comment(comment_text(type.name) + ": name, kind, size, offset, count, stride, rtol"));
    for (std::string& line : language_.field_table(entry->second, rows)) lines_.push_back(std::move(line));
    return entry->second;
  }

  void add_checks() {
    if (const std::string reason = plan_.why_unverified(); !reason.empty()) {
      return call("return unverified", {c_string_literal(printable(reason))});
    }
    const std::vector<Stretch> stretches = distinct_stretches();
    for (const Stretch& stretch : stretches) fields_variable(*stretch.type);
    for (const Stretch& stretch : stretches) {
      const std::string name = stretch.argument ? plan_.arguments[*stretch.argument].name : stretch.stem;
      const std::string expected =
          plan_.changed(stretch) ? write_data(stretch, Moment::kAfter) : data_file(stretch, Moment::kBefore);
      call("check",
           {c_string_literal(printable(name)), variable_of(*stretch.allocation), to_string(stretch.offset),
            c_string_literal(expected), to_string(stretch.type->size), fields_variable(*stretch.type)});
    }
    const std::optional<std::string> doubt = plan_.process.concurrent_writer(plan_.launch);
    call("return verdict", {doubt ? c_string_literal(printable(*doubt)) : language_.null()});
  }

  const LaunchPlan& plan_;
  const Language& language_;
  OutputFolder& folder_;
  std::vector<std::string> lines_;
  std::map<const format::Program*, std::string> programs_;
  size_t parts_ = 0;
  std::map<const Memory*, std::string> memory_;
  size_t memory_count_ = 0;
  std::map<std::vector<std::string>, std::string> tables_;
};

}  // namespace

std::vector<std::string> write_script(const LaunchPlan& plan, const Language& language,
                                      OutputFolder& folder) {
  return ScriptWriter(plan, language, folder).run();
}

std::vector<std::string> script_heading(const LaunchPlan& plan, const std::string& command) {
  std::vector<std::string> lines = plan.description();
  lines.insert(
      lines.end(),
      {"", "  " + command + " [DEVICE]", "",
       "DEVICE is a number or part of a name. The exit status is 0 if the result is the captured one,",
       "1 if it is wrong or OpenCL fails, 2 if a file or the device is missing, and 3 if there is no "
       "verdict."});
  return lines;
}

}  // namespace clc::inspect

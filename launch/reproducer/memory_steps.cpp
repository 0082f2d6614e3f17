#include <CL/cl.h>

#include <algorithm>

#include "common/base/c_literal.hpp"
#include "common/base/error.hpp"
#include "common/opencl/cl_names.hpp"
#include "launch/reproducer/script.hpp"

namespace clc::reproducer {
namespace {

using format::Memory;
using format::MemoryKind;
using std::to_string;

class MemorySteps {
 public:
  explicit MemorySteps(Script& script) : script_(script) {}

  // Creates it, and what lies beneath it, unless that is done.
  std::string variable_of(const Memory& memory) {
    if (const auto known = script_.variables.find(&memory); known != script_.variables.end())
      return known->second;
    const Memory& allocation = plan_.process.memory.at(memory.allocation);
    if (allocation.allocation != allocation.id) fail("the capture's memory records contradict each other");
    std::string variable = &memory == &allocation ? new_allocation(memory) : new_view(memory, allocation);
    return script_.variables[&memory] = variable;
  }

 private:
  void refuse(std::string_view what) const {
    fail("launch {} has {}, which a reproducer cannot express; use clreplay", plan_.launch.number, what);
  }

  // The host's flags are left out: they would keep the data from being loaded and checked.
  std::string access_flags(const Memory& memory, uint64_t also = 0) const {
    const uint64_t flags = memory.flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | also);
    return language_.constants(memory_flag_names(flags), also == 0 ? "mem_flags" : "svm_mem_flags", flags);
  }

  std::string new_memory(std::string_view noun, const std::vector<std::string>& arguments) {
    std::string variable = fmt::format("{}{}", noun, script_.memory_count++);
    script_.declare("Memory*", variable, fmt::format("create_{}", noun), arguments);
    return variable;
  }

  std::string new_sub_buffer(const std::string& parent, const Memory& view, const std::string& flags) {
    return new_memory("sub_buffer", {parent, flags, to_string(view.offset), to_string(view.size)});
  }

  std::string new_image(const Memory& image, const std::string& beneath, uint64_t row_pitch) {
    return new_memory(
        "image",
        {beneath, access_flags(image), script_.constant(image.image_type, "mem_object_type"),
         script_.constant(image.channel_order, "channel_order"),
         script_.constant(image.channel_type, "channel_type"), to_string(image.width),
         to_string(image.height), to_string(std::max(image.depth, image.layers)), to_string(row_pitch)});
  }

  std::string new_allocation(const Memory& memory) {
    if (memory.kind == MemoryKind::Image) return new_image(memory, language_.null(), 0);
    if (memory.kind == MemoryKind::Buffer) {
      return new_memory("buffer", {access_flags(memory), to_string(memory.size)});
    }
    if (!memory.variable.empty()) refuse("a program-scope variable that the host accessed");
    const bool is_usm = format::is_usm(memory.kind);
    const bool is_svm = memory.kind == MemoryKind::Svm;
    std::string variable = new_memory(
        "svm", {!is_svm ? language_.constants("CL_MEM_READ_WRITE", "svm_mem_flags", CL_MEM_READ_WRITE)
                        : access_flags(memory, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS),
                to_string(memory.size), to_string(memory.alignment), fmt::format("{:#x}", memory.address)});
    if (!is_svm)
      script_.remark(is_usm ? "the application used USM" : "the application used a buffer's device address");
    return variable;
  }

  std::string new_view(const Memory& view, const Memory& allocation) {
    std::string beneath = variable_of(allocation);
    if (format::is_pointer_memory(allocation.kind)) {
      if (view.kind == MemoryKind::Image) refuse("an image over memory that has an address");
      return beneath;
    }
    if (view.kind == MemoryKind::Buffer || view.offset != 0) {
      beneath = new_sub_buffer(beneath, view, view.kind == MemoryKind::Buffer ? access_flags(view) : "0");
    }
    if (view.kind == MemoryKind::Buffer) return beneath;
    const bool has_rows = allocation.kind != MemoryKind::Image && view.image_type == CL_MEM_OBJECT_IMAGE2D;
    return new_image(view, beneath, has_rows ? view.row_pitch : 0);
  }

  Script& script_;
  const LaunchPlan& plan_ = *script_.plan;
  const Language& language_ = script_.language;
};

}  // namespace

std::string memory_variable(Script& script, const format::Memory& memory) {
  return MemorySteps(script).variable_of(memory);
}

void add_memory_steps(Script& script) {
  for (const Stretch& stretch : script.plan->stretches) {
    memory_variable(
        script, stretch.argument ? *script.plan->arguments[*stretch.argument].memory : *stretch.allocation);
  }
  for (const Stretch& stretch : script.plan->distinct_stretches()) {
    script.call("load", {script.variables.at(stretch.allocation), to_string(stretch.offset),
                         script.data_file(stretch, Moment::kBefore)});
  }
}

}  // namespace clc::reproducer

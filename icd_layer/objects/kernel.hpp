#pragma once

#include "icd_layer/objects/memory.hpp"
#include "icd_layer/objects/program.hpp"
#include "launch/typed_argument.hpp"

namespace clc::layer {

struct Slot {
  format::Argument argument;
  std::shared_ptr<Memory> memory;
  bool is_device_queue = false;
  const char* unknown_function = nullptr;  // that set it, or made the object that it is

  // Whether its value could be memory that the layer did not see being made.
  bool may_be_unknown_handle() const;
  // A struct passed by value may hold pointers, which drivers for CPUs follow without being told.
  std::vector<std::shared_ptr<Memory>> pointers_in_value() const;
};

// All that a launch takes from its cl_kernel. A clone or a command buffer copies it.
struct KernelState {
  // These mirror calls that the driver has accepted.
  void set_argument(cl_uint index, size_t size, const void* value);
  void set_pointer(cl_uint index, const void* pointer);
  void set_address(cl_uint index, cl_ulong address);
  void set_execution_info(cl_uint name, size_t size, const void* value);
  // `index` is the function's second argument, which is that of a kernel's argument if it sets one.
  void set_unknown(const char* function, cl_uint index);

  Id origin = 0;  // of the kernel object that it began in: equal origins mean the same function and builds
  std::string name;
  std::shared_ptr<Program> program;  // null if the layer did not see it being made
  Builds builds;
  std::vector<Slot> slots;

  // What it may reach other than through its arguments.
  std::map<cl_kernel_exec_info, std::vector<uintptr_t>> declared_pointers;
  std::set<format::MemoryKind> indirect_kinds;
  bool uses_system_memory = false;
  std::string unknown_setting;
};

// For what an unknown extension has made, in case it becomes an argument. `function` must stay valid.
void add_foreign_object(const void* handle, const char* function);

// A kernel's arguments as the journal has them, usually with no allocation.
class PackedArguments {
 public:
  explicit PackedArguments(const KernelState& kernel);
  std::string_view bytes() const { return bytes_; }

 private:
  std::array<char, 1024> usual_room_;
  std::unique_ptr<char[]> more_room_;
  std::string_view bytes_;
};

class KernelChange;

struct Kernel : Object {
  // Describes a new kernel, or one that the layer did not see being made. Null if the handle is not one.
  static Kernel* adopt(const Api& api, cl_kernel handle);
  static Kernel* find_or_adopt(const Api& api, cl_kernel handle) {
    Kernel* const known = handles<Kernel>().find(handle);
    return known != nullptr ? known : adopt(api, handle);
  }

  KernelState state;
  std::shared_ptr<KernelChange> change;  // that the user asked for; shared with its clones
};

// None if the driver does not tell.
DriverParameters ask_for_parameters(const Api& api, cl_kernel handle, cl_uint count);

// The id of the kernel's record for this build, which may be null.
Id kernel_record_id(const std::string& name, Build* build);

}  // namespace clc::layer

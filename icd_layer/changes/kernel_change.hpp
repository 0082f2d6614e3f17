#pragma once

#include "icd_layer/changes/substitute_program.hpp"
#include "icd_layer/objects/kernel.hpp"

namespace clc::layer {

// Whether the user asked for any. Read once, since every launch looks.
inline bool has_changes = false;

// What --replace, --options, --local and --global make of one kernel object.
class KernelChange {
 public:
  // Null if none of them is about this new kernel. If its program is changed, `handle` becomes that of a
  // substitute, and the application's own kernel stays behind it.
  static std::shared_ptr<KernelChange> apply(const Api& api, cl_kernel& handle);
  // Null for a kernel with none.
  static KernelChange* of(cl_kernel handle) {
    const Kernel* const kernel = has_changes ? handles<Kernel>().find(handle) : nullptr;
    return kernel != nullptr ? kernel->change.get() : nullptr;
  }

  KernelChange(const Api& api, cl_kernel original, std::shared_ptr<Program> program);
  KernelChange(const KernelChange&) = delete;
  ~KernelChange();

  // Null unless it has a substitute.
  cl_kernel original() const { return code_change_ != nullptr ? original_ : nullptr; }

  // Makes a launch of it with the changed sizes, or if the driver refuses those, with the application's.
  using Enqueue = std::function<cl_int(const size_t* global, const size_t* local)>;
  cl_int launch(cl_kernel handle, cl_command_queue queue, cl_uint dimensions, const size_t* global,
                const size_t* local, const Enqueue& enqueue);
  // For a launch whose sizes cannot be changed, as `why` says.
  void note_fixed_launch(const std::string& why);

 private:
  std::vector<const Change*> changes_of(Change::Kind kind) const;
  const Change* last_of(Change::Kind kind);
  const Change* replacement();
  cl_kernel make_substitute();
  cl_kernel create_from(const SubstituteProgram& substitute, const Change& change);
  void note_replaced_program(const Change& replacement);
  std::string not_applied(const Change& change, const std::string& why) const;
  // A kernel that is never launched is not worth a word.
  void announce();
  void report_sizes(const std::string& obstacle);

  const Api& api_;
  cl_kernel original_;
  const std::shared_ptr<Program> program_;
  const std::string name_;
  std::shared_ptr<Build> build_;
  const Change* code_change_ = nullptr;  // that gave it a substitute
  const Change* local_ = nullptr;
  const Change* global_ = nullptr;
  std::vector<std::string> notices_;
  std::once_flag announced_;
  std::once_flag resized_;
  std::mutex growth_mutex_;  // while local-memory arguments are larger than the application set them
};

}  // namespace clc::layer

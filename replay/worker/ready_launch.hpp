#pragma once

#include "replay/worker/session.hpp"

namespace clc::replay {

// One build of a kernel, which all of its launches in a workload share. Failures throw Refusal.
struct BuiltKernel {
  // `anew` starts from the initial values of program-scope variables.
  BuiltKernel(Session& session, const CapturedLaunch& captured, const Variant& variant,
              const SourceEdit& source, bool anew);
  // Of a program with probes, whose further arguments are the caller's to set.
  BuiltKernel(cl_program probed, const std::string& name);

  // Gives a probed one new memory with these contents, as its last argument.
  void give_probe_memory(const Device& device, ByteView contents);
  void read_probe_memory(const Device& device, size_t offset, std::span<std::byte> into) const;

  KernelHandle handle;
  cl_program program = nullptr;
  double build_ns = 0;
  std::map<const format::Sampler*, SamplerHandle> samplers;
  std::vector<format::Id> declared;  // the allocations that it may reach through pointers
  MemoryHandle probe_memory;
};

struct RunTime {
  double host_ns = 0;
  double device_ns = 0;  // 0 if the driver does not say

  // No kernel ends in a few nanoseconds, or takes longer than the host waited for it.
  bool is_credible() const { return device_ns >= 10 && device_ns <= 1.1 * host_ns + 1e4; }
  double best_ns() const { return is_credible() ? device_ns : host_ns; }
};

// One launch, as a variant has it. Failures throw Refusal.
class ReadyLaunch {
 public:
  ReadyLaunch(Session& session, const CapturedLaunch& captured, const Variant& variant, BuiltKernel& kernel);

  const TypedArgument& argument(size_t index) const {
    return edited_.contains(index) ? edited_.at(index) : captured.arguments[index];
  }
  // Of a local-memory argument.
  uint64_t local_bytes(size_t index) const;
  void set_arguments() const;
  // Gives a by-value argument other bytes, in which pointers have their captured values.
  void set_value(size_t index, std::string bytes) const;
  // These need its arguments set.
  void enqueue(cl_event* event) const;
  // Alone, and to its end.
  RunTime run();

  const CapturedLaunch& captured;
  BuiltKernel& kernel;
  const WorkSize global;
  const WorkSize local;

 private:
  void set_plain_argument(size_t index) const;
  void copy_variables(bool into_program) const;
  void check_limits() const;
  [[noreturn]] void explain_refusal(cl_int status) const;
  std::string flags_to_fit(uint64_t most_items) const;

  Session& session_;
  EditedArguments edited_;
  bool has_run_ = false;
};

}  // namespace clc::replay

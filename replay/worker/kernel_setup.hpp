#pragma once

#include "replay/worker/session.hpp"

namespace clc::replay {

// A kernel with its arguments set.
struct ReadyKernel {
  KernelHandle handle;
  cl_program program = nullptr;
  std::vector<SamplerHandle> samplers;
  LaunchMemory::Variables variables;
  WorkSize global;
  WorkSize local;
  EditedArguments edited;
  double build_ns = 0;
  bool has_run = false;
};

// Makes and launches the kernel of one captured launch, whoever holds its memory. Failures throw Refusal.
class KernelSetup {
 public:
  // Gives the pointers within a value their places on the device.
  using Relocate = std::function<void(std::span<std::byte>)>;

  KernelSetup(Session& session, const CapturedLaunch& captured, const SourceEdit& source, Relocate relocate);

  // Sets all arguments but memory. `anew` starts from the initial values of program-scope variables.
  ReadyKernel prepare(const Variant& variant, bool anew) const;
  // Gives a by-value argument other bytes, in which pointers have their captured values.
  void set_value(const ReadyKernel& kernel, size_t index, std::string bytes) const;
  // As the variant has it.
  const TypedArgument& argument_of(const ReadyKernel& kernel, size_t index) const;
  // Whether the program has variables that one run leaves changed for the next.
  bool has_state() const;

  void enqueue(const ReadyKernel& kernel, cl_event* event) const;
  // Alone, and to its end.
  EventHandle run(ReadyKernel& kernel) const;

 private:
  KernelHandle create_kernel(const BuiltProgram& program, const Variant& variant) const;
  std::vector<uint64_t> local_size(cl_kernel kernel, const Variant& variant) const;
  void set_plain_argument(ReadyKernel& kernel, size_t index) const;
  std::string relocated_value(const TypedArgument& argument, std::string bytes) const;
  void check_limits(const ReadyKernel& kernel) const;
  [[noreturn]] void explain_refusal(const ReadyKernel& kernel, cl_int status) const;
  std::string flags_to_fit(const ReadyKernel& kernel, uint64_t most_items) const;

  Session& session_;
  const CapturedLaunch& captured_;
  const SourceEdit& source_;
  const Relocate relocate_;
};

}  // namespace clc::replay

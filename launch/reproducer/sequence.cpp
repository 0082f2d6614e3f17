#include "launch/reproducer/sequence.hpp"

#include "common/base/c_literal.hpp"
#include "common/base/text.hpp"
#include "launch/unwritten/tally.hpp"

namespace clc::reproducer {
namespace {

class SequenceWriter {
 public:
  SequenceWriter(const format::Capture& capture, const Chain& chain, const Rules& rules,
                 const MeasuredRounding& rounding, const Language& language, OutputFolder& folder)
      : chain_(chain), rules_(rules), script_{nullptr, rounding, language, folder} {
    for (const CapturedLaunch& launch : chain.launches) plans_.emplace_back(capture, launch, rules);
  }

  std::string write() {
    add_kernels();
    add_memory();
    for (const ChainStep& step : chain_.loads) add_step(step);
    for (size_t index = 0; index < chain_.steps.size(); ++index) {
      add_step(chain_.steps[index]);
      if (index < chain_.lead_in || !chain_.why_unverifiable.empty()) continue;
      for (const ChainCheck& check : chain_.steps[index].checks) add_chain_check(check);
    }
    add_verdict();
    std::string text = "\n";
    for (const std::string& line : script_.lines) text += line.empty() ? "\n" : "  " + line + "\n";
    return text;
  }

 private:
  static std::pair<const format::Program*, std::string> function_of(const LaunchPlan& plan) {
    return {&plan.runnable_program(), plan.kernel.name};
  }

  void add_kernels() {
    for (const LaunchPlan& plan : plans_) {
      script_.plan = &plan;
      const auto [kernel, is_new] =
          kernels_.try_emplace(function_of(plan), fmt::format("kernel{}", kernels_.size() + 1));
      if (is_new)
        script_.declare("cl_kernel", kernel->second, "create_kernel",
                        {program_variable(script_, false), c_string_literal(plan.kernel.name)});
    }
    script_.lines.emplace_back();
  }

  // All of it first, so that every pointer can be translated.
  void add_memory() {
    for (const LaunchPlan& plan : plans_) {
      script_.plan = &plan;
      for (const Stretch& stretch : plan.stretches)
        memory_variable(script_, stretch.argument ? *stretch.memory : *stretch.allocation);
    }
    for (const ChainStep& step : chain_.steps) {
      if (step.kind == ChainStep::Kind::kCopy) place(step.source);
      if (step.target.memory != 0) place(step.target);
    }
    std::map<uint64_t, uint64_t> ends;  // by address
    for (const auto& [memory, variable] : script_.variables) {
      if (!format::is_pointer_memory(memory->kind)) continue;
      const auto later = ends.lower_bound(memory->address + memory->size);
      if (later != ends.begin() && std::prev(later)->second > memory->address)
        refuse("several allocations that had one address in turn");
      ends[memory->address] = memory->address + memory->size;
    }
  }

  static void refuse(std::string_view what) {
    fail("these launches have {}, which a reproducer cannot express; use clreplay --chain", what);
  }

  // The variable and the offset.
  std::string place(const Area& area) {
    const format::Memory& memory = chain_.process.memory.at(area.memory);
    if (area.has_gaps() || (memory.kind == format::MemoryKind::Image && area.size() != memory.size))
      refuse("a transfer of a rectangle, or of part of an image");
    return fmt::format("{}, {}", memory_variable(script_, memory), area.offset);
  }

  std::string data_file(const StoredBytes& bytes) {
    const std::vector<std::byte> data = bytes.read(0, bytes.size);
    const auto [file, is_new] =
        files_.try_emplace(hash128(data).hex(), fmt::format("data/{}.bin", files_.size()));
    if (is_new) script_.folder.write(file->second, text_of(data));
    return c_string_literal(file->second);
  }

  void add_step(const ChainStep& step) {
    using enum ChainStep::Kind;
    const std::string size = std::to_string(step.target.size());
    if (step.kind == kWrite) script_.call("load", {place(step.target), data_file(step.bytes)});
    if (step.kind == kFill)
      script_.call("fill", {place(step.target), size, script_.language.bytes(bytes_of(step.pattern))});
    if (step.kind == kCopy) script_.call("copy", {place(step.target), place(step.source), size});
    if (step.kind != kLaunch) return;
    const LaunchPlan& plan = plans_.at(launches_++);
    script_.plan = &plan;
    script_.kernel = kernels_.at(function_of(plan));
    script_.lines.emplace_back();
    script_.lines.push_back(script_.language.comment(
        comment_text(fmt::format("Launch {}: {}", plan.launch.number, plan.kernel.name))));
    add_launch_steps(script_);
  }

  void add_chain_check(const ChainCheck& check) {
    const Standard standard = check.standard(rules_);
    place(check.area);
    has_checks_ |= !standard.ignored;
    add_check(script_, {check.range.name, &chain_.process.memory.at(check.area.memory), check.area.offset,
                        standard.ignored ? "" : data_file(check.range.after.value()), standard, check.range});
  }

  void add_verdict() {
    std::string shortfall = chain_.unchecked;
    if (shortfall.empty() && !chain_.lacks_final_memory.empty())
      shortfall = "the chain lacks its memory at the end: " + chain_.lacks_final_memory;
    if (!shortfall.empty()) script_.call("fall_short", {c_string_literal(printable(shortfall))});
    if (has_checks_) return script_.return_verdict(chain_.doubt);
    script_.call("return unverified", {c_string_literal(printable(chain_.why_unverifiable.empty()
                                                                      ? "rules ignore all of its memory"
                                                                      : chain_.why_unverifiable))});
  }

  const Chain& chain_;
  const Rules& rules_;
  Script script_;
  std::deque<LaunchPlan> plans_;
  size_t launches_ = 0;
  bool has_checks_ = false;
  std::map<std::pair<const format::Program*, std::string>, std::string> kernels_;
  std::map<std::string, std::string> files_;  // by hash
};

}  // namespace

std::vector<std::string> blanks_of(const Chain& chain) {
  unwritten::Tally tally;
  std::map<format::Id, std::string> names;  // by allocation
  for (const CapturedLaunch& launch : chain.launches) {
    for (const MemoryRange& range : launch.ranges) names.try_emplace(range.memory->allocation, range.name);
  }
  const auto name_in = [&](const Area& area) {
    return names.try_emplace(area.memory, fmt::format("allocation {}", area.memory)).first->second;
  };
  for (const auto* steps : {&chain.loads, &chain.steps}) {
    for (const ChainStep& step : *steps) {
      tally.add(name_in(step.target), step.bytes);
      for (const ChainCheck& check : step.checks) {
        if (check.range.after) tally.add(name_in(check.area), *check.range.after);
      }
    }
  }
  return tally.lines();
}

std::string write_sequence(const format::Capture& capture, const Chain& chain, const Rules& rules,
                           const MeasuredRounding& rounding, const Language& language, OutputFolder& folder) {
  return SequenceWriter(capture, chain, rules, rounding, language, folder).write();
}

}  // namespace clc::reproducer

#include "common/base/text.hpp"
#include "host/faults/faults.hpp"

namespace clc::host {
namespace {

using format::Argument;

// When the application gave up each piece of memory, and what stood at each address.
class Releases {
 public:
  explicit Releases(const format::Process& process) : process_(process) {
    for (const format::LifetimeRecord& record : process.lifetimes) {
      if (record.kind != format::ObjectKind::kMemory) continue;
      const format::Memory& memory = process.memory.at(record.id);
      if (record.released) {
        releases_[record.id] = &record;
      } else {
        (format::is_pointer_memory(memory.kind) ? by_address_
                                                : by_handle_)[{memory.address, record.host_ns}] = &memory;
      }
    }
  }

  bool are_any() const { return !releases_.empty(); }
  // Null if it was not, by then.
  const format::LifetimeRecord* release_of(format::Id memory, uint64_t host_ns) const {
    const auto found = releases_.find(memory);
    return found != releases_.end() && found->second->host_ns < host_ns ? found->second : nullptr;
  }

  // The last that had this handle, by then.
  const format::Memory* with_handle(uint64_t handle, uint64_t host_ns) const {
    const auto next = by_handle_.upper_bound({handle, host_ns});
    return next != by_handle_.begin() && std::prev(next)->first.first == handle ? std::prev(next)->second
                                                                                : nullptr;
  }

  // The last that held this address, by then.
  const format::Memory* around(uint64_t address, uint64_t host_ns) const {
    constexpr int kMostLookedAt = 256;
    const format::Memory* found = nullptr;
    auto entry = by_address_.upper_bound({address, host_ns});
    for (int left = kMostLookedAt; left > 0 && entry != by_address_.begin(); --left) {
      const format::Memory& memory = *(--entry)->second;
      if (entry->first.second <= host_ns && address - memory.address < memory.size &&
          (found == nullptr || memory.id > found->id))
        found = &memory;
    }
    return found;
  }

  // What the argument names, or named before it was released.
  const format::Memory* memory_of(const Argument& argument, uint64_t host_ns) const {
    if (argument.names_memory()) return &process_.memory.at(argument.id);
    if (argument.kind == Argument::Kind::kPointer) return around(argument.offset, host_ns);
    const bool could_be_handle =
        argument.kind == Argument::Kind::kValue && argument.bytes.size() == sizeof(uint64_t);
    return could_be_handle ? with_handle(load<uint64_t>(argument.bytes.data()), host_ns) : nullptr;
  }

 private:
  const format::Process& process_;
  std::unordered_map<format::Id, const format::LifetimeRecord*> releases_;
  std::map<std::pair<uint64_t, uint64_t>, const format::Memory*> by_handle_;  // and by time, like the next
  std::map<std::pair<uint64_t, uint64_t>, const format::Memory*> by_address_;
};

CallSite release_site(const format::Process& process, const format::LifetimeRecord& release) {
  const format::MemoryKind kind = process.memory.at(release.id).kind;
  return call_site(process,
                   kind == format::MemoryKind::Svm ? "clSVMFree"
                   : format::is_usm(kind)          ? "clMemFreeINTEL"
                                                   : "clReleaseMemObject",
                   release.stack);
}

CallSite launch_site(const format::Process& process, const format::Launch& launch) {
  CallSite site = call_site(
      process, launch.site->call == format::LaunchCall::Task ? "clEnqueueTask" : "clEnqueueNDRangeKernel",
      launch.site->stack);
  site.launch = launch.number;
  return site;
}

}  // namespace

CallSite site_of_release(const format::Process& process, format::Id memory) {
  const auto found = std::ranges::find_if(process.lifetimes, [&](const format::LifetimeRecord& each) {
    return each.id == memory && each.released && each.kind == format::ObjectKind::kMemory;
  });
  return found != process.lifetimes.end() ? release_site(process, *found)
                                          : CallSite{.call = "clReleaseMemObject"};
}

void find_released_arguments(Subject& subject, Findings& into) {
  const format::Process& process = subject.process;
  const Releases releases(process);
  if (!releases.are_any()) return;
  std::map<std::pair<const format::Site*, size_t>, size_t> known;
  std::vector<Argument> arguments;
  for (const format::Launch& launch : process.launches) {
    // It holds references of its own.
    if (launch.site->call == format::LaunchCall::CommandBuffer) continue;
    format::unpack_arguments(launch.packed_arguments, arguments);
    for (size_t index = 0; index < arguments.size(); ++index) {
      const format::Memory* const memory = releases.memory_of(arguments[index], launch.host_ns);
      const format::LifetimeRecord* const release =
          memory != nullptr ? releases.release_of(memory->id, launch.host_ns) : nullptr;
      if (release == nullptr) continue;
      const format::Kernel& kernel = process.kernel_of(launch);
      const Parameter* const parameter = subject.parameter(kernel, index);
      // A number may equal a handle.
      if (parameter != nullptr ? parameter->kind == Parameter::Kind::kValue
                               : arguments[index].kind == Argument::Kind::kValue)
        continue;
      const auto [entry, is_new] = known.try_emplace({launch.site, index});
      if (!is_new) {
        ++into.all[entry->second].count;
        continue;
      }
      const bool is_freed = format::is_pointer_memory(memory->kind);
      Finding found = subject.finding(FindingKind::kReleasedArgument, launch_site(process, launch),
                                      release_site(process, *release));
      found.variable = subject.argument_name(kernel, index);
      found.message = fmt::format("{} takes {}, whose memory was {} before it", subject.title(launch),
                                  in_quotes(found.variable), is_freed ? "freed" : "released");
      found.advice =
          is_freed ? "free it only once the last launch that takes it is complete, or set the argument again"
                   : kReleaseLater;
      entry->second = into.add(std::move(found));
    }
  }
}

void blame_the_host(const format::Process& process, Finding& finding) {
  const format::Launch* const launch =
      finding.stray_address != 0 ? process.find_launch(finding.launch) : nullptr;
  if (launch == nullptr) return;
  const Releases releases(process);
  const format::Memory* const memory = releases.around(finding.stray_address, launch->host_ns);
  if (memory == nullptr) return;
  const format::LifetimeRecord* const release = releases.release_of(memory->id, launch->host_ns);
  const bool is_freed = release != nullptr;
  const bool is_usm = format::is_usm(memory->kind);
  finding.kind = FindingKind::kReleasedArgument;
  finding.message = fmt::format(
      "launch {} ({}) follows {}, at {} of its source, into {} allocation of {} that {}", launch->number,
      display_name(finding.kernel), finding.variable.empty() ? "a pointer" : in_quotes(finding.variable),
      finding.place.brief(), is_usm ? "a USM" : "an SVM", format_bytes(memory->size),
      is_freed ? "was freed before it" : "was never declared");
  finding.host = {launch_site(process, *launch),
                  is_freed ? release_site(process, *release)
                           : call_site(process, is_usm ? "the allocation" : "clSVMAlloc", memory->stack)};
  finding.advice = is_freed
                       ? "free it only once no kernel can reach it"
                       : "list it with clSetKernelExecInfo; a driver need not make any other memory visible";
}

}  // namespace clc::host

#include "host/model/subject.hpp"

#include "common/base/text.hpp"

namespace clc::host {

const Parameter* Subject::parameter(const format::Kernel& kernel, size_t index) {
  const auto [entry, is_new] = signatures_.try_emplace(kernel.id);
  std::optional<Signature>& signature = entry->second;
  if (is_new) signature = types_.signature(process, kernel);
  return signature && index < signature->parameters.size() ? &signature->parameters[index] : nullptr;
}

std::string Subject::argument_name(const format::Kernel& kernel, size_t index) {
  const Parameter* const known = parameter(kernel, index);
  return known != nullptr && !known->name.empty() ? known->name : fmt::format("argument {}", index);
}

std::string Subject::variable_of(format::Id allocation) {
  if (!first_takers_) {
    auto& takers = first_takers_.emplace();
    std::vector<format::Argument> arguments;
    for (const format::Launch& launch : process.launches) {
      format::unpack_arguments(launch.packed_arguments, arguments);
      for (size_t index = 0; index < arguments.size(); ++index) {
        if (arguments[index].names_memory())
          takers.try_emplace(process.memory.at(arguments[index].id).allocation, launch.site->kernel, index);
      }
    }
  }
  const auto found = first_takers_->find(allocation);
  if (found == first_takers_->end()) return "";
  const Parameter* const known = parameter(process.kernels.at(found->second.first), found->second.second);
  return known != nullptr ? known->name : "";
}

std::string Subject::memory_name(format::Id allocation) {
  if (allocation == 0) return "host memory";
  if (const std::string variable = variable_of(allocation); !variable.empty()) return in_quotes(variable);
  const format::Memory& memory = process.memory.at(allocation);
  return fmt::format("{} of {}",
                     memory.kind == format::MemoryKind::Image ? "an image"
                     : memory.kind == format::MemoryKind::Svm ? "an SVM allocation"
                     : format::is_usm(memory.kind)            ? "a USM allocation"
                                                              : "a buffer",
                     format_bytes(memory.size));
}

const format::Transfer* Subject::transfer_of(CallNumber call) const {
  const uint64_t transfer = process.host_calls[call].transfer;
  return transfer != 0 ? process.find_transfer(transfer - 1) : nullptr;
}

const format::Launch* Subject::launch_of(CallNumber call) const {
  const std::span<const uint64_t> launches = process.host_calls.lists(call).launches;
  return launches.empty() ? nullptr : process.find_launch(launches.front());
}

std::string Subject::title(const format::Launch& launch) const {
  return fmt::format("launch {} ({})", launch.number, display_name(process.kernel_of(launch).name));
}

std::string Subject::title(CallNumber call, const format::Launch* launch) const {
  constexpr std::array kTransfers{"read", "write", "copy", "fill", "map", "unmap", "migration"};
  if (launch == nullptr) launch = launch_of(call);
  if (launch != nullptr) return title(*launch);
  if (const format::Transfer* const transfer = transfer_of(call);
      transfer != nullptr && is_known(transfer->kind))
    return fmt::format("the {}", kTransfers.at(static_cast<size_t>(transfer->kind)));
  const auto uses = process.host_calls.lists(call).uses;
  return !uses.empty() && (uses.front().mode & format::MemoryUse::kFrees) != 0 ? "the free" : "the command";
}

CallSite Subject::site_of(CallNumber call, const format::Launch* launch) const {
  const format::HostCallRecord& record = process.host_calls[call];
  CallSite site =
      call_site(process, record.function != 0 ? process.names.at(record.function) : "", record.stack);
  if (launch == nullptr) launch = launch_of(call);
  if (launch != nullptr) site.launch = launch->number;
  if (record.kind == format::HostCallKind::kCommand) {
    site.command = title(call, launch);
    if (process.queues.size() > 1) site.command += fmt::format(" on queue #{}", record.queue);
  }
  return site;
}

Finding Subject::finding(FindingKind kind, CallSite own, std::optional<CallSite> other) const {
  Finding made{.kind = kind, .process = process.number};
  const std::optional<uint64_t> number = own.launch || !other ? own.launch : other->launch;
  if (const format::Launch* const launch = number ? process.find_launch(*number) : nullptr)
    made.kernel = process.kernel_of(*launch).name;
  made.host = {std::move(own), std::move(other)};
  return made;
}

std::string in_quotes(const std::string& name) {
  return name.find(' ') == std::string::npos ? "'" + name + "'" : name;
}

size_t Findings::add(Finding finding) {
  const results::HostCalls& calls = finding.host.value();
  const CallSite other = calls.other.value_or(CallSite());
  // A call that failed has no second one to tell it from others.
  const auto [entry, is_new] =
      indices_.try_emplace({name_of(finding.kind), finding.is_advice ? "advice" : "", finding.kernel,
                            finding.variable, calls.own.call, calls.own.caller, other.call, other.caller,
                            finding.kind == FindingKind::kFailedCall ? finding.advice : ""},
                           all.size());
  is_new ? all.push_back(std::move(finding)) : void(all[entry->second].count += finding.count);
  return entry->second;
}

}  // namespace clc::host
